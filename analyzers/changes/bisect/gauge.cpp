#include "analyzers/changes/bisect/gauge.hpp"

#include "analyzers/changes/code/code_change.hpp"
#include "analyzers/changes/soak/paired_drift.hpp"
#include "analyzers/changes/stalls.hpp"
#include "base/text.hpp"

namespace backlash::analyzers {

RecordedSamples::RecordedSamples(const Record& record) {
    for (const BisectSample* sample : record.all<BisectSample>()) {
        waiting_[{sample->stage, sample->base, sample->commit, sample->index}].push_back(*sample);
    }
}

std::optional<BisectSample> RecordedSamples::operator()(const SampleRequest& request) {
    std::deque<BisectSample>& queue = waiting_[{request.stage, request.base, request.commit, request.index}];
    if (queue.empty()) return std::nullopt;
    BisectSample sample = std::move(queue.front());
    queue.pop_front();
    return sample;
}

Pairs CommitComparison::pairs() const {
    Pairs all;
    for (const Pair& pair : measured) all.push_back(&pair);
    return all;
}

Gauge::Gauge(const ComparePlan& of_ends, const BisectPlan& of_commits, const SampleSource& source)
    : ends(of_ends), plan(of_commits), steps_(of_ends), source_(source) {
    // The steps of one search share the chance of a wrong interval.
    constexpr std::size_t steps_in_a_search = 10;
    steps_.passes = steps_in_a_search;
}

BisectSample Gauge::ask(const SampleRequest& request) {
    std::optional<BisectSample> sample = source_(request);
    if (!sample) throw OutOfSamples{};
    const bool is_further_soak = request.soak_ms && request.pairs_so_far > 0;
    if (request.stage == BisectStage::ends && !is_further_soak) samples_of_ends.push_back(*sample);
    return std::move(*sample);
}

void Gauge::take_pairs(CommitComparison& comparison, const std::vector<std::string>& passes, double budgets,
                       bool with_stalls, const std::function<bool(const PassChange&)>& is_decided) {
    SampleRequest& request = comparison.request;
    while (!comparison.failure && comparison.seconds * 1000 < budgets * plan.budget_ms) {
        request.passes = passes;
        request.long_ms = {};
        request.profiled.clear();
        std::erase_if(request.passes, [&](const std::string& pass) {
            if (comparison.measured.empty()) return false;
            const PassChange change = change_in(comparison, pass);
            const CaseBudget budget{plan.budget_ms, 1000 * comparison.seconds,
                                    plan.passes.at(request.index).size()};
            const double ms = with_stalls ? long_pair_ms(change, is_decided(change), ends, budget) : 0;
            request.long_ms[pass] = ms;
            if (!is_decided(change) || awaits_long_pair(change, ms)) return false;
            const bool is_culprit = request.stage == BisectStage::confirmation && ends.has_profiles;
            if (is_culprit && awaits_profile(change, comparison.pairs())) request.profiled.push_back(pass);
            return !is_one_of(pass, request.profiled);
        });
        if (request.passes.empty()) return;
        request.pairs_so_far = comparison.measured.size();
        const BisectSample sample = ask(request);
        // Which pass is followed shows only here, so a pair without it is of no use, like one that failed.
        const std::string& pass = request.passes.front();
        if (sample.pair && (is_one_of(pass, shared_passes(*sample.pair)) ||
                            (is_one_of(pass, request.profiled) && sample.pair->profiles.contains(pass)))) {
            comparison.seconds += comparison.measured.emplace_back(*sample.pair).seconds;
        } else {
            comparison.failure = sample.failure.value_or(sample.skipped.value_or(""));
        }
    }
}

PassChange Gauge::change_in(const CommitComparison& comparison, const std::string& pass) const {
    return change_of(pass, comparison.pairs(), comparison.request.stage == BisectStage::ends ? ends : steps_);
}

bool Gauge::take_soak(CommitComparison& comparison, double ms) {
    if (comparison.failure) return false;
    SampleRequest request = comparison.request;
    request.passes = plan.passes.at(request.index);
    request.pairs_so_far = comparison.soaks.size();
    request.soak_ms = ms;
    BisectSample sample = ask(request);
    if (sample.soak && !sample.soak->stretches.empty()) {
        comparison.soaks.push_back(std::move(*sample.soak));
    } else {
        comparison.failure = sample.failure.value_or(sample.skipped.value_or(""));
    }
    return !comparison.failure;
}

std::optional<Effect> Gauge::effect_in(const PairedSoakView& soak, Metric metric) const {
    if (metric == Metric::drift) return Effect(metric, PairedDrift(soak, ends).change);
    const auto memory = memory_change_in(soak, ends);
    return memory ? std::optional(Effect(*memory)) : std::nullopt;
}

}  // namespace backlash::analyzers
