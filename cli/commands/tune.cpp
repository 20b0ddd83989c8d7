#include "experiments/tune/tune.hpp"

#include "cli/commands/commands.hpp"
#include "cli/measuring.hpp"
#include "cli/options/jobs.hpp"

namespace backlash::cli {
namespace {

int tune_job(const Arguments& arguments) {
    const Output output(arguments);
    if (arguments.positional().empty()) {
        throw InputError("tune takes a command, as in: backlash tune -- python train.py");
    }
    experiments::TuneSettings settings{.recipe = job_recipe(arguments, arguments.positional()),
                                       .timeout_ms = arguments.duration_ms("timeout"),
                                       .may_change_arithmetic = arguments.has("change-arithmetic")};
    settings.plan.budget_ms = arguments.duration_ms("budget").value_or(settings.plan.budget_ms);
    settings.plan.threshold = arguments.share("threshold").value_or(settings.plan.threshold);
    return measure_and_report("tune", arguments, output, [&](experiments::Progress&) -> Experiment {
        return [&](Recorder& recorder, experiments::Progress& progress) {
            try {
                experiments::tune(settings, recorder, progress);
            } catch (const InputError&) {
                recorder.discard();
                throw;
            }
        };
    });
}

}  // namespace

Subcommand tune_command() {
    std::vector<Option> options{
        {"budget", "TIME", "for all of it (default: 10m)"},
        {"threshold", "PERCENT", "the least speed-up that matters (default: 2%)"},
        {"change-arithmetic", "", "also try what changes the results, such as bf16"},
        {"timeout", "TIME", "the longest wait for a step, or for the end of a job without steps"},
        record_option()};
    std::ranges::copy(isolation_options(), std::back_inserter(options));
    std::ranges::copy(output_options(), std::back_inserter(options));
    return {
        .name = "tune",
        .usage = "-- COMMAND...",
        .summary = "Find what makes your own job faster, prove it, and print what to paste",
        .options = failing_on("none", options),
        .examples = {"backlash tune -- python train.py",
                     "backlash tune --budget 30m --change-arithmetic --output tuned.html -- python train.py"},
        .run = tune_job};
}

}  // namespace backlash::cli
