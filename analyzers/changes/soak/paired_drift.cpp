#include "analyzers/changes/soak/paired_drift.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "analyzers/changes/memory_change.hpp"
#include "stats/noise.hpp"

namespace backlash::analyzers {
namespace {

/// Of equal time, without the start, in which pages and caches fill.
std::vector<std::vector<const PairedStretch*>> bins_of(const PairedSoakView& soak) {
    constexpr double most_bins = 64;
    constexpr double longest_start_seconds = 1;
    const double start = std::min(longest_start_seconds, soak.seconds() / 10);
    std::vector<std::vector<const PairedStretch*>> bins;
    double last_bin = -1;
    for (const PairedStretch* stretch : soak.stretches) {
        if (stretch->new_.seconds <= start) continue;
        const double bin = std::ceil(most_bins * (stretch->new_.seconds - start) / (soak.seconds() - start));
        if (std::exchange(last_bin, bin) != bin) bins.emplace_back();
        bins.back().push_back(stretch);
    }
    return bins;
}

}  // namespace

PairedDrift::PairedDrift(const PairedSoakView& soak, const ComparePlan& plan, double share)
    : change{.case_ = plan.cases.at(soak.plan->index).id,
             .pass = name_of(Metric::drift),
             .threshold = threshold_of(plan, soak.plan->index)},
      plan_(*soak.plan),
      chance_(share * alpha_for_a_table / static_cast<double>(plan.cases.size())),
      bins_(bins_of(soak)) {
    constexpr std::size_t fewest_bins = 8;
    if (bins_.empty()) return;
    change.samples = soak.stretches.size();
    const auto usual_ms = [](const PairedStretch& one) {
        return std::reduce(one.usual_part_ms.begin(), one.usual_part_ms.end());
    };
    change.base_ms = stats::median(in_bins(usual_ms, stats::median));
    change.new_ms =
        change.base_ms * std::exp(stats::median(in_bins(&PairedStretch::log_ratio, stats::median)));
    if (bins_.size() < fewest_bins) return;
    fit_course();
    add_stalls();
}

Series PairedDrift::in_bins(const Read& read, double (*average)(Series)) const {
    Series values;
    for (const std::vector<const PairedStretch*>& bin : bins_) {
        values.push_back(average(column_of(bin, read)));
    }
    return values;
}

Series PairedDrift::calm_course(const Read& read) const {
    return stats::with_sharp_steps(stats::without_spikes(in_bins(read, stats::interquartile_mean)));
}

Series PairedDrift::log_ratios_of(const std::vector<std::size_t>& parts) const {
    const auto log_ratio = [&](const PairedStretch& one) {
        double before = 0;
        double after = 0;
        for (const std::size_t part : parts) {
            before += one.usual_part_ms[part];
            after += one.usual_part_ms[part] * std::exp(one.part_log_ratios[part]);
        }
        return before > 0 ? std::log(after / before) : 0;
    };
    return calm_course(log_ratio);
}

/// A straight line, unless one change elsewhere is sure and has more evidence.
stats::Change PairedDrift::course_of(const Series& values) const {
    stats::Change line{.shape = SeriesShape::ramp, .last = values.size() - 1};
    static_cast<stats::Estimate&>(line) =
        stats::estimate_change(values, {line.progress(values.size())}, 0, chance_);
    const stats::Change best = stats::best_change(values, chance_);
    const bool is_elsewhere = best.last_before > 0 || best.last < line.last;
    return is_elsewhere && best.is_beyond(0) && best.evidence > line.evidence ? best : line;
}

/// Beside a busy neighbour, the parts' ratios scatter half as much as whole steps. But they miss time that is
/// lost in another part each step, so the whole steps can overrule them.
void PairedDrift::fit_course() {
    Series values = log_ratios_of(all_parts_of(plan_.base.plan.parts));
    stats::Change course = course_of(values);
    Series whole = calm_course(&PairedStretch::log_ratio);
    if (const stats::Change other = course_of(whole);
        std::abs(other.size - course.size) > other.margin + course.margin) {
        values = std::move(whole);
        course = other;
    }
    progress_ = course.progress(values.size());
    set_size(stats::ratio_from_log(course.size, course.margin), change);
    fit.x = in_bins([](const PairedStretch& one) { return one.new_.seconds; }, stats::median);
    for (const double level : stats::levels_of(values, progress_, course.size)) {
        fit.y.push_back(std::exp(level));
    }
    if (course.shape == SeriesShape::step) sudden_at = (fit.x[course.last_before] + fit.x[course.last]) / 2;
}

/// The typical round does not see stalls that grow more frequent, and the means do. They are far noisier, so
/// they count only where they are sure, and well beyond it.
void PairedDrift::add_stalls() {
    constexpr double share_of_chance = 0.1;
    const Series values = in_bins(
        [](const PairedStretch& one) { return std::log(one.new_.pace.step_ms / one.base.pace.step_ms); },
        [](Series some) { return stats::mean(some); });  // NOLINT(performance-unnecessary-value-param)
    const stats::Change course = stats::best_change(values, share_of_chance * chance_);
    const Ratio with_stalls = stats::ratio_from_log(course.size, course.margin);
    const Ratio added = stats::quotient_of(with_stalls, change.size());
    if (verdict_for(added, change.threshold) != Verdict::slower ||
        verdict_for(with_stalls, change.threshold) != Verdict::slower) {
        return;
    }
    change.stalls = {added.ratio, true};
    set_size(with_stalls, change);
    sudden_at.reset();
}

std::optional<StepSplit> PairedDrift::split() const {
    if (!change.low) return std::nullopt;
    const auto rule = [&](const std::vector<std::size_t>& parts, double alpha) {
        const auto usual_ms = [&](const PairedStretch& one) {
            double ms = 0;
            for (const std::size_t part : parts) ms += one.usual_part_ms[part];
            return ms;
        };
        const Series log_ratios = log_ratios_of(parts);
        const stats::Estimate own = stats::estimate_change(log_ratios, {progress_}, 0, alpha);
        const double ms = stats::median(in_bins(usual_ms, stats::median));
        return Estimate{stats::ratio_from_log(own.size, own.margin), ms,
                        ms * std::exp(stats::median(log_ratios)), change.samples};
    };
    return StepSplit(change, plan_.base.plan.parts, plan_.new_.plan.parts, chance_, rule);
}

std::optional<MemoryChange> memory_change_in(const PairedSoakView& soak, const ComparePlan& plan) {
    MemoryTrack base;
    MemoryTrack changed;
    for (const PairedStretch* stretch : soak.stretches) {
        base.add(stretch->base.steps, stretch->base.allocator);
        changed.add(stretch->new_.steps, stretch->new_.allocator);
    }
    std::optional<MemoryChange> change = memory_change_between(base, changed);
    if (!change) return std::nullopt;
    change->case_ = plan.cases.at(soak.plan->index).id;
    change->pass = timed::step;
    return change;
}

bool may_stop_early(const PairedSoakView& soak, const ComparePlan& plan, bool is_known_slower) {
    // Until then, a cache that fills looks like a leak, and a slow start of the base like drift.
    constexpr double seconds_for_a_leak = 60;
    constexpr double seconds_for_drift = 10;
    constexpr double share_for_a_look = 0.02;
    const auto memory = memory_change_in(soak, plan);
    if (memory && memory->verdict == MemoryVerdict::more) return soak.seconds() >= seconds_for_a_leak;
    if (is_known_slower) return true;
    const PassChange drift = PairedDrift(soak, plan, share_for_a_look).change;
    return soak.seconds() >= seconds_for_drift && drift.low > 1 + drift.threshold;
}

}  // namespace backlash::analyzers
