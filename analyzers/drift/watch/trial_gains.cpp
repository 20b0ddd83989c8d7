#include "analyzers/drift/watch/trial_gains.hpp"

#include "analyzers/blame.hpp"
#include "analyzers/drift/causes/causes.hpp"
#include "analyzers/drift/watch/part_growth.hpp"

namespace backlash::analyzers {
namespace {

/// Nothing where either side has too few spans.
std::optional<Periods> after_and_before(const LiveTrial& live, const SampledSteps& steps) {
    constexpr std::size_t usual_spans = 2 * fewest_spans;
    const SampledSteps::Spans before = steps.within({.to = live.from_seconds});
    const SampledSteps::Spans after = steps.within({.from = live.from_seconds});
    if (before.size() <= fewest_spans || after.size() <= fewest_spans) return std::nullopt;
    return Periods{
        {after.front().seconds, after[std::min(after.size(), usual_spans) - 1].seconds},
        {before[before.size() - std::min(before.size(), usual_spans + 1)].seconds, live.from_seconds}};
}

/// Of a step, in that period.
double usual_ms(const Series& ms, const SampledSteps& steps, const Period& period) {
    Series some;
    for (const SampledSteps::Span& span : steps.within(period)) {
        some.push_back(ms[&span - steps.spans.data()] / span.steps);
    }
    return stats::median(some);
}

/// After the first turn of such an experiment all turns are fast, and the gain shows only against the time
/// before.
void add_lasting_gain(const SampledSteps& steps, double threshold, JudgedTrial& trial) {
    constexpr double chance = 0.001;
    const std::optional<Periods> periods = after_and_before(*trial.live, steps);
    double unsure_gain = periods ? 1 : beyond_any_noise;
    std::optional<Ratio> gain;
    for (const std::vector<Phase>& phases :
         periods ? timed_parts(steps) : std::vector<std::vector<Phase>>{}) {
        const PartTimes times = times_in_phases(steps, phases);
        const Series rest_ms = stats::differences_of(times.whole_ms, times.part_ms);
        const auto over_rest = [&](const Period& period) {
            return usual_ms(times.whole_ms, steps, period) / usual_ms(rest_ms, steps, period);
        };
        if (phases.size() == 1) {
            unsure_gain = std::max(unsure_gain, over_rest(periods->late) / over_rest(periods->early));
        }
        const auto fall = growth_between(*periods, times, steps, {threshold, chance});
        const bool computes = phases.front() != Phase::data && phases.front() != Phase::other;
        if (fall && computes && (!gain || fall->slowdown.low > gain->low)) gain = fall->slowdown;
    }
    if (periods && timed_parts(steps).empty()) {
        Series ms;
        for (const SampledSteps::Span& span : steps.spans) ms.push_back(span.ms);
        unsure_gain = std::max(usual_ms(ms, steps, periods->late) / usual_ms(ms, steps, periods->early), 1.0);
    }
    trial.has_cured = gain.has_value();
    if (gain && (!trial.gain || gain->low > trial.gain->low)) {
        trial.gain = gain;
    } else if (trial.gain) {
        *trial.gain->high *= unsure_gain;
    }
}

}  // namespace

std::vector<JudgedTrial> judged_trials(const Record& record, const SampledSteps& steps, double threshold) {
    std::vector<JudgedTrial> all;
    for (const LiveTrial* live : record.all<LiveTrial>()) {
        JudgedTrial& one = all.emplace_back(JudgedTrial{live, speedup_in(*live)});
        if (causes::has_lasting_effect(live->trial.what) && !live->trial.changed.empty()) {
            add_lasting_gain(steps, threshold, one);
        }
    }
    return all;
}

}  // namespace backlash::analyzers
