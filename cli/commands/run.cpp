#include "experiments/run/run.hpp"

#include "base/text.hpp"
#include "cases/training/model_case.hpp"
#include "cli/commands/commands.hpp"
#include "cli/measuring.hpp"
#include "cli/options/pasting.hpp"
#include "cli/options/project.hpp"
#include "cli/options/sharding.hpp"
#include "probes/machine/system.hpp"
#include "probes/process/installation.hpp"

namespace backlash::cli {
namespace {

/// A case that was typed and cannot fit is a mistake. In a suite, the worker skips it and the others run.
void refuse_oversized(const std::vector<PlannedCase>& cases, const std::vector<std::string>& typed) {
    for (const PlannedCase& planned : cases) {
        if (!is_one_of(planned.id, typed)) continue;
        if (const auto obstacle = memory_obstacle(planned.layer().tensor_bytes, probes::available_memory())) {
            throw InputError(planned.id + ": " + *obstacle);
        }
    }
}

int run_and_report(const Arguments& arguments) {
    const Output output(arguments);
    const Project project(arguments);
    readers::CaseSelection selection = project.cases(0);
    // The project's models are for comparisons.
    if (arguments.positional().empty()) std::erase_if(selection.cases, is_model);
    if (selection.cases.empty() && selection.suites.empty() && has_cases_on_standard_input()) {
        selection.cases = {cases_on_standard_input()};
    }
    for (const std::string& suite : selection.suites) output.protect(suite);
    const std::vector<PlannedCase> cases = readers::select_cases(selection, probes::installation::suites());
    if (arguments.has("list")) {
        output.format().name == "json" ? output.write(reports::render_case_list(cases))
                                       : output.write_suite(readers::to_suite(cases));
        return exit_status::fine;
    }
    experiments::RunSettings settings{.remedies = !arguments.has("no-remedies")};
    settings.sampling.gap = arguments.factor("gap").value_or(settings.sampling.gap);
    settings.sampling.budget_ms = arguments.duration_ms("budget").value_or(settings.sampling.budget_ms);
    settings.sweep = arguments.choice<experiments::Sweep>("sweep");
    if (wants_slurm(arguments)) {
        read_testbed_settings(project.arguments);
        return measure_on_slurm({"run", arguments.positional(), cases.size(),
                                 readers::to_suite(cases) + experiments::stamp_of(arguments.text("onednn"))},
                                arguments, output);
    }
    refuse_oversized(cases, selection.cases);
    return measure_in_testbed(
        "run", project.arguments, output,
        [&](const experiments::Testbed& testbed, Recorder& recorder, experiments::Progress& progress) {
            experiments::run_cases(testbed, cases, settings, recorder, progress);
        });
}

}  // namespace

Subcommand run_command() {
    return {
        .name = "run",
        .usage = "[CASE...]",
        .summary = "Time forward and backward passes, flag the gaps, and find what closes them",
        .options = with_sharding_options(with_measuring_options(with_case_options({
            {"list", "", "print the cases and measure nothing"},
            gap_option(),
            {"no-remedies", "", "run no experiment on a gap, to test a cause or find a remedy"},
            {"sweep", "threads|mb", "show how each pass scales with threads or batch size"},
            {"budget", "TIME", "the longest that one case is timed for (default: 30s)"},
            onednn_option(),
        }))),
        .examples = {"backlash run conv:g96mb8ic96ih56oc96kh7ph3",
                     "backlash run rnn:l1t25mb16sic512,alg=lstm,direction=bi --sweep threads",
                     "backlash run binary:64x1x256:1x128x256,alg=add matmul:128x256:256x512,dt=bf16",
                     "backlash run 'benchdnn --matmul --dt=u8:s8:f32 --attr-post-ops=relu 128x256:256x512'",
                     "backlash run --suite resnet50 --filter res5 --output res5.md",
                     "backlash run --suite deepbench-conv --list",
                     "backlash run --suite deepbench-conv --executor slurm --sbatch=--partition=cpu"},
        .run = run_and_report};
}

}  // namespace backlash::cli
