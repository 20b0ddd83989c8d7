#include "readers/suites/benchdnn_batch.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "cases/case.hpp"
#include "readers/text/pattern.hpp"

namespace backlash::readers {
namespace {

constexpr std::size_t most_combinations = 10'000;

/// Under today's name.
std::string flag_in(const std::string& token) {
    static const Named<std::string> older{{"prop", "dir"}, {"bia_dt", "bia-dt"}};
    const std::string flag = token.substr(std::min<std::size_t>(2, token.size()), token.find('=') - 2);
    return older.value_or(flag, flag);
}

/// How to check and to measure is backlash's business.
bool only_steers(const std::string& flag) {
    static const std::vector<std::string> flags = words(
        "allow-enum-tags-only attr-same-pd-check buffer-prefix canonical check-ref-impl debug-check-ws "
        "execution-mode fast-ref fast-ref-gpu "
        "fix-times-per-prb max-ms-per-prb mem-check memory-kind mode mode-modifier num-streams perf-template "
        "repeats-per-prb start "
        "stream-kind summary verbose");
    return is_one_of(flag, flags);
}

const Named<std::string>& layer_options() {
    static const Named<std::string> options{{"mb", "mb"},       {"dt", "dt"},     {"cfg", "dt"},
                                            {"tag", "layout"},  {"alg", "alg"},   {"axis", "axis"},
                                            {"alpha", "alpha"}, {"beta", "beta"}, {"direction", "direction"}};
    return options;
}

/// Whether it is as good as leaving the option out.
bool is_neutral(const std::string& flag, const std::string& value) {
    static const Named<std::string> neutral{{"mb", "0"},
                                            {"l", "0"},
                                            {"t", "0"},
                                            {"engine", "cpu"},
                                            {"inplace", "false"},
                                            {"skip-nonlinear", "false"},
                                            {"with-peephole", "false"},
                                            {"with-projection", "false"},
                                            {"trivial-strides", "true"},
                                            {"cross-engine", "none"},
                                            {"oflag", "none"},
                                            {"attr-dropout", "0"},
                                            {"runtime_dims_masks", "0"},
                                            {"runtime-dim-mask", "0"},
                                            {"bia-dt", "undef"},
                                            {"activation", "undef"},
                                            {"ss_dt", "f32"},
                                            {"cold-cache", "none"},
                                            {"attr-oscale", "none"}};
    return value.empty() || neutral.value_or(flag, "") == lowered(value);
}

/// 2.x has --cfg=u8s8f32 for the types, and --attr-oscale for one scale of the output.
BatchOptions::Ids with_option(BatchOptions::Ids ids, std::optional<LayerKind> kind, std::string flag,
                              std::string value) {
    static const Pattern between_types(R"((?<=\d)(?=[a-z]))");
    if (const std::string* option = layer_options().find(flag)) {
        ids.of_layer += fmt::format(",{}={}", *option, value == "bf16bf16bf16" ? "bf16" : value);
    }
    if (flag == "cfg" && kind != LayerKind::rnn) {
        flag = "dt";
        value = between_types.replaced_in(value, ":");
    } else if (flag == "attr-oscale") {
        flag = "attr-scales";
        value = (kind && traits_of(*kind).splits_backward ? "wei:" : "src:") + value;
    } else if (flag.starts_with("global-")) {
        flag.erase(0, flag.find('-') + 1);
    }
    ids.of_primitive += fmt::format(",{}={}", flag, value);
    return ids;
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

/// A list of implementations is one value.
std::vector<std::string> values_in(const std::string& flag, const std::string& list) {
    return flag.ends_with("impl") ? std::vector{join(words(list, ","), "/")} : split(list, ',');
}

}  // namespace

bool is_driver_flag(std::string_view token) {
    static const std::vector<std::string> others =
        words("brgemm gnorm graph lrn prelu reduction resampling sdpa self shuffle zeropad");
    return token.starts_with("--") &&
           (from_name<LayerKind>(token.substr(2)) || is_one_of(token.substr(2), others));
}

bool states_a_primitive(const std::string& token) {
    const std::string flag = flag_in(token);
    return token.starts_with("--") && contains(token, "=") && !only_steers(flag) &&
           !layer_options().contains(flag) && flag != "batch" && flag != "match";
}

void BatchOptions::apply(const std::string& token) {
    if (const std::size_t equals = token.find('='); equals != std::string::npos) {
        if (!only_steers(flag_in(token))) flags_[flag_in(token)] = token.substr(equals + 1);
        return;
    }
    if (token != "--reset" && !is_driver_flag(token)) {
        throw InputError("{} is not --reset, an option with a value, or one of the drivers {}",
                         printable(token), listed(names_of<LayerKind>()));
    }
    // Those for the whole run outlast it.
    Named<std::string> kept;
    for (const auto& [flag, value] : flags_) {
        if (flag.starts_with("global-") || flag == "engine" || flag == "cold-cache") kept[flag] = value;
    }
    flags_ = kept;
    if (token != "--reset") driver_ = token.substr(2);
}

std::vector<BatchOptions::Ids> BatchOptions::cases_for(const std::string& descriptor) const {
    if (const std::string wanted = flags_.value_or("match", "");
        !wanted.empty() && !Pattern(wanted).find_in(descriptor)) {
        return {};
    }
    const std::string driver = driver_.empty() ? guess_driver(descriptor) : driver_;
    const std::optional<LayerKind> kind = from_name<LayerKind>(driver);
    const std::string usual = kind ? usual_direction(*kind) : "FWD_D";
    const std::string problem = driver + ":" + descriptor;
    std::vector<Ids> cases;
    for (const std::string& direction : split(flags_.value_or("dir", ""), ',')) {
        cases.push_back({problem + ",dir=" + (direction.empty() ? usual : direction), problem});
    }
    for (const auto& [flag, list] : flags_) {
        if (flag == "dir" || flag == "match" ||
            (flag.starts_with("global-") && !flags_.value_or(flag.substr(flag.find('-') + 1), "").empty())) {
            continue;
        }
        std::vector<Ids> expanded;
        for (const Ids& earlier : cases) {
            for (const std::string& value : values_in(flag, list)) {
                expanded.push_back(is_neutral(flag, value) ? earlier
                                                           : with_option(earlier, kind, flag, value));
            }
            if (expanded.size() > most_combinations) {
                throw InputError(
                    "the options in force make more than {} cases of one descriptor; shorten their lists",
                    most_combinations);
            }
        }
        cases = std::move(expanded);
    }
    return cases;
}

}  // namespace backlash::readers
