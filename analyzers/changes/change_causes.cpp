#include "analyzers/changes/change_causes.hpp"

#include <algorithm>
#include <cmath>

#include "analyzers/blame.hpp"
#include "analyzers/changes/code/function_costs.hpp"
#include "analyzers/changes/differences.hpp"
#include "analyzers/profile/breakdown.hpp"
#include "stats/confidence_sequence.hpp"

namespace backlash::analyzers {
namespace {

std::string cause_levelled_by(Leveller what) {
    constexpr std::array causes{"implementation", "threading", "allocator"};
    return causes.at(static_cast<std::size_t>(what));
}

Ratio ratio_in(const ChangeTrial& trial) {
    const Series logs = stats::logarithms(trial.ratios);
    return from_logarithms(stats::median(logs), stats::confidence_sequence(logs, alpha_for_a_table));
}

/// By the ends of both intervals that speak against the verdict.
Status status_after(const ChangeTrial& trial, const PassChange& change) {
    const Ratio left = trial.ratios.empty() ? Ratio{} : ratio_in(trial);
    if (!left.low) return Status::suspected;
    if (*left.high - 1 <= (1 - decisive_share) * (change.low.value() - 1)) return Status::confirmed;
    return *left.low - 1 > (1 - negligible_share) * (change.high.value() - 1) ? Status::ruled_out
                                                                              : Status::suspected;
}

void add_breakdowns(const PassChange& change, const Pairs& pairs, Finding& finding) {
    std::vector<const TeamProfile*> before;
    std::vector<const TeamProfile*> after;
    for (const PairedProfile* profile : profiles_of(change.pass, pairs)) {
        if (!profile->base_team || !profile->new_team) continue;
        before.push_back(&*profile->base_team);
        after.push_back(&*profile->new_team);
    }
    const auto of_base = breakdown_of(before, pairs.front()->base.probes.find(change.pass));
    const auto of_new = breakdown_of(after, pairs.front()->new_.probes.find(change.pass));
    if (of_base && of_new) std::tie(finding.base_time, finding.time) = std::tie(of_base, of_new);
}

/// A part is suspected if its share has surely grown, and it has gained most of the lost time.
void add_grown_parts(const PassChange& change, Finding& finding) {
    constexpr double deviations = 3;
    using Part = seen::PartOfPass::Which;
    for (const auto& [part, cause, share] :
         {std::tuple(Part::packing, "reorders", &Breakdown::packing),
          std::tuple(Part::barriers, "threading", &Breakdown::barriers),
          std::tuple(Part::page_faults, "allocator", &Breakdown::system)}) {
        const double before = *finding.base_time.*share;
        const double after = *finding.time.*share;
        const double both = (before + after) / 2;
        const double variance = both * (1 - both) *
                                (1.0 / static_cast<double>(finding.base_time->samples) +
                                 1.0 / static_cast<double>(finding.time->samples));
        const seen::PartOfPass grown{part, before * change.base_ms, after * change.base_ms * change.ratio};
        // A stripped library's packing has no name, and passes for other C++ code.
        const double unnamed_ms =
            (finding.base_time->library - finding.time->library * change.ratio) * change.base_ms;
        const double gained_ms =
            grown.after_ms - grown.before_ms - (part == Part::packing ? std::max(unnamed_ms, 0.0) : 0);
        if (after - before <= deviations * std::sqrt(variance) ||
            gained_ms < decisive_share * change.lost_ms()) {
            continue;
        }
        auto known = std::ranges::find(finding.causes, cause, &Cause::cause);
        if (known == finding.causes.end()) known = finding.causes.insert(known, {cause, Status::suspected});
        known->evidence.emplace_back(grown);
    }
}

}  // namespace

std::vector<Leveller> levellers_for(const PassChange& change, const Pairs& pairs) {
    Finding finding = change_finding(change, pairs, 1);
    explain_change(change, pairs, {}, finding);
    std::vector<Leveller> levellers;
    for (const Leveller what : {Leveller::implementation, Leveller::one_thread, Leveller::kept_heap}) {
        if (std::ranges::count(finding.causes, cause_levelled_by(what), &Cause::cause) > 0) {
            levellers.push_back(what);
        }
    }
    return levellers;
}

bool is_decided(const ChangeTrial& trial, const PassChange& change) {
    return status_after(trial, change) != Status::suspected;
}

void explain_change(const PassChange& change, const Pairs& pairs,
                    const std::vector<const ChangeTrial*>& trials, Finding& finding) {
    add_breakdowns(change, pairs, finding);
    if (finding.time) add_grown_parts(change, finding);
    for (const ChangeTrial* trial : trials) {
        const auto cause = std::ranges::find(finding.causes, cause_levelled_by(trial->what), &Cause::cause);
        if (trial->pass != change.pass || cause == finding.causes.end() || !change.low) continue;
        cause->status = status_after(*trial, change);
        if (trial->ratios.empty()) continue;
        const Ratio left = ratio_in(*trial);
        cause->taken_back = std::clamp(1 - (left.ratio - 1) / (change.ratio - 1), 0.0, 1.0);
        cause->evidence.emplace_back(seen::Levelled{trial->what, left});
    }
    put_likeliest_first(finding.causes);
}

}  // namespace backlash::analyzers
