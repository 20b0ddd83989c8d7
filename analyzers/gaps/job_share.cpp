#include "analyzers/gaps/job_share.hpp"

#include <algorithm>
#include <tuple>

namespace backlash::analyzers {

JobLength length_of(const TraceReport& trace) {
    const double in_onednn = trace.execution_ms + trace.creation_ms;
    // Primitives that ran at once add up to more than the wall time.
    if (trace.log.wall_ms >= in_onednn) return {*trace.log.wall_ms, JobTime::wall};
    return {in_onednn, JobTime::onednn};
}

JobGain gain_for_job(const Remedy& remedy, double layer_ms, const JobLength& job) {
    const double share = std::min(layer_ms / job.ms, 1.0);
    const auto of_job = [&](double speedup) { return 1 / (1 - share + share / speedup); };
    return {of_job(remedy.speedup), of_job(remedy.low), of_job(remedy.high), share, job.kind};
}

void rank_for_job(std::vector<Finding>& findings, const JobLength& job) {
    if (!(job.ms > 0)) return;
    for (Finding& finding : findings) {
        if (!finding.lost_ms) continue;
        finding.lost_share = std::min(*finding.lost_ms / job.ms, 1.0);
        finding.share_of = job.kind;
    }
    std::ranges::stable_sort(findings, std::greater(), [](const Finding& finding) {
        const bool has_gain = finding.remedy && finding.remedy->job;
        return std::tuple(finding.kind == FindingKind::drift, finding.kind == FindingKind::memory,
                          has_gain ? 1 - 1 / finding.remedy->job->speedup : finding.lost_share);
    });
}

}  // namespace backlash::analyzers
