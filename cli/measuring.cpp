#include "cli/measuring.hpp"

#include <fmt/core.h>

#include "analyzers/analysis.hpp"
#include "analyzers/environment.hpp"
#include "cli/commands.hpp"
#include "cli/sharding.hpp"
#include "cli/terminal.hpp"
#include "experiments/interruption.hpp"
#include "records/shards.hpp"
#include "records/text.hpp"

namespace backlash {
namespace {

/// Begins the lines of this process, after those of the cases that an earlier one finished.
void open_shard(const Shard& shard, bool resumes, Recorder& recorder) {
    if (const auto& earlier = recorder.earlier_record(); earlier && resumes) {
        for (const Entry& entry : finished_work(read_record(*earlier))) recorder.add(entry);
    }
    recorder.add(shard);
}

Recorder measure(const std::string& command, const Arguments& arguments,
                 const std::function<Experiment(Progress&)>& prepare) {
    const std::optional<Shard> shard = read_shard(arguments);
    ProgressLine progress;
    const Experiment experiment = prepare(progress);
    const Stopwatch watch;
    Recorder recorder(arguments.text("record"), command);
    if (const auto& earlier = recorder.earlier_record()) {
        progress.note("The earlier record is now " + earlier->string());
    }

    try {
        if (shard) open_shard(*shard, arguments.has("resume"), recorder);
        experiment(recorder, progress);
        recorder.add(End{.seconds = watch.seconds()});
    } catch (const Interrupted&) {
        recorder.add(End{.interrupted = true, .seconds = watch.seconds()});
    } catch (const InputError&) {
        if (arguments.has("resume")) recorder.discard();
        throw;
    }
    return recorder;
}

}  // namespace

int measure_in_lab(const std::string& command, const Arguments& arguments, const Output& output,
                   const std::function<void(const Lab&, Recorder&, Progress&)>& experiment) {
    return measure_and_report(command, arguments, output, [&](Progress& progress) -> Experiment {
        const LabSettings settings = read_lab_settings(arguments);
        const auto lab = std::make_shared<const Lab>(settings, onednn_worker(settings.onednn, progress));
        // Now as well as in the report, so that nobody waits an hour for figures that are of no use.
        for (const Finding& finding : check_setting(lab->context())) {
            progress.note("warning: " + finding.summary);
        }
        return [lab, &experiment](Recorder& recorder, Progress& shown) {
            recorder.add(lab->context());
            experiment(*lab, recorder, shown);
        };
    });
}

int measure_and_report(const std::string& command, const Arguments& arguments, const Output& output,
                       const std::function<Experiment(Progress&)>& prepare) {
    output.protect(arguments.text("record"));
    catch_interruptions();
    const int status = report_from(measure(command, arguments, prepare), output);
    throw_if_interrupted();
    return status;
}

int report_from(const Recorder& recorder, const Output& output) {
    const Report report = analyse(recorder.record());
    const std::string file = shell_word(recorder.path().string());
    const std::string again =
        report.shards && report.shards->only
            ? fmt::format("To merge the shards: backlash report {} and the others' records", file)
            : "To see this report again: backlash report " + file;

    int status = exit_status::fine;
    try {
        status = output.deliver(report);
    } catch (const MeasurementError& error) {
        throw MeasurementError(recorder.failure() ? error.what()
                                                  : fmt::format("{}\n{}", error.what(), again));
    }
    recorder.throw_if_incomplete();
    if (recorder.path() != no_record) tell(again);
    return status;
}

}  // namespace backlash
