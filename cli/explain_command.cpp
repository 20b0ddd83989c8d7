#include <fmt/core.h>

#include "analyzers/analysis.hpp"
#include "analyzers/logs/log_findings.hpp"
#include "cli/commands.hpp"
#include "cli/measuring.hpp"
#include "cli/reading_options.hpp"
#include "experiments/run.hpp"
#include "readers/input.hpp"
#include "readers/logged_suite.hpp"

namespace backlash {
namespace {

constexpr const char* expected_files =
    "explain reads a oneDNN verbose log; a training log in which lines give a time or a rate (else use "
    "--pattern); a CSV or TSV table of times; benchdnn's output; Google Benchmark JSON; or a backlash record";

struct ExplainedFiles {
    std::string input;
    std::string suite;  // empty for the usual output
};

ExplainedFiles read_file_names(const Arguments& arguments) {
    // In `--emit-suite job.log`, the flag has taken the log for its value.
    if (arguments.positional().empty() && !arguments.text("emit-suite").empty()) {
        return {arguments.text("emit-suite"), ""};
    }
    if (arguments.positional().size() != 1) {
        throw InputError("explain takes one file, or - for standard input");
    }
    return {arguments.positional().front(),
            arguments.text("emit-suite") == "-" ? "" : arguments.text("emit-suite")};
}

Reading read_timings(const std::string& file, const ReadOptions& options) {
    try {
        Reading reading = read_input(file, options);
        if (!reading.lack) return reading;
        throw InputError(fmt::format("{} {}\n{}", reading.source.name, *reading.lack, expected_files));
    } catch (const BinaryFile& error) {
        throw InputError(fmt::format("{}\n{}", error.what(), expected_files));
    }
}

void emit_suite(const Reading& reading, const std::filesystem::path& file, const Output& output) {
    if (file.empty()) return output.write(suite_from(reading));
    check_writable(file);
    const std::string earlier = std::filesystem::is_regular_file(file) ? try_read(file).value_or("?") : "";
    if (!earlier.empty() && !earlier.starts_with(emitted_suite_start)) {
        throw InputError(fmt::format(
            "--emit-suite would replace {}, which it did not write; give another name", file.string()));
    }
    replace_file(file, suite_from(reading));
}

std::vector<PlannedCase> cases_to_replay(const Reading& reading, const ExplainPlan& plan) {
    if (reading.record) throw InputError(reading.source.name + " is a record; --replay needs the log itself");
    Record logged;
    logged.entries.assign(reading.cases.begin(), reading.cases.end());
    Report report;
    judge_logged_cases(logged, plan.gap, report);
    std::vector<PlannedCase> cases = worst_cases(report);
    if (cases.empty()) {
        throw InputError(reading.source.name + " has no problem that backlash can run; leave out --replay");
    }
    return cases;
}

int explain_file(const Arguments& arguments) {
    const ExplainedFiles files = read_file_names(arguments);
    const Output output(arguments);
    output.protect(files.input);
    ExplainPlan plan;
    plan.gap = arguments.factor("gap").value_or(plan.gap);
    plan.threshold = arguments.share("threshold").value_or(plan.threshold);
    const LabSettings lab_settings = read_lab_settings(arguments);

    const Reading reading = read_timings(files.input, read_reading_options(arguments));
    if (arguments.has("emit-suite")) emit_suite(reading, files.suite, output);
    if (arguments.has("emit-suite") && files.suite.empty()) return exit_status::fine;
    const auto replayed =
        arguments.has("replay") ? cases_to_replay(reading, plan) : std::vector<PlannedCase>{};
    if (reading.record) return output.deliver(analyse(*reading.record));

    return measure_and_report(
        "explain", for_looking(arguments), output, [&](Progress& progress) -> Experiment {
            const auto lab =
                replayed.empty()
                    ? nullptr
                    : std::make_shared<const Lab>(lab_settings, onednn_worker(lab_settings.onednn, progress));
            return [&, lab](Recorder& recorder, Progress& shown) {
                recorder.add(plan);
                reading.add_to(recorder);
                if (!lab) return;
                recorder.add(lab->context());
                run_cases(*lab, replayed, {.sampling = {.gap = plan.gap}}, recorder, shown);
            };
        });
}

}  // namespace

Subcommand explain_command() {
    return {
        .name = "explain",
        .usage = "FILE|-",
        .summary = "Find gaps and drift in a verbose log, a training log or a table of times",
        .options = with_reading_options({
            {"replay", "", "run the worst problems here, test their causes and find remedies"},
            {"emit-suite", "[FILE]", "write the problems as a suite; without a file, in place of the report"},
            gap_option(),
            onednn_option(),
            {"threads", "N", "for --replay"},
        }),
        .examples = {"backlash explain train.log",
                     "ONEDNN_VERBOSE=2 python train.py | backlash explain - --replay",
                     "backlash explain verbose.log.gz --emit-suite job.suite",
                     "backlash explain times.csv --column update_ms",
                     R"(backlash explain job.log --pattern 'block (\d+) done in ([\d.]+) ms')"},
        .run = explain_file};
}

}  // namespace backlash
