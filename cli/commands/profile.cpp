#include "experiments/profile/profile.hpp"

#include "base/masking.hpp"
#include "cli/commands/commands.hpp"
#include "cli/measuring.hpp"
#include "cli/options/jobs.hpp"
#include "cli/terminal.hpp"
#include "readers/onednn/logged_suite.hpp"

namespace backlash::cli {
namespace {

experiments::ProfileSettings read_profile_settings(const Arguments& arguments) {
    experiments::ProfileSettings settings{
        .command = arguments.positional(),
        .process = read_process_id(arguments),
        .length = {arguments.duration_ms("duration"), arguments.count("steps")}};
    settings.gap = arguments.factor("gap").value_or(settings.gap);
    if (settings.process.has_value() != settings.command.empty()) {
        throw InputError(
            "profile takes either a command, as in: backlash profile -- python train.py, or --pid N");
    }
    if (settings.length.ms && settings.length.steps) throw InputError("give either --duration or --steps");
    for (const char* flag : {"network", "in-place", "emit-suite"}) {
        if (settings.process && arguments.has(flag)) {
            throw InputError("--{} needs a job that backlash starts, not --pid", flag);
        }
    }
    settings.isolation = settings.process ? Isolation::attached : read_isolation(arguments);
    return settings;
}

void emit_model(const Record& record, const std::filesystem::path& file) {
    const std::string suite =
        masked(readers::suite_from(readers::primitives_of_model(record)), TextKind::path);
    check_suite_place("--emit-suite", file, suite);
    replace_file(file, suite);
}

int profile_job(const Arguments& arguments) {
    const Output output(arguments);
    const experiments::ProfileSettings settings = read_profile_settings(arguments);
    const std::filesystem::path suite = arguments.text("emit-suite");
    if (!suite.empty()) {
        output.protect(suite);
        check_apart("--emit-suite", suite, arguments.text("record"));
        check_suite_place("--emit-suite", suite, "");
    }
    Recorder recorder(arguments.text("record"), "profile");
    ProgressLine progress;
    std::optional<experiments::Profile> profile;
    try {
        profile.emplace(settings, progress);
    } catch (const std::exception&) {
        recorder.discard();
        throw;
    }
    // Whatever becomes of the report, a job that was left running stays the user's to end.
    int status = exit_status::not_measured;
    try {
        profile->record(recorder);
        recorder.add(End{.seconds = profile->seconds()});
        const int reported = report_from(recorder, output);
        if (!suite.empty()) emit_model(recorder.record(), suite);
        status = reported;
    } catch (const std::exception& error) {
        tell(std::string("backlash: ") + error.what());
    }
    profile->wait_for_user();
    return status;
}

}  // namespace

Subcommand profile_command() {
    std::vector<Option> options{
        {"duration", "TIME",
         "measure for this long after the warm-up\n(default: until the figures are steady, 30s at most)"},
        {"steps", "N", "or for this many steps"},
        {"pid", "N", "sample a job that is running, which needs perf events"},
        {"emit-suite", "FILE", "write the model's oneDNN layers as a suite"},
        gap_option(),
        record_option()};
    std::ranges::copy(isolation_options(), std::back_inserter(options));
    std::ranges::copy(output_options(), std::back_inserter(options));
    return {.name = "profile",
            .usage = "[--pid N | -- COMMAND...]",
            .summary = "Show where your own job's step goes, down to the layer and the line",
            .options = failing_on("none", options),
            .examples = {"backlash profile -- python train.py",
                         "backlash profile --steps 50 --output step.html -- python train.py",
                         "backlash profile --emit-suite model.suite -- torchrun --nproc-per-node 2 train.py",
                         "backlash profile --pid 4711 --duration 10s --format folded"},
            .run = profile_job};
}

}  // namespace backlash::cli
