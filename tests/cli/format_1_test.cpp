// What the first release stored. Every later version must open it whole: never change these files.
// The times in those of compare, bisect and history come from a worker that makes them up.

#include <fmt/core.h>

#include "readers/input.hpp"
#include "readers/text/text_stream.hpp"
#include "records/samples/record.hpp"
#include "tests/cli/program.hpp"

namespace backlash::cli {
namespace {

constexpr const char* format_1 = SOURCE_FOLDER "/tests/format-1/";

/// Later versions may add keys.
bool is_within(const nlohmann::json& old, const nlohmann::json& now) {
    const nlohmann::json changes = nlohmann::json::diff(old, now);
    return std::ranges::all_of(changes, [](const nlohmann::json& change) { return change["op"] == "add"; });
}

class Format1 : public Program, public testing::WithParamInterface<std::pair<const char*, const char*>> {};

TEST_P(Format1, RecordsKeepEveryValueAndTheirVerdict) {
    const auto [name, verdict] = GetParam();
    const std::string file = fmt::format("{}{}.jsonl.gz", format_1, name);
    const std::vector<std::string> lines = words(readers::read_text(file), "\n");
    const Record record = readers::read_record(file);
    ASSERT_EQ(record.entries.size(), lines.size());
    for (std::size_t i = 0; i < lines.size(); ++i) {
        EXPECT_TRUE(
            is_within(nlohmann::json::parse(lines[i]), nlohmann::json::parse(to_line(record.entries[i]))))
            << lines[i];
    }
    EXPECT_THAT(shell("backlash report --format json " + shell_word(file)).json().value("summary", ""),
                HasSubstr(verdict));
}

INSTANTIATE_TEST_SUITE_P(
    EveryCommand, Format1,
    testing::Values(std::pair("run", "3 gaps in 2 of 5 cases"),
                    std::pair("compare", "2 passes are slower, 1 faster"), std::pair("bisect", "6c821ee2f3"),
                    std::pair("history", "2 open regressions"), std::pair("soak", "cause: denormals"),
                    std::pair("explain", "gradually from epoch 12"),
                    std::pair("watch", "memory keeps growing"), std::pair("doctor", "can measure here")),
    [](const auto& sample) { return sample.param.first; });

TEST(Format1Soak, SaysThatItHadDivisionsAndANewOneHasNoSuchKey) {
    EXPECT_EQ(readers::read_record(fmt::format("{}soak.jsonl.gz", format_1))
                  .first<SoakPlan>()
                  ->job.divides_gradient,
              true);
    EXPECT_THAT(to_line(SoakPlan{}), Not(HasSubstr("divides_gradient")));
}

TEST_F(Program, AHistoryOfFormat1OpensWholeAndTakesMore) {
    shell(fmt::format("cp {0}history.db {0}history.csv .", shell_word(format_1)));
    EXPECT_EQ(shell("backlash history export --db history.db").out, contents("history.csv"));
    EXPECT_THAT(shell("backlash history show --db history.db").out, HasSubstr("now exact"));
    folder.write("a.json", R"({"benchmarks": [{"name": "layer", "real_time": 1}]})");
    EXPECT_EQ(shell("backlash history add a.json --commit later --db history.db").status, 0);
}

}  // namespace
}  // namespace backlash::cli
