#include "reports/wording/wording.hpp"

#include <algorithm>
#include <cmath>

#include "reports/wording/changes.hpp"
#include "reports/wording/drift.hpp"
#include "reports/wording/gaps.hpp"
#include "reports/wording/machine.hpp"
#include "reports/wording/profile.hpp"
#include "reports/wording/series.hpp"

namespace backlash::reports {
namespace {

/// An observation that has no words does not compile.
struct Wording : GapWording, ChangeWording, SeriesWording, DriftWording, MachineWording, ProfileWording {
    using ChangeWording::operator();
    using DriftWording::operator();
    using GapWording::operator();
    using MachineWording::operator();
    using ProfileWording::operator();
    using SeriesWording::operator();
};

Words words_for(const Observation& observation) {
    return std::visit([](const auto* seen) { return Wording()(*seen); }, observation.value());
}

}  // namespace

std::string in_words(const Evidence& evidence) {
    std::string sentence;
    for (const Observation& observation : evidence) {
        const Words words = words_for(observation);
        sentence += (sentence.empty() || words.text.empty() ? "" : words.joint) + words.text;
    }
    return sentence;
}

std::string in_words(const seen::Unmatched& difference) {
    using What = seen::Unmatched::What;
    if (difference.what == What::setting) return "the machine and the library, which the file does not name";
    if (difference.what == What::attribute) return difference.logged;
    return fmt::format(
        "{} {} (here {})",
        pick(difference.what, {"", "oneDNN", "the ISA", "a thread count of", "the implementation"}),
        difference.logged, difference.here);
}

std::optional<std::string> advice_for(const Finding& finding) {
    for (const Observation& observation : finding.summary) {
        if (Words words = words_for(observation); !words.advice.empty()) return std::move(words.advice);
    }
    return std::nullopt;
}

std::string with_bounds(const Ratio& ratio) {
    return ratio.low ? times(ratio.ratio) + " " + bounds(*ratio.low, *ratio.high) : times(ratio.ratio);
}

std::string with_interval(const Ratio& ratio) {
    if (ratio.high.value_or(ratio.ratio) >= 2) return with_bounds(ratio);
    const auto end = [](double value) { return join(words(change_text(value), "%"), ""); };
    return change_text(ratio.ratio) +
           (ratio.low ? fmt::format(" [{}, {}]", end(*ratio.low), end(*ratio.high)) : "");
}

std::string times_in_words(const Ratio& ratio, const char* comparative) {
    return fmt::format("{} {}{}", times(ratio.ratio), comparative,
                       ratio.low ? " " + bounds(*ratio.low, *ratio.high) : "");
}

std::string change_in_words(const Ratio& change) {
    if (change.ratio >= 2) return times_in_words(change, "slower");
    if (change.ratio <= 0.5) {
        const auto inverse = [](std::optional<double> end) { return end ? std::optional(1 / *end) : end; };
        return times_in_words({1 / change.ratio, inverse(change.high), inverse(change.low)}, "faster");
    }
    std::string size =
        fmt::format("{} {}", percent(std::abs(change.ratio - 1)), change.ratio > 1 ? "slower" : "faster");
    if (!change.low) return size;
    const auto [least, most] = std::minmax({std::abs(*change.low - 1), std::abs(change.high.value() - 1)});
    return fmt::format("{} [{}, {}]", size, percent(least), percent(most));
}

std::string leak_in_words(const SideMemory& memory) {
    if (memory.leak() == 0) return "nothing";
    return fmt::format("{} [{}, {}]", byte_size(memory.leak()), byte_size(std::max(memory.low, 0.0)),
                       byte_size(memory.high));
}

std::string change_in_words(Metric metric, const HistoryChange& change) {
    if (metric == Metric::time) return change_in_words(change.size());
    if (metric == Metric::drift) {
        return "its late steps are " + change_in_words(change.size()) + " against its early ones";
    }
    const auto amount = [](std::optional<double> bytes) { return bytes > 0 ? byte_size(*bytes) : "nothing"; };
    return fmt::format("each step keeps {}, against {} before", amount(change.after), amount(change.before));
}

std::string in_words(const Place& place) {
    if (place.function) {
        constexpr std::size_t longest = 70;
        std::string name = shortened(brief_name(*place.function), longest);
        if (!place.file) return name;
        return fmt::format("{} ({}{})", name, place.file->substr(place.file->rfind('/') + 1),
                           place.line ? fmt::format(":{}", *place.line) : "");
    }
    if (!place.pass) return place.phase ? name_of(*place.phase) : place.layer.value_or("");
    return (place.layer ? *place.layer + " " : "") + pass::in_words(*place.pass);
}

std::string medians_in_words(double ms, double baseline_ms, double paired_ratio) {
    constexpr double noticeable = 0.03;
    constexpr double noticeable_share = 0.2;  // of a small change
    const double misfit = std::abs(std::log(ms / baseline_ms / paired_ratio));
    const bool agrees = misfit <= std::min(noticeable, noticeable_share * std::abs(std::log(paired_ratio)));
    return fmt::format("{} against {}{}", duration(ms), duration(baseline_ms),
                       agrees ? "" : " as medians, where the ratio compares turn with turn");
}

std::string place_in_words(const HistoryChange& change) {
    const std::string range = fmt::format("{} commits from {} to {}", change.commits, short_id(change.first),
                                          short_id(change.last));
    if (change.shape == ChangeShape::creep) return "over the " + range;
    return "at " + short_id(change.commit) + (change.commits > 1 ? ", or at another of the " + range : "");
}

std::string ids_in_words(const std::vector<Commit>& commits) {
    constexpr std::size_t most_named = 4;
    if (commits.size() > most_named) {
        return fmt::format("{} from {} to {}", counted(commits.size(), "commit"),
                           short_id(commits.front().id), short_id(commits.back().id));
    }
    std::vector<std::string> ids;
    ids.reserve(commits.size());
    for (const Commit& commit : commits) ids.push_back(short_id(commit.id));
    return listed(ids);
}

std::string series_in_words(const std::string& name) {
    return is_one_of(name, {"step", "epoch", "row"}) ? "the " + name : name;
}

std::string label_text(double label) {
    constexpr double least_whole = 100;
    return std::abs(label) < least_whole ? fmt::format("{:g}", std::round(label * 100) / 100)
                                         : fmt::format("{:.0f}", label);
}

std::vector<std::string> remarks_on(const SeriesReport& series) {
    std::vector<std::string> remarks;
    if (const auto& stalls = series.stalls) {
        remarks.push_back(fmt::format("{} took {} of the time{} {} near {} {}",
                                      counted(static_cast<std::int64_t>(stalls->count), "stall"),
                                      percent(stalls->share), stalls->count == 1 ? ":" : ", the longest",
                                      stalls->longest_ms ? duration(*stalls->longest_ms)
                                                         : times(stalls->longest_ratio) + " the usual time",
                                      series.axis, label_text(stalls->longest_at)));
    } else if (series.period) {
        remarks.push_back(fmt::format("it swings by {} and back again", times(*series.ratio)));
    }
    if (series.is_slow_spell()) {
        remarks.push_back(fmt::format("it was {} slower from {} {} to {}", times(*series.ratio), series.axis,
                                      label_text(*series.onset), label_text(*series.end)));
    }
    return remarks;
}

std::string bound_in_words(double ratio) {
    // Upwards, so that it stays true.
    return fmt::format("none above {:.0f}%", std::ceil(100 * (ratio - 1)));
}

std::string action_in_words(Intervention what) {
    switch (what) {
        case Intervention::flush: return "flushing denormals";
        case Intervention::rewind: return "going back to the early weights";
        case Intervention::pin: return "placing the threads as before";
        case Intervention::fixed_shapes: return "keeping every batch full";
        case Intervention::restart: return "a fresh process with the late state";
        case Intervention::replay: return "a fresh process with the early state";
        case Intervention::freeze: return "freezing the collector";
        case Intervention::unpin: return "giving each thread all CPUs";
        case Intervention::threads: return "running on fewer threads";
        case Intervention::trim: break;
    }
    return "trimming the allocator";
}

std::string in_unit(double value, Unit unit) {
    if (unit == Unit::bytes) return byte_size(value);
    return unit == Unit::share ? percent(value) : figure(value);
}

}  // namespace backlash::reports
