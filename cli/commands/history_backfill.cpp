#include "base/errors.hpp"
#include "cli/commands/commands.hpp"
#include "cli/commands/history_place.hpp"
#include "cli/options/jobs.hpp"
#include "cli/options/sharding.hpp"
#include "cli/terminal.hpp"
#include "experiments/history/backfill.hpp"
#include "experiments/process/interruption.hpp"
#include "experiments/slurm/sharded_backfill.hpp"

namespace backlash::cli {
namespace {

bool submit_backfill(const std::vector<Commit>& commits, const Project& project, store::HistoryStore& store,
                     experiments::Progress& progress) {
    const Arguments& arguments = project.arguments;
    experiments::ShardedCommand command{
        "history backfill", arguments.positional(), commits.size() - 1,
        experiments::fingerprint_of(project.recipe(1), project.compare_settings(1))};
    command.positional.front() = commits.front().id + ".." + commits.back().id;
    return experiments::backfill_on_slurm(open_slurm_run(command, arguments, progress), commits, store,
                                          progress);
}

int backfill_history(const Arguments& typed) {
    const Arguments arguments = typed.with_command_apart();
    if (arguments.positional().empty()) {
        throw InputError("history backfill takes a range, such as v1.0..main");
    }
    const Output output(arguments);
    const std::vector<Commit> commits =
        experiments::commits_to_backfill(arguments.positional().front(), arguments.text("repo"));
    Project project(arguments, commits.front().id, commits.back().id, 1);
    check_job_options(arguments, project.job(1).has_value());
    const bool is_on_slurm = wants_slurm(arguments);
    std::optional<Shard> shard = read_shard(arguments);
    if (shard) shard->settings = experiments::fingerprint_of(project.recipe(1), project.compare_settings(1));
    project.arguments.fall_back_on("branch", commits.back().id);
    const HistoryPlace place(project);
    output.protect(place.file());
    store::HistoryStore store(place.file(), store::Opening::or_new);
    experiments::catch_interruptions();
    std::vector<Unjudged> unjudged;
    try {
        ProgressLine progress;
        if (is_on_slurm) {
            if (!submit_backfill(commits, project, store, progress)) {
                unjudged.push_back({.reason = Unjudged::Reason::failed, .error = "a shard failed"});
            }
        } else {
            unjudged = experiments::backfill(commits, shard.value_or(Shard{}), project.recipe(1),
                                             project.compare_settings(1), store, progress);
        }
    } catch (const experiments::Interrupted&) {
        tell("What was measured is stored; the same command goes on from here.");
        throw;
    }
    Report report = place.report_on(store, shard);
    report.unjudged.insert(report.unjudged.end(), unjudged.begin(), unjudged.end());
    return output.deliver(report);
}

}  // namespace

Subcommand history_backfill_command() {
    return {.name = "history backfill",
            .usage = "RANGE [CASE... | -- COMMAND...]",
            .summary = "Build and measure a range of commits, coarse to fine",
            .options = with_sharding_options(failing_on("none", with_comparing_options({database_option()}))),
            .examples = {"backlash history backfill v1.0..main --build 'make worker' --artifact worker",
                         "backlash history backfill v1.0..main --model mlp --duration 1m",
                         "backlash history backfill v1.0..main --executor slurm --shards 16"},
            .run = backfill_history};
}

}  // namespace backlash::cli
