#pragma once

#include "reports/wording/words.hpp"

namespace backlash::reports {

struct SeriesWording {
    static std::string onset_in_words(const seen::Onset& onset) {
        const std::string first =
            fmt::format("{} {:.0f}{}", onset.axis, onset.first,
                        onset.seconds ? " (" + clock_time(*onset.seconds) + " in)" : "");
        const std::string span = fmt::format("from {} to {:.0f}", first, onset.last);
        if (onset.stages > 1) return fmt::format("in {} stages {}", onset.stages, span);
        if (onset.shape == SeriesShape::step) return "suddenly at " + first;
        return onset.shape == SeriesShape::ramp ? "gradually " + span : span;
    }

    Words operator()(const seen::Slowdown& it) const {
        const bool is_over = it.onset && it.onset->shape == SeriesShape::transient;
        std::string text =
            fmt::format("{}{} {} {}", is_one_of(it.series, {"step", "epoch", "row"}) ? "the " : "", it.series,
                        is_over ? "was" : "became",
                        it.ratio.low > 1 ? times_in_words(it.ratio, "slower")
                                         : "about " + times(it.ratio.ratio) + " slower");
        if (!it.against.empty()) text += " against " + it.against;
        if (it.onset) text += ", " + onset_in_words(*it.onset);
        if (it.mostly_in) text += ", mostly in " + name_of(*it.mostly_in);
        return {text, "", ": "};
    }

    Words operator()(const seen::AlsoSlower& it) const {
        return {fmt::format("{} too, by {}", it.series, times(it.ratio))};
    }

    Words operator()(const seen::OtherSize& it) const {
        const std::string origin =
            it.from == seen::OtherSize::From::experiment
                ? "is against " + action_in_words(it.experiment) + ", in turns"
                : pick(it.from, {"", "is a best guess", "is what the job's own slowdown leaves"});
        return {fmt::format(
            "that size {}{}", origin,
            it.in_series ? fmt::format(", where the series '{}' has {}", it.series, times(*it.in_series))
                         : "")};
    }

    Words operator()(const seen::EndsSlower& it) const {
        return {fmt::format("{} ends about {} slower, which its rounding or its noise could have done",
                            it.series, times(it.ratio))};
    }

    Words operator()(const seen::ClockOrDuration& it) const {
        return {
            fmt::format("{} was read as a clock that had a head start, but may be a duration that grew {}; "
                        "give --as clock or --as duration",
                        it.column, times(it.growth))};
    }
};

}  // namespace backlash::reports
