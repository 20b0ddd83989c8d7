#include <fmt/core.h>

#include "analyzers/gaps/causes/causes.hpp"
#include "base/figures.hpp"
#include "base/text.hpp"
#include "stats/intervals.hpp"

namespace backlash::analyzers {

// Every pass is timed with and without its reorders, which is the experiment.
std::optional<Cause> judge_reorders(const Evidence& evidence) {
    const Gap& gap = evidence.gap;
    const Turns* reorders = evidence.measurement.own.turns.find(timed::reorders_of(gap.pass));
    if (reorders == nullptr) return Cause{Suspect::reorders, Status::ruled_out, "the pass needs none"};

    const double ms = stats::median(reorders->ms);
    if (gap.against != Baseline::reorders) {
        return Cause{Suspect::reorders, Status::ruled_out,
                     fmt::format("the gap is there without them; they take another {}", duration(ms))};
    }
    const bool is_most = stats::median_interval(reorders->ms).value_or(stats::Interval{}).low >=
                         decisive_share * gap.lost_ms();
    return Cause{
        Suspect::reorders, is_most ? Status::confirmed : Status::suspected,
        fmt::format("reordering {} takes {}, and the pass without that {}", listed(evidence.plan().reorders),
                    duration(ms), duration(stats::median(evidence.measurement.own.turns.at(gap.pass).ms)))};
}

}  // namespace backlash::analyzers
