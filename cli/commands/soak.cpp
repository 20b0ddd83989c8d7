#include "experiments/soak/soak.hpp"

#include "base/text.hpp"
#include "cases/training/models.hpp"
#include "cli/commands/commands.hpp"
#include "cli/measuring.hpp"
#include "cli/options/training.hpp"
#include "cli/terminal.hpp"
#include "probes/machine/system.hpp"
#include "probes/process/installation.hpp"

namespace backlash::cli {
namespace {

Job read_soaked_model(const Arguments& arguments) {
    Job job = read_model_job(arguments, arguments.has("model") ? arguments.text("model") : "lenet");
    job.data = read_data_source(arguments);
    if (job.batch == 1 && arguments.text("inject") == "churn") {
        throw InputError("a batch of 1 cannot vary; give a larger --batch");
    }
    check_model_jobs({job}, job.data);
    return job;
}

Job read_case_job(const Arguments& arguments) {
    constexpr const char* remedy = "leave out either it or the cases";
    for (const char* flag : {"model", "epochs"}) {
        if (arguments.has(flag)) throw InputError("--{} is for a model; {}", flag, remedy);
    }
    refuse_training_options(arguments, remedy);
    if (is_one_of(arguments.text("inject"), {"denormals", "churn"})) {
        throw InputError("--inject {} needs a model; leave out the cases", arguments.text("inject"));
    }
    Job job{.cases = readers::select_cases(read_case_selection(arguments), probes::installation::suites())};
    double bytes = 0;
    for (const PlannedCase& planned : job.cases) {
        if (planned.skipped) {
            throw InputError("{} cannot be run: {}; leave it out with --filter", planned.id,
                             *planned.skipped);
        }
        bytes += planned.layer().tensor_bytes;
    }
    if (const auto obstacle = memory_obstacle(bytes, probes::available_memory())) {
        throw InputError("all cases at once: " + *obstacle);
    }
    return job;
}

experiments::SoakLength read_length(const Arguments& arguments) {
    experiments::SoakLength length{arguments.count("steps"), arguments.amount("epochs"),
                                   arguments.duration_ms("duration")};
    const std::array given{length.steps.has_value(), length.epochs.has_value(), length.ms.has_value()};
    if (std::ranges::count(given, true) > 1) {
        throw InputError("give only one of --steps, --epochs and --duration");
    }
    if (!length.steps && !length.epochs && !length.ms) length.ms = 60'000;
    return length;
}

int soak_and_report(const Arguments& arguments) {
    const Output output(arguments);
    for (const std::string& suite : arguments.all("suite")) output.protect(suite);
    experiments::SoakSettings settings{.length = read_length(arguments),
                                       .experiments = !arguments.has("no-experiments")};
    settings.threshold = arguments.share("threshold").value_or(settings.threshold);
    settings.fault = arguments.choice<Fault>("inject");
    const bool has_cases =
        !arguments.positional().empty() || arguments.has("suite") || arguments.has("filter");
    settings.job = has_cases ? read_case_job(arguments) : read_soaked_model(arguments);
    return measure_in_testbed(
        "soak", arguments, output,
        [&](const experiments::Testbed& testbed, Recorder& recorder, experiments::Progress& progress) {
            if (settings.fault == Fault::affinity && testbed.context().threads == 1) {
                progress.note("warning: one thread loses nothing on one CPU, so this fault will do no harm");
            }
            progress.note("To follow it from elsewhere: backlash report " + name_to_paste(recorder));
            experiments::run_soak(testbed, settings, recorder, progress);
        });
}

}  // namespace

Subcommand soak_command() {
    return {
        .name = "soak",
        .usage = "[CASE...]",
        .summary = "Train for a long time, find any drift, and test its causes",
        .options = with_measuring_options(with_case_options(with_training_options({
            {"model", "NAME", either(models().names()) + " (default: lenet)"},
            {"steps", "N", "how long to train, in steps"},
            {"epochs", "N", "or in epochs"},
            {"duration", "TIME", "or in time (default: 1m)"},
            {"threshold", "PERCENT", "the least slowdown that matters (default: 5%)"},
            {"inject", "FAULT", "plant a real fault a third of the way in:\n" + either(names_of<Fault>())},
            {"no-experiments", "", "judge by the signals alone"},
            onednn_option(),
        }))),
        .examples = {"backlash soak --model mlp --optimizer adam --duration 10m",
                     "backlash soak --model lenet --batch 10 --epochs 1",
                     "backlash soak --inject affinity --duration 30s",
                     "backlash soak --suite mobilenet --duration 2h --output soak.md"},
        .run = soak_and_report};
}

}  // namespace backlash::cli
