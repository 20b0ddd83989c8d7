#include "cli/measuring.hpp"

#include <fmt/core.h>

#include "analyzers/analysis.hpp"
#include "analyzers/machine/environment.hpp"
#include "base/masking.hpp"
#include "base/text.hpp"
#include "cli/commands/commands.hpp"
#include "cli/options/sharding.hpp"
#include "cli/terminal.hpp"
#include "experiments/process/interruption.hpp"
#include "readers/input.hpp"
#include "records/samples/shards.hpp"

namespace backlash::cli {
namespace {

/// Begins the lines of this process, after those of the cases that an earlier one finished.
void open_shard(const Shard& shard, bool resumes, Recorder& recorder) {
    if (const auto& earlier = recorder.earlier_record(); earlier && resumes) {
        for (const Entry& entry : finished_work(readers::read_record(*earlier))) recorder.add(entry);
    }
    recorder.add(shard);
}

Recorder measure(const std::string& command, const Arguments& arguments,
                 const std::function<Experiment(experiments::Progress&)>& prepare) {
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
    } catch (const experiments::Interrupted&) {
        recorder.add(End{.interrupted = true, .seconds = watch.seconds()});
    } catch (const InputError&) {
        if (arguments.has("resume")) recorder.discard();
        throw;
    }
    return recorder;
}

}  // namespace

int measure_in_testbed(
    const std::string& command, const Arguments& arguments, const Output& output,
    const std::function<void(const experiments::Testbed&, Recorder&, experiments::Progress&)>& experiment) {
    return measure_and_report(command, arguments, output, [&](experiments::Progress& progress) -> Experiment {
        const experiments::TestbedSettings settings = read_testbed_settings(arguments);
        const auto testbed = std::make_shared<const experiments::Testbed>(
            settings, experiments::onednn_worker(settings.onednn, progress));
        for (const Finding& finding : analyzers::check_setting(testbed->context())) progress.warn(finding);
        return [testbed, &experiment](Recorder& recorder, experiments::Progress& shown) {
            recorder.add(testbed->context());
            experiment(*testbed, recorder, shown);
        };
    });
}

int measure_and_report(const std::string& command, const Arguments& arguments, const Output& output,
                       const std::function<Experiment(experiments::Progress&)>& prepare) {
    experiments::catch_interruptions();
    const int status = report_from(measure(command, arguments, prepare), output);
    experiments::throw_if_interrupted();
    return status;
}

std::string name_to_paste(const Recorder& recorder) {
    return line_to_paste({masked(recorder.path().string(), TextKind::path)});
}

int report_from(const Recorder& recorder, const Output& output) {
    const Report report = analyzers::analyse(recorder.record());
    const std::string file = name_to_paste(recorder);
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

}  // namespace backlash::cli
