#include "experiments/slurm/sharded_backfill.hpp"

#include <fmt/core.h>

#include "base/figures.hpp"
#include "experiments/process/interruption.hpp"

namespace backlash::experiments {
namespace {

std::size_t commits_measured(const std::filesystem::path& database, const std::vector<Commit>& commits) {
    std::set<std::size_t> measured;
    for (const HistorySeries& series :
         store::HistoryStore(database, store::Opening::or_new).series(commits)) {
        measured.insert(series.commits.begin(), series.commits.end());
    }
    return measured.size();
}

}  // namespace

bool backfill_on_slurm(const SlurmRun& slurm_run, const std::vector<Commit>& commits,
                       store::HistoryStore& store, Progress& progress) {
    store.add_commits(commits);
    for (std::size_t shard = 1; shard <= slurm_run.shards(); ++shard) {
        // So that it knows what was measured before. One that exists may be in use.
        if (const auto file = slurm_run.file_of(shard, "db"); !std::filesystem::exists(file)) {
            store::HistoryStore(file, store::Opening::or_new).absorb(store.file(), commits);
        }
    }
    const auto flags = [&](std::size_t shard) {
        return std::vector{"--db=" + slurm_run.file_of(shard, "db").string()};
    };
    const auto finished = [&](std::size_t shard) {
        return commits_measured(slurm_run.file_of(shard, "db"), commits);
    };
    const auto collect = [&] {
        for (std::size_t shard = 1; shard <= slurm_run.shards(); ++shard) {
            store.absorb(slurm_run.file_of(shard, "db"), commits);
        }
    };

    bool is_whole = false;
    try {
        is_whole = slurm_run.carry_out({flags, finished}, progress);
    } catch (const Interrupted&) {
        collect();
        throw;
    }
    collect();
    const std::size_t skipped =
        commits.size() - 1 - commits_measured(store.file(), {commits.begin() + 1, commits.end()});
    if (skipped > 0) {
        progress.note(fmt::format("There is no result for {}; the logs in {} say why",
                                  counted(skipped, "commit"), slurm_run.folder().string()));
    }
    if (is_whole) slurm_run.clean_up(skipped > 0 ? SlurmRun::Logs::stay : SlurmRun::Logs::go);
    return is_whole;
}

}  // namespace backlash::experiments
