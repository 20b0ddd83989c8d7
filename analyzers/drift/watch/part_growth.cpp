#include "analyzers/drift/watch/part_growth.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "analyzers/blame.hpp"
#include "stats/intervals.hpp"

namespace backlash::analyzers {
namespace {

struct Range {
    std::size_t from = 0;
    std::size_t to = 0;
};

Range range_of(const SampledSteps& steps, const Period& period) {
    const SampledSteps::Spans spans = steps.within(period);
    const auto from = static_cast<std::size_t>(spans.data() - steps.spans.data());
    return {from, from + spans.size()};
}

double sum_in(const Series& values, Range range) {
    const auto some = std::span(values).subspan(range.from, range.to - range.from);
    return std::reduce(some.begin(), some.end());
}

double share_in(const PartTimes& times, Range range) {
    const double whole_ms = sum_in(times.whole_ms, range);
    return whole_ms > 0 ? sum_in(times.part_ms, range) / whole_ms : 0;
}

/// Each ends with a span in which the part has more than its usual share. What comes now and then, such as a
/// checkpoint, is steady from one of these to the next.
std::vector<Range> cycles_in(const PartTimes& times, Range range) {
    const double usual = share_in(times, range);
    std::vector<Range> cycles{{range.from, range.from}};
    for (std::size_t span = range.from; span < range.to; ++span) {
        cycles.back().to = span + 1;
        if (share_in(times, {span, span + 1}) > usual) cycles.push_back({span + 1, span + 1});
    }
    if (cycles.size() > 1) cycles.pop_back();
    return cycles;
}

/// The part's share in each window, scaled so that its distance from their mean counts by the window's
/// length.
Series shares_by_window(const PartTimes& times, Range range, bool by_cycles) {
    constexpr std::size_t fewest_cycles = 4;
    std::vector<Range> windows = cycles_in(times, range);
    if (!by_cycles || windows.size() < fewest_cycles) {
        windows.clear();
        for (std::size_t span = range.from; span < range.to; ++span) windows.push_back({span, span + 1});
    }
    const Range covered{range.from, windows.back().to};
    const double share = share_in(times, covered);
    const double mean_ms = sum_in(times.whole_ms, covered) / static_cast<double>(windows.size());
    Series shares;
    for (const Range& one : windows) {
        shares.push_back(share +
                         (sum_in(times.part_ms, one) - share * sum_in(times.whole_ms, one)) / mean_ms);
    }
    return shares;
}

double odds_of(double share) {
    return share / (1 - share);
}

struct GrowthJudge {
    const PartTimes& times;
    const SampledSteps& steps;
    GrowthRule rule;

    double steps_in(Range range) const {
        double count = 0;
        for (std::size_t span = range.from; span < range.to; ++span) count += steps.spans[span].steps;
        return count;
    }

    /// What counting so few samples leaves open, even where none fell into the part.
    double counting_variance(Range range) const {
        if (times.sample_ms == 0) return 0;
        const double samples = sum_in(times.whole_ms, range) / times.sample_ms + 2;
        const double share = (sum_in(times.part_ms, range) / times.sample_ms + 1) / samples;
        return share * (1 - share) / samples;
    }

    double margin_of_rise(Range early, Range late) const {
        constexpr double usual_windows = 0.9;
        double margin = HUGE_VAL;
        for (const bool by_cycles : {false, true}) {
            Series after = shares_by_window(times, late, by_cycles);
            const Series before = shares_by_window(times, early, by_cycles);
            const double rise = stats::mean(after) - stats::mean(before);
            margin =
                std::min(margin, rise - stats::difference_of_means(after, before, rule.chance).value().low);
            // A few late pauses only add to the rise, and must not put it in doubt.
            const double cap = stats::quantile(after, usual_windows);
            for (double& share : after) share = std::min(share, cap);
            margin =
                std::min(margin, rise - stats::difference_of_means(after, before, rule.chance).value().low);
        }
        return std::max(margin, stats::critical_t(rule.chance, HUGE_VAL) *
                                    std::sqrt(counting_variance(early) + counting_variance(late)));
    }

    bool lasts(double early_share, Range late) const {
        const std::size_t middle = std::midpoint(late.from, late.to);
        const double least = std::midpoint(early_share, share_in(times, late));
        return share_in(times, {late.from, middle}) > early_share &&
               share_in(times, {middle, late.to}) >= least;
    }

