#include <fmt/core.h>

#include "experiments/compare/comparison.hpp"
#include "readers/benchmarks/saved_results.hpp"

namespace backlash::experiments {
namespace {

struct SavedSide {
    explicit SavedSide(const ResolvedSide& side)
        : results(readers::read_saved_results(side.program.command.arguments.front())), info(side.info) {
        if (!info.environment.empty()) {
            throw InputError("--base-env and --new-env cannot change saved results; leave them out");
        }
        if (results.ids().empty()) throw InputError(info.label + " holds no timing");
        info.worker = results.worker;
    }

    /// A case that failed is credited with the other side's passes, so that it is reported as failed and not
    /// as missing.
    PassesByCase repertoire(const SavedSide& other) const {
        PassesByCase cases;
        for (const std::string& id : results.ids()) {
            const readers::SavedCase* theirs = other.results.find(id);
            const readers::SavedCase& ours = *results.find(id);
            cases[id] = (ours.failure && theirs != nullptr ? *theirs : ours).side.turns.names();
        }
        return cases;
    }

    readers::SavedResults results;
    SideInfo info;
};

}  // namespace

Comparison prepare_saved_comparison(const ResolvedSide& base, const ResolvedSide& changed,
                                    const CompareSettings& settings) {
    const SavedSide before(base);
    const SavedSide after(changed);
    ComparePlan plan{.base = before.info, .new_ = after.info};
    plan.of_logs = before.results.is_of_one_run || after.results.is_of_one_run;
    choose_cases(plan, before.repertoire(after), after.repertoire(before), settings);

    std::vector<Entry> entries;
    for (std::size_t index = 0; index < plan.cases.size(); ++index) {
        PlannedCase& planned = plan.cases[index];
        if (planned.skipped) continue;
        const readers::SavedCase& old_case = *before.results.find(planned.id);
        const readers::SavedCase& new_case = *after.results.find(planned.id);
        planned.repeats = std::max(planned.repeats, new_case.repeats);
        if (old_case.failure || new_case.failure) {
            entries.emplace_back(Omission{
                .index = index,
                .error = fmt::format("it failed on the {} side: {}", new_case.failure ? "new" : "base",
                                     new_case.failure ? *new_case.failure : *old_case.failure)});
        } else {
            entries.emplace_back(Pair{.index = index, .base = {old_case.side}, .new_ = {new_case.side}});
        }
    }
    return [plan, entries](Recorder& recorder, Progress& /*progress*/) {
        recorder.add(plan);
        for (const Entry& entry : entries) recorder.add(entry);
    };
}

}  // namespace backlash::experiments
