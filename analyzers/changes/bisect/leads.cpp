#include "analyzers/changes/bisect/leads.hpp"

#include <algorithm>
#include <cmath>

#include "analyzers/changes/memory_change.hpp"

namespace backlash::analyzers {
namespace {

bool is_regression(const std::optional<Lead>& lead) {
    return lead && lead->whole.size > 0;
}

/// The ends are called good and bad, so any slowdown comes before an improvement.
void offer(std::size_t index, const Effect& effect, std::optional<Lead>& best) {
    const auto weight = [](const Effect& one) { return std::pair(one.size > 0, std::abs(one.size)); };
    if (effect.differs() && (!best || weight(effect) > weight(best->whole))) best = Lead{index, effect};
}

class LeadFinder {
public:
    explicit LeadFinder(Gauge& gauge) : gauge_(gauge) {
        const BisectPlan& plan = gauge.plan;
        for (std::size_t index = 0; index < gauge.ends.cases.size(); ++index) {
            comparisons_.push_back({{BisectStage::ends, plan.good.id, plan.commits.back().id, index,
                                     plan.passes.at(index), 0, plan.commits.size()}});
        }
    }

    std::vector<Lead> find() {
        // Enough for a leak that two long pairs have shown.
        constexpr double leak_soak_ms = 10'000;
        const std::optional<double> duration_ms = gauge_.ends.duration_ms;
        compare_times(1, false);
        for (CommitComparison& comparison : comparisons_) {
            if (duration_ms) soak(comparison, *duration_ms);
        }
        const bool has_decay = is_regression(memory_) || is_regression(drift_);
        if (!has_decay && (!time_ || (gauge_.ends.has_long_pairs && !is_regression(time_)))) {
            time_.reset();
            compare_times(Gauge::budgets_for_a_doubt, true);
        }
        for (CommitComparison& comparison : comparisons_) {
            if (!duration_ms && has_leaking_pass(comparison)) soak(comparison, leak_soak_ms);
        }

        std::vector<std::optional<Lead>> found{time_, memory_, drift_};
        const bool has_regression = std::ranges::any_of(found, is_regression);
        std::vector<Lead> leads;
        for (std::optional<Lead>& lead : found) {
            if (!lead || (has_regression ? !is_regression(lead) : !leads.empty())) continue;
            if (lead->whole.metric != Metric::time) lead->spans = spans_for(*lead);
            if (lead->whole.metric != Metric::time || sharpen(*lead)) leads.push_back(*lead);
        }
        return leads;
    }

private:
    void compare_times(double budgets, bool with_stalls) {
        for (CommitComparison& comparison : comparisons_) {
            const std::size_t index = comparison.request.index;
            const std::vector<std::string>& passes = gauge_.plan.passes.at(index);
            gauge_.take_pairs(comparison, passes, budgets, with_stalls, is_settled);
            if (comparison.failure || comparison.measured.empty()) continue;
            for (const std::string& pass : passes) {
                offer(index, {Metric::time, gauge_.change_in(comparison, pass)}, time_);
            }
        }
    }

    bool has_leaking_pass(const CommitComparison& comparison) const {
        return std::ranges::any_of(gauge_.plan.passes.at(comparison.request.index),
                                   [&](const std::string& pass) {
                                       const auto change = memory_change_of(pass, comparison.pairs());
                                       return change && change->verdict == MemoryVerdict::more;
                                   });
    }

    void soak(CommitComparison& comparison, double ms) {
        if (comparison.measured.empty() || !gauge_.take_soak(comparison, ms)) return;
        soak_ms_ = ms;
        const std::size_t index = comparison.request.index;
        if (const auto leak = last_effect(comparison, Metric::memory)) offer(index, *leak, memory_);
        offer(index, settled_drift(comparison), drift_);
    }

    std::optional<Effect> last_effect(const CommitComparison& comparison, Metric metric) const {
        return gauge_.effect_in(PairedSoakView(comparison.soaks.back()), metric);
    }

    /// A drift that is likely, and not sure, gets more soaks.
    Effect settled_drift(CommitComparison& comparison) {
        Effect drift = last_effect(comparison, Metric::drift).value();
        const double threshold = threshold_of(gauge_.ends, comparison.request.index);
        while (gauge_.ends.duration_ms && drift.interval && !drift.differs() &&
               drift.size > std::log1p(threshold) && comparison.soaks.size() < Gauge::soaks_for_a_doubt &&
               gauge_.take_soak(comparison, soak_ms_)) {
            drift = pooled_drift(drift, last_effect(comparison, Metric::drift).value());
        }
        if (comparison.soaks.size() > 1) {
            gauge_.pooled_drifts_of_ends.push_back(std::get<PassChange>(drift.change));
        }
        return drift;
    }

    /// Every later step is held against this size. False if it no longer differs.
    bool sharpen(Lead& lead) {
        CommitComparison& comparison = comparisons_[lead.index];
        const PassChange so_far = std::get<PassChange>(lead.whole.change);
        const std::string& pass = so_far.pass;
        gauge_.take_pairs(comparison, {pass}, Gauge::budgets_for_a_doubt, so_far.stalls.has_value(),
                          [](const PassChange& change) {
                              return Effect(Metric::time, change).is_precise(std::log(change.ratio));
                          });
        if (comparison.failure) return false;
        lead.whole = {Metric::time, gauge_.change_in(comparison, pass)};
        lead.pairs = comparison.measured.size();
        return lead.whole.differs();
    }

    /// Halves the ends' soak for as long as what is left of it shows the lead clearly.
    std::vector<SoakSpan> spans_for(const Lead& lead) const {
        constexpr double shortest_soak_ms = 3000;
        const PairedSoakView soak(comparisons_[lead.index].soaks.back());
        std::vector<SoakSpan> spans{{soak_ms_}};
        while (spans.front().ms / 2 >= shortest_soak_ms) {
            const double ms = spans.front().ms / 2;
            const auto effect = gauge_.effect_in(soak.until(ms / 1000), lead.whole.metric);
            if (!effect || effect->verdict() != lead.whole.verdict() || !effect->is_precise(effect->size)) {
                break;
            }
            spans.insert(spans.begin(), {ms, effect->size / lead.whole.size});
        }
        return spans;
    }

    Gauge& gauge_;
    std::vector<CommitComparison> comparisons_;
    std::optional<Lead> time_;
    std::optional<Lead> memory_;
    std::optional<Lead> drift_;
    double soak_ms_ = 0;
};

}  // namespace

std::vector<Lead> find_leads(Gauge& gauge) {
    return LeadFinder(gauge).find();
}

}  // namespace backlash::analyzers
