#include "analyzers/history/standings.hpp"

#include <algorithm>
#include <cmath>

namespace backlash::analyzers {
namespace {

void mark_fixes(std::vector<HistoryChange>& changes, double least) {
    // A slowdown is undone when half of the threshold is left of it, or this share of itself.
    constexpr double share_left = 0.25;
    const auto size = [&](std::size_t i) { return std::log(changes[i].ratio); };
    const auto is_undone = [&](std::size_t slowdown, double left) {
        return left < std::max(least / 2, share_left * size(slowdown));
    };
    const auto close = [&](std::size_t slowdown, std::size_t fix) {
        changes[slowdown].status = Standing::fixed;
        changes[slowdown].fixed_by = changes[fix].commit;
        changes[fix].status = Standing::fix;
    };
    for (std::size_t fix = 0; fix < changes.size(); ++fix) {
        // One that takes the time back to where it was fixes all since.
        double since = size(fix);
        for (std::size_t earlier = fix; size(fix) < 0 && earlier-- > 0;) {
            since += size(earlier);
            if (changes[earlier].status == Standing::open && is_undone(earlier, since)) close(earlier, fix);
        }
        // Else it may undo an older one, beneath others that stay.
        for (std::size_t earlier = fix; changes[fix].status == Standing::improvement && earlier-- > 0;) {
            if (changes[earlier].status == Standing::open &&
                is_undone(earlier, std::abs(size(earlier) + size(fix)))) {
                close(earlier, fix);
            }
        }
    }
}

/// `first` and `last` are places of commits.
const Acceptance* acceptance_of(const LevelChange& shift, std::size_t first, std::size_t last,
                                const std::string& case_id, const HistoryPlan& plan, double least) {
    for (const Acceptance& acceptance : plan.acceptances) {
        if (acceptance.is_of_creep != shift.is_creep ||
            (!acceptance.case_.empty() && acceptance.case_ != case_id)) {
            continue;
        }
        const auto place = static_cast<std::size_t>(
            std::ranges::find(plan.commits, acceptance.commit, &Commit::id) - plan.commits.begin());
        if (place < first || place == plan.commits.size()) continue;
        // Creep is open again when it has gone on by the threshold.
        const double since = shift.size * static_cast<double>(last - std::min(place, last)) /
                             static_cast<double>(last + 1 - first);
        if (shift.is_creep ? since < least : place <= last) return &acceptance;
    }
    return nullptr;
}

}  // namespace

std::vector<HistoryChange> changes_from(std::vector<LevelChange> found, const CommitLevels& series,
                                        const std::string& case_id, const HistoryPlan& plan, double least) {
    std::ranges::stable_sort(found, {}, &LevelChange::at);
    std::vector<HistoryChange> changes;
    for (const LevelChange& shift : found) {
        const std::size_t last = series.commits[shift.last];
        const std::size_t first = std::min(series.commits[shift.first - 1] + 1, last);
        const Ratio ratio =
            shift.margin ? stats::ratio_from_log(shift.size, *shift.margin) : Ratio{std::exp(shift.size)};
        HistoryChange change{.shape = shift.is_creep ? ChangeShape::creep : ChangeShape::step,
                             .status = shift.size > 0 ? Standing::open : Standing::improvement,
                             .commit = plan.commits[series.commits[shift.at]].id,
                             .first = plan.commits[first].id,
                             .last = plan.commits[last].id,
                             .commits = last + 1 - first,
                             .ratio = ratio.ratio,
                             .low = ratio.low,
                             .high = ratio.high};
        if (const Acceptance* acceptance = acceptance_of(shift, first, last, case_id, plan, least);
            acceptance != nullptr && shift.size > 0) {
            change.status = Standing::accepted;
            if (!acceptance->note.empty()) change.note = acceptance->note;
        }
        changes.push_back(std::move(change));
    }
    mark_fixes(changes, least);
    return changes;
}

}  // namespace backlash::analyzers