    std::optional<PartGrowth> between(const Period& early_period, const Period& late_period) const {
        constexpr double sliver = 0.05;  // of the step: it says little about the machine
        constexpr double least_rest = 1e-3;
        const Range early = range_of(steps, early_period);
        const Range late = range_of(steps, late_period);
        if (early.to - early.from < fewest_spans || late.to - late.from < fewest_spans ||
            !(sum_in(times.whole_ms, early) > 0)) {
            return std::nullopt;
        }
        const double before = share_in(times, early);
        const double after = std::min(share_in(times, late), 1 - least_rest);
        const double factor =
            1 - before < sliver ? std::max(rule.least_factor, beyond_any_noise) : rule.least_factor;
        const double late_ms = sum_in(times.part_ms, late) / steps_in(late);
        const double slowdown = (1 - before) / (1 - after);
        if (slowdown < 1 + rule.threshold || odds_of(after) < factor * odds_of(before) ||
            late_ms < factor * sum_in(times.part_ms, early) / steps_in(early) || !lasts(before, late)) {
            return std::nullopt;
        }
        // Each end gets the part of the margin that its share's own scatter would.
        const double margin = margin_of_rise(early, late);
        const double early_part =
            1 / (1 + std::sqrt(after * (1 - after) / std::max(before * (1 - before), 1e-9)));
        const auto with_margin = [&](double sign) {
            return Shift{std::clamp(before - sign * margin * early_part, 0.0, 1 - least_rest),
                         std::clamp(after + sign * margin * (1 - early_part), 0.0, 1 - least_rest)};
        };
        const Shift least = with_margin(-1);
        const Shift most = with_margin(1);
        const Ratio size{slowdown, (1 - least.early) / (1 - least.late), (1 - most.early) / (1 - most.late)};
        if (size.low < 1 + rule.threshold / 2 ||
            odds_of(least.late) < std::sqrt(factor) * odds_of(least.early)) {
            return std::nullopt;
        }
        return PartGrowth{early_period, late_period, {before, after}, size};
    }
};

}  // namespace

std::optional<PartGrowth> growth_of(const PartTimes& times, const SampledSteps& steps,
                                    const GrowthRule& rule) {
    constexpr int most_scales = 6;
    constexpr double looks = 2 * 2 * 3;  // lengths of the end, ways to cut windows, and scales of a usual job
    if (steps.spans.size() < 2 * fewest_spans) return std::nullopt;
    const GrowthJudge judge{times, steps, {rule.threshold, rule.chance / looks, rule.least_factor}};
    const GrowthJudge at_any_size{times, steps, {0, rule.chance, rule.least_factor}};
    const double start = steps.spans.front().seconds - steps.spans.front().ms / 1000;
    const double end = steps.spans.back().seconds;
    std::optional<PartGrowth> best;
    double length = (end - start) / 3;
    // A job may have slowed long before its end. But in a short start, something that comes only now and then
    // is missing by chance, so the growth must also show at that scale.
    for (int scale = 0; scale < most_scales; ++scale, length /= 3) {
        const Period early{start, start + length};
        if (scale > 0 && !at_any_size.between(early, {start + 2 * length, start + 3 * length})) continue;
        for (const double late_share : {1.0 / 3, 0.1}) {
            const double from = std::min(end - late_share * (end - start),
                                         steps.spans[steps.spans.size() - fewest_spans - 1].seconds);
            const auto growth = from >= early.to ? judge.between(early, {.from = from}) : std::nullopt;
            if (growth && (!best || growth->slowdown.low > best->slowdown.low)) best = growth;
        }
    }
    return best;
}

std::optional<PartGrowth> growth_between(const Periods& periods, const PartTimes& times,
                                         const SampledSteps& steps, const GrowthRule& rule) {
    return GrowthJudge{times, steps, rule}.between(periods.early, periods.late);
}

PartTimes times_in_phases(const SampledSteps& steps, const std::vector<Phase>& phases) {
    PartTimes times;
    for (const SampledSteps::Span& span : steps.spans) {
        times.whole_ms.push_back(span.ms);
        double& ms = times.part_ms.emplace_back();
        for (std::size_t i = 0; i < job_phases.size(); ++i) {
            ms += std::ranges::count(phases, job_phases[i]) > 0 ? span.phase_ms[i] : 0;
        }
    }
    return times;
}

std::vector<std::vector<Phase>> timed_parts(const SampledSteps& steps) {
    if (std::ranges::any_of(steps.spans,
                            [](const SampledSteps::Span& span) { return span.phase_ms.empty(); })) {
        return {};
    }
    std::vector<std::vector<Phase>> parts;
    for (const Phase phase : job_phases) parts.push_back({phase});
    parts.push_back({Phase::forward, Phase::backward});
    return parts;
}

Track course_of(const PartTimes& times, const SampledSteps& steps, const Period& late) {
    constexpr double most_bins = 48;
    constexpr double least_rest = 1e-3;
    const Range last = range_of(steps, late);
    const double late_seconds = steps.spans[last.to - 1].seconds - steps.spans[last.from].seconds;
    const double width = std::max(steps.spans.back().seconds / most_bins,
                                  late_seconds / static_cast<double>(cycles_in(times, last).size()));
    Track course;
    for (std::size_t from = 0, to = 1; to <= steps.spans.size(); ++to) {
        const double seconds = steps.spans[to - 1].seconds;
        if (seconds - (course.x.empty() ? 0 : course.x.back()) < width) continue;
        course.x.push_back(seconds);
        course.y.push_back(1 / std::max(1 - share_in(times, {std::exchange(from, to), to}), least_rest));
    }
    return course;
}

}  // namespace backlash::analyzers
