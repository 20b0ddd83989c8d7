#include <fmt/core.h>

#include "base/errors.hpp"
#include "base/figures.hpp"
#include "base/text.hpp"
#include "cli/commands/commands.hpp"
#include "cli/commands/history_place.hpp"
#include "cli/options/sharding.hpp"
#include "cli/terminal.hpp"
#include "experiments/history/backfill.hpp"
#include "experiments/process/interruption.hpp"

namespace backlash::cli {
namespace {

std::size_t commits_measured(const std::filesystem::path& database, const std::vector<Commit>& commits) {
    std::set<std::size_t> measured;
    for (const HistorySeries& series :
         store::HistoryStore(database, store::Opening::or_new).series(commits)) {
        measured.insert(series.commits.begin(), series.commits.end());
    }
    return measured.size();
}

/// Each shard has a database of its own, since SQLite's locks cannot be trusted across nodes. Gives whether
/// all of them succeeded.
bool backfill_on_slurm(const std::vector<Commit>& commits, const Project& project, store::HistoryStore& store,
                       experiments::Progress& progress) {
    const Arguments& arguments = project.arguments;
    SharedCommand command{"history backfill", arguments.positional(), commits.size() - 1,
                          experiments::fingerprint_of(project.recipe(1), project.compare_settings(1))};
    command.positional.front() = commits.front().id + ".." + commits.back().id;
    const experiments::SlurmRun slurm_run = open_slurm_run(command, arguments, progress);
    store.add_commits(commits);
    for (std::size_t shard = 1; shard <= slurm_run.shards(); ++shard) {
        // So that it knows what was measured before. One that exists may be in use.
        if (const auto file = slurm_run.file_of(shard, "db"); !std::filesystem::exists(file)) {
            store::HistoryStore(file, store::Opening::or_new).absorb(store.file(), commits);
        }
    }
    const experiments::SlurmRun::Work work{
        .arguments =
            [&](std::size_t shard) {
                return arguments_of_shard(command, arguments, {shard, slurm_run.shards()},
                                          {"--db=" + slurm_run.file_of(shard, "db").string()});
            },
        .finished =
            [&](std::size_t shard) { return commits_measured(slurm_run.file_of(shard, "db"), commits); }};
    const auto collect = [&] {
        for (std::size_t shard = 1; shard <= slurm_run.shards(); ++shard) {
            store.absorb(slurm_run.file_of(shard, "db"), commits);
        }
    };

    bool is_whole = false;
    try {
        is_whole = slurm_run.carry_out(work, progress);
    } catch (const experiments::Interrupted&) {
        collect();
        throw;
    }
    collect();
    const std::size_t skipped =
        commits.size() - 1 - commits_measured(store.file(), {commits.begin() + 1, commits.end()});
    if (skipped > 0) {
        progress.note(fmt::format("There is no result for {}; the logs in {} say why",
                                  counted(skipped, "commit"),
                                  slurm_run.file_of(1, "log").parent_path().string()));
    }
    if (is_whole)
        slurm_run.dissolve(skipped > 0 ? experiments::SlurmRun::Logs::stay : experiments::SlurmRun::Logs::go);
    return is_whole;
}

int backfill_history(const Arguments& arguments) {
    if (arguments.positional().empty()) {
        throw InputError("history backfill takes a range, such as v1.0..main");
    }
    const Output output(arguments);
    Project project(arguments);
    const bool is_on_slurm = wants_slurm(arguments);
    std::optional<Shard> shard = read_shard(arguments);
    if (shard) shard->settings = experiments::fingerprint_of(project.recipe(1), project.compare_settings(1));
    const std::vector<Commit> commits =
        experiments::commits_to_backfill(arguments.positional().front(), arguments.text("repo"));
    project.arguments.fall_back_on("branch", commits.back().id);
    const HistoryPlace place(project);
    output.protect(place.file());
    store::HistoryStore store(place.file(), store::Opening::or_new);
    experiments::catch_interruptions();
    bool is_whole = true;
    try {
        ProgressLine progress;
        if (is_on_slurm) {
            is_whole = backfill_on_slurm(commits, project, store, progress);
        } else {
            experiments::backfill(commits, shard.value_or(Shard{}), project.recipe(1),
                                  project.compare_settings(1), store, progress);
        }
    } catch (const experiments::Interrupted&) {
        tell("What was measured is stored; the same command goes on from here.");
        throw;
    }
    const int status = output.deliver(place.report_on(store, shard));
    return is_whole ? status : exit_status::not_measured;
}

}  // namespace

Subcommand history_backfill_command() {
    return {.name = "history backfill",
            .usage = "RANGE [CASE...]",
            .summary = "Build and measure a range of commits, coarse to fine",
            .options = with_sharding_options(failing_on("none", with_comparing_options({database_option()}))),
            .examples = {"backlash history backfill v1.0..main --build 'make worker' --artifact worker",
                         "backlash history backfill v1.0..main --executor slurm --shards 16"},
            .run = backfill_history};
}

}  // namespace backlash::cli
