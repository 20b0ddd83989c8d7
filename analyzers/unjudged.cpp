#include "analyzers/unjudged.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"

namespace backlash::analyzers {
namespace {

using Reason = Unjudged::Reason;

bool is_one_shard(const Report& report) {
    return report.shards && report.shards->only;
}

bool has_measured(const Report& report) {
    // A shard may have got no case, or only ones to skip.
    if (is_one_shard(report)) return true;
    if (const auto* shown = report.as<HistoryResult>()) return !shown->history.series.empty();
    if (const auto* log = report.as<LogResult>(); log != nullptr && log->input && log->cases.empty()) {
        return true;
    }
    return report.as<SoakResult>() != nullptr || report.as<DoctorResult>() != nullptr ||
           report.as<WatchResult>() != nullptr || report.as<ProfileResult>() != nullptr ||
           report.as<TuningResult>() != nullptr ||
           std::ranges::any_of(cases_in(report),
                               [](const CaseReport& entry) { return !entry.passes.empty(); });
}

bool is_probably_far_slower(const PassChange& change) {
    // Equal sides that stay unresolved on a noisy machine are still within a few percent.
    constexpr double far_beyond = 1.05;
    constexpr double errors_in_a_margin = 3;
    const double error = change.low ? std::log(change.ratio / *change.low) / errors_in_a_margin : 0;
    return change.ratio > (1 + change.threshold) * far_beyond &&
           std::log(change.ratio) - error > std::log1p(change.threshold);
}

/// A few passes that are unresolved near the threshold are let through, or a gate would flake. In one shard,
/// even all of them may be only a few.
void add_unsettled(const std::vector<PassChange>& changes, bool is_a_part, std::vector<Unjudged>& all) {
    constexpr std::size_t a_few = 3;
    std::size_t unresolved = 0;
    for (const PassChange& change : changes) {
        if (change.verdict != Verdict::unresolved) continue;
        ++unresolved;
        if (!is_probably_far_slower(change)) continue;
        all.push_back({.reason = Reason::probably_slower,
                       .case_ = change.pacing ? std::nullopt : std::optional(change.case_),
                       .pass = change.pass,
                       .ratio = change.ratio});
    }
    const bool are_all = unresolved > 0 && unresolved == changes.size() && !is_a_part;
    if (are_all || (unresolved > a_few && 2 * unresolved > changes.size())) {
        const bool is_lone = changes.size() == 1 || changes.front().pacing;
        all.push_back({.reason = Reason::mostly_unresolved,
                       .pass = is_lone ? std::optional(changes.front().pass) : std::nullopt});
    }
}

void add_unsure_soak(const SoakResult& soak, const Report& report, std::vector<Unjudged>& all) {
    // A series alone is unpaired, and a shared machine's own spells come near this.
    constexpr double far_beyond = 1.5;
    const SeriesReport& step = soak.series.front();
    if (soak.training.error) all.push_back({.reason = Reason::failed, .error = soak.training.error});
    if (step.shape == SeriesShape::too_short) {
        all.push_back({Reason::too_short});
    } else if (!report.unresolved.empty() && step.verdict == SeriesVerdict::unsure &&
               step.ratio > far_beyond) {
        all.push_back({.reason = Reason::probably_slower, .pass = timed::step, .ratio = step.ratio});
    }
}

void add_unsettled(const CompareResult& compared, bool is_a_part, std::vector<Unjudged>& all) {
    // Far more than an allocator's swings, over the later half of the run.
    constexpr double much_memory = 16 << 20;
    std::vector<PassChange> rows = compared.changes;
    for (const PassChange& drift : compared.drifts) {
        const auto entry = std::ranges::find(compared.cases, drift.case_, &CaseReport::id);
        if (drift.low) rows.push_back(drift);
        if (!drift.low && !entry->error) all.push_back({.reason = Reason::too_short, .case_ = drift.case_});
    }
    add_unsettled(rows, is_a_part, all);
    for (const MemoryChange& memory : compared.memory_changes) {
        const double gained =
            (memory.new_.bytes_per_step - 2 * memory.base.bytes_per_step) * memory.steps / 2;
        if (memory.verdict == MemoryVerdict::unresolved && gained > much_memory) {
            all.push_back({.reason = Reason::probably_leaks, .case_ = memory.case_});
        }
    }
}

void add_unsure_bisection(const BisectResult& result, std::vector<Unjudged>& all) {
    if (result.bisect.answer == BisectAnswer::unresolved) add_unsettled(result.ends, false, all);
    for (const BisectSearch* search : result.searches()) {
        const BisectReport& bisect = search->bisect;
        if (bisect.answer == BisectAnswer::unconfirmed ||
            (bisect.answer == BisectAnswer::spread && !bisect.share)) {
            all.push_back({.reason = Reason::unconfirmed,
                           .case_ = bisect.case_,
                           .pass = bisect.pass,
                           .ratio = bisect.metric != Metric::memory ? search->whole : std::nullopt});
        }
    }
}

bool is_cut_short(const BisectSearch* search) {
    return search->bisect.answer == BisectAnswer::cut_short;
}

}  // namespace

std::vector<Unjudged> unjudged_in(const Report& report) {
    std::vector<Unjudged> all;
    for (const CaseReport& entry : cases_in(report)) {
        if (entry.error) all.push_back({.reason = Reason::failed, .case_ = entry.id, .error = entry.error});
    }
    if (const auto* profiled = report.as<ProfileResult>(); profiled != nullptr && profiled->profile.error) {
        all.push_back({.reason = Reason::failed, .error = profiled->profile.error});
    }
    if (const auto* tuned = report.as<TuningResult>(); tuned != nullptr && tuned->tuning.error) {
        all.push_back({.reason = Reason::failed, .error = tuned->tuning.error});
    }
    if (!has_measured(report) && all.empty()) all.push_back({Reason::nothing_measured});
    if (report.shards && !report.shards->missing.empty()) all.push_back({Reason::missing_shard});
    if (const auto* compared = report.as<CompareResult>()) {
        add_unsettled(*compared, is_one_shard(report), all);
    }
    if (const auto* soak = report.as<SoakResult>()) add_unsure_soak(*soak, report, all);
    const auto* bisected = report.as<BisectResult>();
    if (bisected != nullptr) add_unsure_bisection(*bisected, all);
    if (!report.complete ||
        (bisected != nullptr && std::ranges::any_of(bisected->searches(), is_cut_short))) {
        all.push_back({Reason::cut_short});
    }
    if (is_one_of(report.command, {"explain", "watch", "profile", "tune"})) accept_doubts(all);
    return all;
}

void accept_doubts(std::vector<Unjudged>& unjudged) {
    std::erase_if(unjudged, [](const Unjudged& one) { return !one.is_failure(); });
}

}  // namespace backlash::analyzers
