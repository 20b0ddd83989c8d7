#include "analyzers/gaps/causes/causes.hpp"
#include "stats/intervals.hpp"

namespace backlash::analyzers {

// Every pass is timed with and without its reorders, which is the experiment.
std::optional<Cause> judge_reorders(const GapInquiry& inquiry) {
    const Gap& gap = inquiry.gap;
    const Turns* reorders = inquiry.measurement.own.turns.find(timed::reorders_of(gap.pass));
    if (reorders == nullptr) return judged(Status::ruled_out, {seen::GapRemark::no_reorders});

    const double ms = stats::median(reorders->ms);
    if (gap.against != Baseline::reorders) return judged(Status::ruled_out, {seen::ReorderTime{ms}});
    const bool is_most = stats::median_interval(reorders->ms).value_or(stats::Interval{}).low >=
                         decisive_share * gap.lost_ms();
    const double pass_ms = stats::median(inquiry.measurement.own.turns.at(gap.pass).ms);
    return judged(is_most ? Status::confirmed : Status::suspected,
                  {seen::ReorderTime{ms, inquiry.plan().reorders, pass_ms}});
}

}  // namespace backlash::analyzers
