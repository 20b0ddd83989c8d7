#include "readers/text/vocabulary.hpp"

#include <algorithm>
#include <initializer_list>

#include "base/text.hpp"
#include "cases/case.hpp"
#include "readers/text/numbers.hpp"
#include "readers/text/pattern.hpp"

namespace backlash::readers {
namespace {

using Words = std::vector<std::string>;
using Choices = std::initializer_list<std::string_view>;

bool is_among(std::string_view word, Choices choices) {
    return std::ranges::find(choices, word) != choices.end();
}

bool has_any(const Words& words, Choices choices) {
    return std::ranges::any_of(words, [&](const std::string& word) { return is_among(word, choices); });
}

bool is_rate_word(const std::string& word) {
    return is_among(word, {"throughput", "speed", "fps", "ips", "qps", "sps", "tps", "wps", "ups", "hz",
                           "flops", "gflops", "tflops", "teraflops"});
}

/// The unit of time after the first "per", within the first few words.
std::optional<double> unit_of_rate(const Words& words, std::size_t reach) {
    for (std::size_t i = 0; i + 1 < std::min(words.size(), reach); ++i) {
        if (words[i] != "per") continue;
        if (const auto unit = milliseconds_in(words[i + 1])) return unit;
    }
    return std::nullopt;
}

std::optional<double> bytes_in(const std::string& unit) {
    static const Named<double> units{{"bytes", 1},    {"kb", 0x1p10}, {"kib", 0x1p10}, {"mb", 0x1p20},
                                     {"mib", 0x1p20}, {"gb", 0x1p30}, {"gib", 0x1p30}};
    return units.contains(unit) ? std::optional(units.at(unit)) : std::nullopt;
}

Cumulative cumulative_from(const Words& words) {
    const auto is_for_one = [](const std::string& word, const std::string& next) {
        return word == "per" && is_countable(next);
    };
    if (std::ranges::adjacent_find(words, is_for_one) != words.end()) return Cumulative::never;
    const bool is_of_a_pass =
        std::ranges::any_of(words, [](const std::string& word) { return pass_named(word).has_value(); });
    if (is_of_a_pass ||
        has_any(words, {"step", "batch", "iter", "iteration", "epoch", "latency", "duration", "took", "taken",
                        "dt", "completed", "finished", "done", "avg", "average", "mean"})) {
        return Cumulative::unlikely;
    }
    if (has_any(words, {"elapsed", "cumulative", "timestamp", "since"})) return Cumulative::surely;
    return has_any(words, {"wall", "walltime", "clock", "total"}) ? Cumulative::likely : Cumulative::maybe;
}

/// In UTF-8: a Latin letter with one, or the accent alone. The sign for "times" lies among them.
bool starts_with_accent(std::string_view text) {
    const auto lead = static_cast<unsigned char>(text.front());
    return ((lead >= 0xc3 && lead <= 0xc9) || lead == 0xcc) && !text.starts_with("\u00d7");
}

bool says_memory(const Words& words) {
    return has_any(words, {"rss", "maxrss", "vmrss", "memory", "mem", "ram", "pss", "uss", "heap",
                           "allocated", "resident"});
}

bool says_forward(const Words& words) {
    return has_any(words, {"forward", "fwd", "fprop", "fw", "fp"});
}

bool says_backward(const Words& words) {
    return has_any(words, {"backward", "bwd", "bprop", "backprop", "backpropagation", "wrt", "dgrad", "wgrad",
                           "bw", "bp"});
}

bool is_only_a_pass(const Words& words) {
    // Without a word for time, these may be a bandwidth or false positives.
    if (has_any(words, {"fw", "bw", "fp", "bp"})) return false;
    return std::ranges::all_of(words, [](const std::string& word) {
        return pass_named(word) || is_among(word, {"pass", "data", "input", "inputs", "weight", "weights",
                                                   "filter", "params", "parameters", "d", "w", "compute"});
    });
}

}  // namespace

std::vector<std::string> name_words(std::string_view name) {
    Words words(1);
    const auto end_word = [&] {
        if (!words.back().empty()) words.emplace_back();
    };
    for (std::size_t i = 0; i < name.size(); ++i) {
        const char character = name[i];
        const bool is_upper = is_letter(character) && character < 'a';
        // Two small letters before it, so that MiB stays whole.
        if (is_upper && i > 1 && name[i - 1] >= 'a' && name[i - 2] >= 'a') end_word();
        if (name.substr(i, 2) == "\xc2\xb5" || name.substr(i, 2) == "\xce\xbc") {
            words.back() += 'u';
            ++i;
        } else if (starts_with_accent(name.substr(i))) {
            words.back() += name.substr(i++, 2);
        } else if (is_letter(character) || is_digit(character)) {
            words.back() += is_upper ? static_cast<char>(character - 'A' + 'a') : character;
        } else {
            end_word();
            if (character == '/') words.insert(words.end() - 1, "per");
        }
    }
    if (words.back().empty()) words.pop_back();
    return words;
}

std::optional<double> milliseconds_in(const std::string& unit) {
    if (is_among(unit, {"ms", "msec", "msecs", "millis", "millisecond", "milliseconds"})) return 1;
    if (is_among(unit, {"s", "sec", "secs", "second", "seconds"})) return 1e3;
    if (is_among(unit, {"us", "usec", "microsecond", "microseconds"})) return 1e-3;
    if (is_among(unit, {"ns", "nsec", "nanosecond", "nanoseconds"})) return 1e-6;
    if (is_among(unit, {"min", "mins", "minute", "minutes"})) return 60e3;
    if (is_among(unit, {"hr", "hrs", "hour", "hours"})) return 3600e3;
    return std::nullopt;
}

std::optional<double> unit_of_time(std::string_view text) {
    static const Named<double> large{
        {"m", 60e3}, {"h", 3600e3}, {"d", 86400e3}, {"day", 86400e3}, {"days", 86400e3}};
    const Words parts = words(text, " \t,.;|)]\"'");
    if (parts.empty()) return std::nullopt;
    return large.contains(parts.front()) ? large.at(parts.front()) : milliseconds_in(parts.front());
}

bool is_never_timing(std::string_view name) {
    const Words words = name_words(name);
    return has_any(words, {"eta", "remaining", "left", "estimated", "next", "timeout", "std", "stddev",
                           "stdev", "zone", "mhz", "ghz", "free", "available", "avail"}) ||
           (!words.empty() && is_among(words.back(), {"loss", "acc", "accuracy", "lr", "norm", "ppl"}));
}

std::optional<Meaning> meaning_of_name(std::string_view name) {
    const Words words = name_words(name);
    if (words.empty() || is_never_timing(name)) return std::nullopt;
    if (has_any(words, {"denormal", "denormals", "subnormal", "subnormals"})) {
        return Meaning{Quantity::denormals};
    }
    if (says_memory(words)) {
        // A slash may lead to the machine's whole memory.
        const auto unit = bytes_in(words.back() == "per" ? words.end()[-2] : words.back());
        return unit ? std::optional(Meaning{Quantity::memory, unit}) : std::nullopt;
    }
    const auto per = unit_of_rate(words, words.size());
    if (per || std::ranges::any_of(words, is_rate_word) || words == Words{"rate"}) {
        return Meaning{Quantity::rate, per};
    }

    const bool says_time = has_any(words, {"time", "times", "duration", "latency", "elapsed", "walltime",
                                           "runtime", "timestamp", "took", "clock", "wall"});
    std::optional<double> unit;
    for (const std::string& word : words) {
        // Alone, these two are more often a minimum and a filter's width.
        const bool is_doubtful = (word == "min" && (!says_time || word != words.back())) ||
                                 (word == "s" && (words.size() == 1 || has_any(words, {"filter"})));
        if (!is_doubtful && milliseconds_in(word)) unit = milliseconds_in(word);
    }
    if (!unit && !says_time && !(pass_named(name) && is_only_a_pass(words))) return std::nullopt;
    return Meaning{Quantity::duration, unit, cumulative_from(words)};
}

std::optional<Meaning> meaning_of_unit(std::string_view text) {
    const Words words = name_words(text);
    if (words.empty() || has_any(words, {"remaining", "left"})) return std::nullopt;
    if (const auto unit = milliseconds_in(words.front())) {
        return Meaning{Quantity::duration, unit, cumulative_from(words)};
    }
    constexpr std::size_t longest_rate = 5;
    const auto per = unit_of_rate(words, longest_rate);
    if (per || (is_rate_word(words.front()) && !is_among(words.front(), {"speed", "throughput"}))) {
        return Meaning{Quantity::rate, per};
    }
    const auto bytes = bytes_in(words.front());
    return bytes ? std::optional(Meaning{Quantity::memory, bytes}) : std::nullopt;
}

std::optional<Meaning> memory_named(std::string_view name, double value) {
    // A job has more bytes than this, and hardly as many KiB, in which getrusage counts on Linux.
    constexpr double fewest_bytes = 1e8;
    const Words words = name_words(name);
    if (!says_memory(words) || (value < fewest_bytes && !has_any(words, {"maxrss"}))) return std::nullopt;
    return Meaning{Quantity::memory, value < fewest_bytes ? 0x1p10 : 1};
}

bool names_a_size(std::string_view name) {
    return has_any(name_words(name), {"size", "bs", "mb", "n", "threads", "workers", "cores", "length", "len",
                                      "hidden", "dim", "width"});
}

bool names_a_mean(std::string_view name) {
    return has_any(name_words(name), {"avg", "average", "mean", "running"});
}

bool names_a_step_time(std::string_view name) {
    const Words words = name_words(name.substr(0, name.find('(')));
    return has_any(words, {"step", "iter", "iteration", "batch"}) &&
           std::ranges::all_of(words, [](const std::string& word) {
               return is_countable(word) || milliseconds_in(word) ||
                      is_among(word, {"time", "per", "train", "duration"});
           });
}

bool may_be_a_metric(std::string_view name) {
    static const Pattern of_the_job(
        R"(^(?:data|load|io|read|fetch|wait|train|comp|[cg]pu|real|user|sys|run|(?:pre|post)?proc|prep|exec|model|net|comm|sync|roll|sampl|coll|env|gen|infer|sav|check))");
    Words words = name_words(name.substr(0, name.find('(')));
    std::erase_if(words, [](const std::string& word) { return milliseconds_in(word).has_value(); });
    return cumulative_from(words) == Cumulative::maybe && !is_about_evaluation(name) &&
           std::erase(words, "time") > 0 && !words.empty() &&
           std::ranges::none_of(
               words, [](const std::string& word) { return of_the_job.replaced_in(word, "") != word; });
}

std::optional<Meaning> work_named(std::string_view name) {
    const Words words = name_words(name);
    if (words.empty() ||
        has_any(words, {"total", "consumed", "seen", "trained", "processed", "cumulative"})) {
        return std::nullopt;
    }
    const bool is_size =
        words == Words{"size"} || is_among(words.back(), {"bs", "bsz", "wpb", "batchsize", "seqlen"}) ||
        (is_among(words.back(), {"size", "len", "length"}) &&
         has_any(words, {"batch", "minibatch", "seq", "sequence", "context", "input", "image", "img"}));
    if (is_size) return Meaning{Quantity::work, 1, Cumulative::never};
    const bool is_amount =
        is_among(words.back(), {"tokens", "ntokens", "toks", "samples", "frames"}) ||
        (words.size() == 3 && words[1] == "per" && is_among(words[0], {"tokens", "samples"}));
    return is_amount ? std::optional(Meaning{Quantity::work, 1}) : std::nullopt;
}

std::optional<Axis> axis_named(std::string_view name) {
    Words words = name_words(name);
    if (words.size() > 1 && is_among(words.back(), {"idx", "index", "id", "no", "num", "number"})) {
        words.pop_back();
        if (words.back() == "batch") return Axis::step;
    }
    if (words.empty()) return std::nullopt;
    // "time/step" and "time this epoch" are timings, and "time/iterations" a count in a group of that name.
    const bool is_in_group = words.front() == "time" && words.back().ends_with('s');
    if (words.size() > 1 && is_among(words[words.size() - 2], {"per", "this", "each"}) && !is_in_group &&
        (meaning_of_name(name) || work_named(name))) {
        return std::nullopt;
    }
    if (is_among(words.back(), {"epoch", "epochs", "ep"})) return Axis::epoch;
    const bool is_step =
        is_among(words.back(), {"step", "steps", "iter", "iters", "iteration", "iterations", "it", "itr",
                                "minibatch", "episode", "round", "updates", "timesteps"});
    return is_step ? std::optional(Axis::step) : std::nullopt;
}

bool names_a_replica(std::string_view name) {
    Words words = name_words(name);
    if (words.size() > 1 && words.back() == "id") words.pop_back();
    return !words.empty() && is_among(words.back(), {"rank", "worker", "node", "replica", "run", "seed",
                                                     "fold", "trial", "pid", "default"});
}

bool is_counted_thing(std::string_view word) {
    return is_among(word, {"steps", "timesteps", "frames", "its", "iters", "iterations", "updates", "epochs",
                           "batches", "samples", "tokens"});
}

bool is_countable(const std::string& word) {
    return is_counted_thing(word) || is_counted_thing(word + "s") || word == "batch";
}

bool ends_in_preposition(std::string_view name) {
    const Words words = name_words(name);
    return !words.empty() && is_among(words.back(), {"for", "per", "of", "over", "across", "after", "last"});
}

std::optional<std::string> pass_named(std::string_view name) {
    const Words words = name_words(name);
    const bool is_forward = says_forward(words);
    const bool is_backward = says_backward(words);
    if (is_forward && is_backward) return std::nullopt;
    if (is_forward) return pass::fwd;
    if (!is_backward) {
        return has_any(words, {"update", "optimizer", "optimiser"}) ? std::optional("update") : std::nullopt;
    }
    if (has_any(words, {"data", "input", "inputs", "dgrad", "d"})) return pass::bwd_data;
    const bool is_of_weights =
        has_any(words, {"weight", "weights", "params", "parameters", "filter", "wgrad", "w"});
    return is_of_weights ? pass::bwd_weights : pass::bwd;
}

std::optional<std::string> passes_named(std::string_view name) {
    const Words words = name_words(name);
    return says_forward(words) && says_backward(words) ? both_passes : pass_named(name);
}

std::string layer_named(std::string_view text) {
    static const Pattern logger(
        R"(^.*(?:\.(?:py|cpp|cc):\d+\]?|\b(?:INFO|DEBUG|WARNING)\b(?:\]|:[\w.]+:)?)|^[^[]*\])");
    static const Pattern timing(
        R"((?<![a-z\d])(?:(?:\w+/){0,3}f\w+/b\w+(?:/\w+)*|)"
        R"((?:backward|bwd|bprop|backprop(?:agation)?|wrt)(?:[ _](?:data|inputs?|weights?|filter|param(?:eter)?s|[dw]))?)"
        R"(|forward|fwd|fprop|[fb][wp]|[dw]grad|and|across|steps|iterations|pass|time|took|taken|takes|duration|elapsed|latency|compute|avg|average|mean)"
        R"(|propagation|(?:model|net|loss|self)(?=\.(?:for|back)ward)|(?:\+|&|and) ?loss)"
        R"(|total|train|training|of|for|in|(?:layer|module|name)(?=["']?[=:])|[mun]?s|m?secs?|seconds)(?![a-z\d]))",
        Pattern::Letters::in_any_case);
    static const Pattern empty_brackets(R"(\(\W*\))");
    std::vector<std::string> parts =
        words(empty_brackets.replaced_in(timing.replaced_in(logger.replaced_in(text, ""), ""), ""),
              " \t,;:=|{}[]\"'");
    for (std::string& part : parts) {
        part.erase(part.find_last_not_of("_-./>*#+&") + 1);
        part.erase(0, part.find_first_not_of("_-./>*#+&"));
    }
    std::erase(parts, "");
    return join(parts, " ");
}

bool is_about_evaluation(std::string_view text) {
    const Words words = name_words(text);
    return !has_any(words, {"train", "training"}) &&
           has_any(words, {"val", "valid", "validate", "validating", "validation", "test", "testing", "eval",
                           "evaluating", "evaluation", "sanity", "predict", "predicting"});
}

}  // namespace backlash::readers
