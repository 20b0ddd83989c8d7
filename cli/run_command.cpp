#include "cli/commands.hpp"
#include "cli/measuring.hpp"
#include "cli/project.hpp"
#include "cli/sharding.hpp"
#include "experiments/run.hpp"
#include "probes/installation.hpp"
#include "probes/system.hpp"

namespace backlash {
namespace {

/// A case that was typed and cannot fit is a mistake. In a suite, the worker skips it and the others run.
void refuse_oversized(const std::vector<std::string>& typed) {
    for (const std::string& id : typed) {
        if (const auto obstacle = memory_obstacle(parse_case(id).tensor_bytes, available_memory())) {
            throw InputError(id + ": " + *obstacle);
        }
    }
}

int run_and_report(const Arguments& arguments) {
    const Output output(arguments);
    const Project project(arguments);
    const CaseSelection selection = project.cases(0);
    for (const std::string& suite : selection.suites) output.protect(suite);
    const std::vector<PlannedCase> cases = select_cases(selection, installation::suites());
    if (arguments.has("list")) {
        output.write(output.format().name == "json" ? render_case_list(cases) : to_suite(cases));
        return exit_status::fine;
    }
    RunSettings settings{.remedies = !arguments.has("no-remedies")};
    settings.sampling.gap = arguments.factor("gap").value_or(settings.sampling.gap);
    settings.sampling.budget_ms = arguments.duration_ms("budget").value_or(settings.sampling.budget_ms);
    settings.sweep = from_name<Sweep>(arguments.choice("sweep", names_of<Sweep>()).value_or(""));
    if (wants_slurm(arguments)) {
        read_lab_settings(project.arguments);
        return measure_on_slurm({"run", arguments.positional(), cases.size(),
                                 to_suite(cases) + stamp_of(arguments.text("onednn"))},
                                arguments, output);
    }
    refuse_oversized(selection.cases);
    return measure_in_lab("run", project.arguments, output,
                          [&](const Lab& lab, Recorder& recorder, Progress& progress) {
                              run_cases(lab, cases, settings, recorder, progress);
                          });
}

}  // namespace

Subcommand run_command() {
    return {.name = "run",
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
                         "backlash run --suite resnet50 --filter res5 --output res5.md",
                         "backlash run --suite deepbench-conv --list",
                         "backlash run --suite deepbench-conv --executor slurm --sbatch=--partition=cpu"},
            .run = run_and_report};
}

}  // namespace backlash
