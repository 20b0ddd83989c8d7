#pragma once

#include "reports/wording/words.hpp"

namespace backlash::reports {

struct SeriesWording {
    static std::string onset_in_words(const seen::Onset& onset) {
        const std::string first = onset.axis + " " + label_text(onset.first) +
                                  (onset.seconds ? " (" + clock_time(*onset.seconds) + " in)" : "");
        const std::string span = fmt::format("from {} to {}", first, label_text(onset.last));
        if (onset.stages > 1) return fmt::format("in {} stages {}", onset.stages, span);
        if (onset.shape == SeriesShape::step) return "suddenly at " + first;
        return onset.shape == SeriesShape::ramp ? "gradually " + span : span;
    }

    Words operator()(const seen::Slowdown& it) const {
        const bool is_over = it.onset && it.onset->shape == SeriesShape::transient;
        std::string text = fmt::format("{} {} {}", series_in_words(it.series), is_over ? "was" : "became",
                                       it.ratio.low > 1 ? times_in_words(it.ratio, "slower")
                                                        : "about " + times(it.ratio.ratio) + " slower");
        if (!it.against.empty()) text += " against " + it.against;
        if (it.is_by_stalls) text += " through stalls";
        if (it.onset) text += ", " + onset_in_words(*it.onset);
        if (it.mostly_in) text += ", mostly in " + name_of(*it.mostly_in);
        const char* advice =
            "look at what runs now and then: the loader, checkpoints, logging, the garbage collector";
        return {text, it.is_by_stalls ? advice : "", ": "};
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

    Words operator()(const seen::MoreSeries& it) const {
        return {fmt::format("so did {} more series", it.count)};
    }

    Words operator()(const seen::EndsSlower& it) const {
        return {fmt::format(
            "{} ends about {} slower, from {} {} on, which noise, rounding or a pause could have done",
            series_in_words(it.series), times(it.ratio), it.axis, label_text(it.onset))};
    }

    Words operator()(const seen::FewPoints& it) const {
        std::vector<std::string> figures;
        for (const double time : it.times) {
            if (it.are_relative) figures.push_back(times(time / it.times.front()));
            if (!it.are_relative) figures.push_back(it.are_in_ms ? duration(time) : figure(time));
        }
        const std::string claim = series_in_words(it.series) + " has too few points to judge drift";
        if (figures.size() < (it.are_in_ms ? 1 : 2)) return {claim};
        return {fmt::format("{} ({}{})", claim, join(figures, ", "),
                            it.are_relative ? " the first one's time" : "")};
    }

    Words operator()(const seen::NoBound& it) const {
        return {series_in_words(it.series) +
                (it.is_warming ? " has too few points after its warm-up to judge drift"
                               : " is too noisy, or too coarse, to rule out twice the time")};
    }

    Words operator()(seen::OnlyEvaluation /*it*/) const {
        return {"only evaluation is timed here, and no training step"};
    }

    Words operator()(const seen::MoreWork& it) const {
        if (!it.ratio) {
            return {fmt::format("it does more work, as '{}' stayed the same", it.witness), "", ", but "};
        }
        return {fmt::format("it does more work: '{}' grew {}", it.witness, times(*it.ratio)), "", ", but "};
    }

    Words operator()(const seen::ClockOrDuration& it) const {
        return {
            fmt::format("{} was read as a cumulative clock, but may be a duration that grew {}; "
                        "give --as clock or --as duration",
                        it.column, times(it.growth))};
    }
};

}  // namespace backlash::reports
