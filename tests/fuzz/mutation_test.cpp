// The fuzzers' promises, on seeded damage to their seeds.

#include <gtest/gtest.h>

#include <array>
#include <filesystem>
#include <random>
#include <set>

#include "base/files.hpp"
#include "base/text.hpp"
#include "tests/fuzz/targets.hpp"

namespace backlash {
namespace {

std::string damaged(std::string text, std::mt19937& random) {
    constexpr std::array pieces{
        "0",    "-1", "1e308", "1e-320", "99999999999999999999", ",", ";", ":", "\"", "\n", "\r", "...",
        "null", "[]", "\x1b[", "\xff"};
    for (auto edits = 1 + random() % 3; edits > 0; --edits) {
        const std::size_t at = random() % (text.size() + 1);
        const std::size_t length = random() % 4 == 0 ? random() % 200 : random() % 3;
        const std::string copy = text.substr(random() % (text.size() + 1), random() % 80);
        const std::array<std::string, 3> choices{"", pieces.at(random() % pieces.size()), copy};
        text.replace(at, length, choices.at(random() % choices.size()));
    }
    return text;
}

class Parser : public testing::TestWithParam<std::string> {};

TEST_P(Parser, KeepsItsPromisesOnDamagedInput) {
    const std::filesystem::directory_iterator folder(std::filesystem::path(FUZZ_SEEDS) / GetParam());
    const std::set<std::filesystem::path> seeds(begin(folder), end(folder));
    ASSERT_FALSE(seeds.empty());
    std::mt19937 random(1);
    for (const auto& seed : seeds) {
        const std::string whole = try_read(seed).value();
        for (int round = 0; round < 400; ++round) {
            const std::string input = round == 0 ? whole : damaged(whole, random);
            ASSERT_NO_THROW(fuzz_targets().at(GetParam())(input)) << seed << "\n" << printable(input);
        }
    }
}

INSTANTIATE_TEST_SUITE_P(Each, Parser, testing::ValuesIn(fuzz_targets().names()),
                         [](const auto& target) { return target.param; });

}  // namespace
}  // namespace backlash
