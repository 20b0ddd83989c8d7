#include "readers/suites/benchdnn_batch.hpp"

#include <fmt/core.h>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "cases/case.hpp"

namespace backlash::readers {
namespace {

constexpr std::size_t most_combinations = 10'000;

/// Every pass is always measured, and how is backlash's business.
bool is_irrelevant(const std::string& flag) {
    return is_one_of(flag, {"dir", "prop", "mode", "engine", "max-ms-per-prb", "fix-times-per-prb",
                            "perf-template", "skip-impl", "verbose", "allow-enum-tags-only"});
}

const std::string* option_for(const std::string& flag) {
    static const Named<std::string> options{
        {"mb", "mb"},   {"dt", "dt"},     {"cfg", "dt"},      {"tag", "layout"}, {"stag", "layout"},
        {"alg", "alg"}, {"axis", "axis"}, {"alpha", "alpha"}, {"beta", "beta"},  {"direction", "direction"}};
    return options.find(flag);
}

std::string guess_driver(const std::string& descriptor) {
    const std::string problem = lowered(descriptor.substr(0, descriptor.find('n')));
    if (contains(problem, "sic")) return "rnn";
    if (contains(problem, "oc")) return contains(problem, "k") ? "conv" : "ip";
    if (contains(problem, "ic")) return contains(problem, "k") ? "pool" : "bnorm";
    const bool is_matmul = try_parse_case("matmul:" + problem).has_value();
    if (contains(problem, ":") && is_matmul != try_parse_case("binary:" + problem).has_value()) {
        return is_matmul ? "matmul" : "binary";
    }
    throw InputError(
        "cannot tell what kind of layer '{0}' is; write it as KIND:{0}, or pass --driver "
        "with {1}",
        printable(descriptor), either(names_of<LayerKind>()));
}

}  // namespace

void BatchOptions::apply(const std::string& token) {
    const std::size_t equals = token.find('=');
    const std::string flag = token.substr(2, equals == std::string::npos ? equals : equals - 2);
    if (equals != std::string::npos) {
        flags_[flag] = token.substr(equals + 1);
        return;
    }
    if (flag != "reset" && !from_name<LayerKind>(flag)) {
        throw InputError("{} is not --reset, an option with a value, or one of the drivers {}",
                         printable(token), listed(names_of<LayerKind>()));
    }
    flags_ = {};
    if (flag != "reset") driver_ = flag;
}

std::vector<std::string> BatchOptions::cases_for(const std::string& descriptor) const {
    std::vector<std::string> cases{(driver_.empty() ? guess_driver(descriptor) : driver_) + ":" + descriptor};
    for (const auto& [flag, values] : flags_) {
        const std::string* option = option_for(flag);
        if (option == nullptr || values.empty()) continue;
        std::vector<std::string> expanded;
        for (const std::string& earlier : cases) {
            for (const std::string& value : split(values, ',')) {
                const bool keeps_default = flag == "mb" && value == "0";
                const std::string ours = value == "bf16bf16bf16" ? "bf16" : value;
                expanded.push_back(keeps_default ? earlier : fmt::format("{},{}={}", earlier, *option, ours));
            }
            if (expanded.size() > most_combinations) {
                throw InputError(
                    "the options in force make more than {} cases of one descriptor; "
                    "shorten their lists",
                    most_combinations);
            }
        }
        cases = std::move(expanded);
    }
    return cases;
}

std::optional<std::string> BatchOptions::obstacle() const {
    for (const auto& [flag, value] : flags_) {
        if (!value.empty() && !is_irrelevant(flag) && option_for(flag) == nullptr) {
            return fmt::format("benchdnn's --{} has no counterpart in backlash", flag);
        }
    }
    return std::nullopt;
}

}  // namespace backlash::readers
