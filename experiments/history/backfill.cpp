#include "experiments/history/backfill.hpp"

#include <fmt/core.h>

#include <deque>

#include "analyzers/history/result.hpp"
#include "base/errors.hpp"
#include "base/figures.hpp"
#include "base/stopwatch.hpp"
#include "base/text.hpp"
#include "experiments/builds/repository.hpp"
#include "experiments/process/interruption.hpp"

namespace backlash::experiments {
namespace {

/// A comparison would count its own cases over the commits.
class WithoutCount : public Progress {
public:
    explicit WithoutCount(Progress& shown) : shown_(shown) {}
    void note(const std::string& text) override { shown_.note(text); }
    void activity(const std::string& text) override { shown_.activity(text); }

private:
    Progress& shown_;
};

Result measure_commit(const ResolvedSide& base, const Commit& commit, const BuildRecipe& recipe,
                      CompareSettings settings, Progress& progress, std::vector<Unjudged>& unjudged) {
    settings.seeks_a_verdict = settings.seeks_places = false;
    WithoutCount inner(progress);
    Recorder recorder("/dev/null", "compare");
    prepare_comparison(base, side_of_revision(commit.id, recipe, inner), settings, inner)(recorder, inner);
    const Record record = recorder.record();
    Result result{analyzers::machine_in(record).text(), "", analyzers::timings_in(record)};
    for (const Omission* omission : record.all<Omission>()) {
        if (omission->error) {
            progress.note(
                fmt::format("warning: a case failed at {}: {}", short_id(commit.id), *omission->error));
            unjudged.push_back({.reason = Unjudged::Reason::commit_failed,
                                .case_ = record.first<ComparePlan>()->cases.at(omission->index).id,
                                .commit = commit.id,
                                .error = omission->error});
        }
    }
    if (result.timings.empty()) throw MeasurementError("no case could be measured");
    return result;
}

/// Drops the commits before it.
ResolvedSide first_that_builds(std::vector<Commit>& commits, const BuildRecipe& recipe, Progress& progress) {
    // More failures in a row are the fault of the command.
    constexpr int most_tries = 5;
    for (int tries = 1;; ++tries) {
        try {
            return side_of_revision(commits.front().id, recipe, progress);
        } catch (const BuildFailure&) {
            if (tries == most_tries || commits.size() <= 2) throw;
            progress.note(fmt::format("Skipping {}, which does not build", short_id(commits.front().id)));
            commits.erase(commits.begin());
        }
    }
}

/// The places of all but the first of so many commits: the last, the middle, the quarters and so on.
std::vector<std::size_t> coarse_to_fine(std::size_t count) {
    std::vector<std::size_t> order{count - 1};
    for (std::deque<std::pair<std::size_t, std::size_t>> gaps{{0, count - 1}}; !gaps.empty();
         gaps.pop_front()) {
        const auto [from, to] = gaps.front();
        if (to - from < 2) continue;
        order.push_back((from + to) / 2);
        gaps.insert(gaps.end(), {{from, order.back()}, {order.back(), to}});
    }
    return order;
}

}  // namespace

std::vector<Commit> commits_to_backfill(const std::string& range, const std::string& repository) {
    const Repository source(repository);
    const auto id_of = [&](const std::string& end) { return source.resolve(end.empty() ? "HEAD" : end).id; };
    const std::size_t dots = range.find("..");
    std::vector<Commit> commits =
        dots == std::string::npos ? source.range({}, id_of(range), Repository::Follow::first_parent)
                                  : source.range(id_of(range.substr(0, dots)), id_of(range.substr(dots + 2)),
                                                 Repository::Follow::first_parent);
    if (dots != std::string::npos && !commits.empty() && !commits.front().parents.empty()) {
        commits.insert(commits.begin(), source.resolve(commits.front().parents.front()));
    }
    if (commits.size() < 2) {
        throw InputError("'{}' has no two commits; give a range such as v1.0..main", range);
    }
    return commits;
}

std::vector<Unjudged> backfill(std::vector<Commit> commits, const Shard& shard, const BuildRecipe& recipe,
                               const CompareSettings& settings, store::HistoryStore& store,
                               Progress& progress) {
    const std::vector<Commit> range = commits;
    const ResolvedSide base = first_that_builds(commits, recipe, progress);
    const std::size_t dropped = range.size() - commits.size();
    const std::string digest =
        fingerprint_of(recipe, settings, commits.front().id + fingerprint_of_build(base));
    store.add_commits(range);
    if (!settings.changed_settings.empty()) {
        progress.warn({.summary = {seen::ChangedSettings{settings.changed_settings}}});
    }
    std::vector<std::size_t> order = coarse_to_fine(commits.size());
    std::erase_if(order, [&](std::size_t place) { return !shard.holds(dropped + place - 1); });
    const std::size_t own = order.size();
    const std::size_t done =
        std::erase_if(order, [&](std::size_t place) { return store.has(commits[place].id, digest); });
    if (done > 0) progress.note(fmt::format("{} of {} were measured before", done, counted(own, "commit")));

    std::vector<Unjudged> unjudged;
    std::size_t failures = 0;
    const Stopwatch watch;
    for (std::size_t i = 0; i < order.size(); ++i) {
        throw_if_interrupted();
        const Commit& commit = commits[order[i]];
        progress.advance(
            done + i, own,
            watch.seconds() / std::max(static_cast<double>(i), 1.0) * static_cast<double>(order.size() - i));
        const std::size_t unjudged_before = unjudged.size();
        Result result;
        try {
            result = measure_commit(base, commit, recipe, settings, progress, unjudged);
        } catch (const std::runtime_error& error) {
            if (++failures == commits.size() - 1) throw;
            progress.note(
                fmt::format("Skipping {}: {}", short_id(commit.id), split(error.what(), '\n').front()));
            if (dynamic_cast<const BuildFailure*>(&error) == nullptr && unjudged.size() == unjudged_before) {
                unjudged.push_back(
                    {.reason = Unjudged::Reason::commit_failed, .commit = commit.id, .error = error.what()});
            }
            continue;
        }
        // So that the same command tries it again, and does not pass for having met it before.
        result.digest = unjudged.size() == unjudged_before ? digest : digest + "-partial";
        store.add(commit, commits.front(), result);
    }
    // A shard's commits may also all have been dropped from the start of the range.
    const bool had_commits = shard.number < range.size();
    if (had_commits && failures == own) unjudged.push_back({Unjudged::Reason::nothing_measured});
    return unjudged;
}

}  // namespace backlash::experiments
