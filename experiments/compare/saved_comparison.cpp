#include <fmt/core.h>

#include <cmath>
#include <map>

#include "base/series.hpp"
#include "experiments/compare/comparison.hpp"
#include "readers/benchmarks/saved_results.hpp"

namespace backlash::experiments {
namespace {

readers::SavedResults results_in(const ResolvedSide& side, const readers::ReadOptions& options) {
    try {
        return readers::read_saved_results(side.program.command.arguments.front(), options);
    } catch (const InputError&) {
        // Only now, since a job's log may begin with its script.
        check_is_no_program(side);
        throw;
    }
}

struct SavedSide {
    SavedSide(const ResolvedSide& side, const readers::ReadOptions& options)
        : results(results_in(side, options)), info(side.info) {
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

/// The cases that the other side lacks, by their likeness; an empty id where several share one.
std::map<std::string, std::string> unmatched_in(const readers::SavedResults& own,
                                                const readers::SavedResults& other) {
    std::map<std::string, std::string> ids;
    for (const std::string& id : own.ids()) {
        const std::string& likeness = own.find(id)->likeness;
        if (likeness.empty() || other.find(id) != nullptr) continue;
        if (!ids.emplace(likeness, id).second) ids[likeness].clear();
    }
    return ids;
}

/// Where two versions of a tool spell their cases differently, gives the base's cases the ids of the new ones
/// that alone are like them.
void match_dialects(readers::SavedResults& base, const readers::SavedResults& changed) {
    if (base.dialect == changed.dialect) return;
    const std::map<std::string, std::string> theirs = unmatched_in(changed, base);
    std::map<std::string, std::string> new_ids;
    for (const auto& [likeness, id] : unmatched_in(base, changed)) {
        const auto found = theirs.find(likeness);
        if (!id.empty() && found != theirs.end() && !found->second.empty()) new_ids[id] = found->second;
    }
    if (new_ids.empty()) return;
    base.readings.push_back(
        fmt::format("the output of another version: {} taken for the new side's with the same name and "
                    "sizes, as '{}' for '{}'; "
                    "types and layouts were not checked",
                    new_ids.size() == 1 ? "1 case is" : fmt::format("{} cases are", new_ids.size()),
                    new_ids.begin()->first, new_ids.begin()->second));
    base.rename(new_ids);
}

/// Such a case was not removed, and nothing says that it is as fast as it was.
void fail_what_is_skipped(const readers::SavedResults& base, readers::SavedResults& changed) {
    for (const auto& [id, pass] : changed.skipped) {
        const auto has_it = [&, &id = id, &pass = pass](const readers::SavedResults& side) {
            const readers::SavedCase* found = side.find(id);
            return found != nullptr && (pass.empty() || found->side.turns.contains(pass));
        };
        if (has_it(base) && !has_it(changed)) changed[id].failure = "it was skipped; the base side runs it";
    }
}

/// One creation tells nothing: it may have met a cold disk cache. Repeated runs make a pass of it.
void add_creations(readers::SavedResults& base, readers::SavedResults& changed) {
    constexpr std::size_t fewest_runs = 3;
    for (const std::string& id : base.ids()) {
        if (changed.find(id) == nullptr) continue;
        for (const auto& [pass, before] : base[id].creation_ms) {
            const Series after = changed[id].creation_ms.value_or(pass, {});
            if (std::min(before.size(), after.size()) < fewest_runs) continue;
            const std::string name = std::string(pass::creation) + pass;
            for (const double ms : before) base.add_sample(id, name, ms, "");
            for (const double ms : after) changed.add_sample(id, name, ms, "");
        }
    }
}

/// A minimum can be lucky and a mean disturbed, so a single run is held to the one that moved less.
bool prefer_averages(const readers::SavedCase& base, const readers::SavedCase& changed, Pair& pair) {
    bool did = false;
    for (const auto& [pass, before] : base.average_ms) {
        const double* after = changed.average_ms.find(pass);
        if (after == nullptr || !base.side.turns.contains(pass) || !changed.side.turns.contains(pass)) {
            continue;
        }
        Series& old_ms = pair.base.side.turns[pass].ms;
        Series& new_ms = pair.new_.side.turns[pass].ms;
        if (old_ms.size() > 1 || new_ms.size() > 1 ||
            std::abs(std::log(*after / before)) >= std::abs(std::log(new_ms.front() / old_ms.front()))) {
            continue;
        }
        old_ms = {before};
        new_ms = {*after};
        did = true;
    }
    return did;
}

}  // namespace

Comparison prepare_saved_comparison(const ResolvedSide& base, const ResolvedSide& changed,
                                    const CompareSettings& settings) {
    SavedSide before(base, settings.reading);
    SavedSide after(changed, settings.reading);
    match_dialects(before.results, after.results);
    fail_what_is_skipped(before.results, after.results);
    add_creations(before.results, after.results);
    ComparePlan plan{.base = before.info, .new_ = after.info};
    plan.of_logs = before.results.is_of_one_run || after.results.is_of_one_run;
    choose_cases(plan, before.repertoire(after), after.repertoire(before), settings);

    std::vector<Entry> entries;
    bool has_averages = false;
    for (std::size_t index = 0; index < plan.cases.size(); ++index) {
        PlannedCase& planned = plan.cases[index];
        if (planned.skipped) continue;
        const readers::SavedCase& old_case = *before.results.find(planned.id);
        const readers::SavedCase& new_case = *after.results.find(planned.id);
        planned.repeats = std::max(planned.repeats, new_case.repeats);
        // Rounding can have lowered one side and raised the other by half a digit each.
        const double threshold = planned.threshold.value_or(plan.threshold);
        const double rounding = std::max(old_case.rounding, new_case.rounding);
        if (rounding > threshold / 2) planned.threshold = threshold + rounding;
        if (old_case.failure || new_case.failure) {
            entries.emplace_back(Omission{
                .index = index,
                .error = fmt::format("it failed on the {} side: {}", new_case.failure ? "new" : "base",
                                     new_case.failure ? *new_case.failure : *old_case.failure)});
        } else {
            Pair pair{index, {old_case.side, old_case.lone_ms}, {new_case.side, new_case.lone_ms}};
            pair.seconds = std::min(old_case.seconds, new_case.seconds);
            has_averages = prefer_averages(old_case, new_case, pair) || has_averages;
            entries.emplace_back(std::move(pair));
        }
    }
    for (SavedSide* side : {&before, &after}) {
        if (has_averages) {
            side->results.readings.emplace_back("mean times, where those moved less than the least times");
        }
        if (!side->results.readings.empty()) {
            entries.emplace_back(Source{.name = side->info.label, .readings = side->results.readings});
        }
    }
    return [plan, entries](Recorder& recorder, Progress& /*progress*/) {
        recorder.add(plan);
        for (const Entry& entry : entries) recorder.add(entry);
    };
}

}  // namespace backlash::experiments
