#include "experiments/watch/watch.hpp"

#include "cli/commands/commands.hpp"
#include "cli/interim.hpp"
#include "cli/measuring.hpp"
#include "cli/options/reading.hpp"
#include "cli/terminal.hpp"

namespace backlash::cli {
namespace {

experiments::WatchSettings read_watch_settings(const Arguments& arguments) {
    experiments::WatchSettings settings{.command = arguments.positional(),
                                        .longest_ms = arguments.duration_ms("duration"),
                                        .probes = !arguments.has("no-probe"),
                                        .flushes = arguments.has("flush-denormals"),
                                        .proves = arguments.has("prove"),
                                        .traces = arguments.has("onednn-trace"),
                                        .threads = read_testbed_settings(arguments).threads,
                                        .reading = read_reading_options(arguments)};
    settings.threshold = arguments.share("threshold").value_or(settings.threshold);
    if (arguments.has("pid") != settings.command.empty()) {
        throw InputError(
            "watch takes either a command, as in: backlash watch -- python train.py, or --pid N");
    }
    if (settings.flushes && !settings.probes) {
        throw InputError("it is the probe that flushes denormals; leave out --no-probe");
    }
    if (settings.proves && !settings.probes) {
        throw InputError("it is the probe that makes experiments; leave out --no-probe");
    }
    if (!arguments.has("pid")) {
        if (settings.longest_ms) {
            throw InputError("--duration is for --pid; a job that backlash starts is watched to its end");
        }
        return settings;
    }
    for (const char* flag : {"prove", "flush-denormals", "onednn-trace", "threads"}) {
        if (arguments.has(flag)) throw InputError("--{} needs a job that backlash starts, not --pid", flag);
    }
    settings.process = read_process_id(arguments);
    return settings;
}

int watch_job(const Arguments& arguments) {
    const Output output(arguments, Output::Stream::error);
    const experiments::WatchSettings settings = read_watch_settings(arguments);
    Recorder recorder(for_looking(arguments).text("record"), "watch");
    std::optional<experiments::Watch> watch;
    try {
        watch.emplace(settings);
    } catch (const std::exception&) {
        recorder.discard();
        throw;
    }

    // From here on, whatever becomes of backlash, the job runs to its end and its status is ours.
    int own_status = exit_status::not_measured;
    try {
        watch->record(recorder, InterimReports(output));
        own_status = report_from(recorder, output);
    } catch (const std::exception& error) {
        tell(std::string("backlash: ") + error.what());
    }
    const std::optional<int> status = watch->finish();
    const bool was_asked_to_fail = status == 0 && own_status == exit_status::found;
    return status && !was_asked_to_fail ? *status : own_status;
}

}  // namespace

Subcommand watch_command() {
    return {.name = "watch",
            .usage = "[--pid N | -- COMMAND...]",
            .summary = "Find the line that makes your own job slow down or leak, as it runs",
            .options = failing_on(
                "none",
                with_reading_options({
                    {"pid", "N", "watch a job that is running, until it ends or Ctrl-C"},
                    {"duration", "TIME", "with --pid, stop after this long"},
                    {"prove", "", "switch suspects on and off between the job's steps, to confirm one"},
                    {"flush-denormals", "", "run the job with denormals flushed on every thread"},
                    {"onednn-trace", "", "add the analysis of oneDNN's verbose lines, and hide them"},
                    {"no-probe", "", "load nothing into the job; its code, heap and denormals are not seen"},
                    {"threads", "N", "set OMP_NUM_THREADS for the job"},
                })),
            .examples = {"backlash watch -- python train.py",
                         "backlash watch --prove --output job.html -- python train.py",
                         "backlash watch --pid 4711 --duration 5m",
                         "backlash watch --flush-denormals --output flushed.md -- python train.py --epochs 3",
                         "backlash watch --onednn-trace -- python train.py"},
            .run = watch_job};
}

}  // namespace backlash::cli
