
#include "analyzers/analysis.hpp"
#include "analyzers/drift/logs/log_findings.hpp"
#include "cli/commands/commands.hpp"
#include "cli/measuring.hpp"
#include "cli/options/reading.hpp"
#include "experiments/run/run.hpp"
#include "readers/input.hpp"
#include "readers/onednn/logged_suite.hpp"

namespace backlash::cli {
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

readers::Reading read_timings(const std::string& file, const readers::ReadOptions& options) {
    try {
        readers::Reading reading = readers::read_input(file, options);
        if (!reading.lack) return reading;
        throw InputError("{} {}\n{}", reading.source.name, *reading.lack, expected_files);
    } catch (const BinaryFile& error) {
        throw InputError("{}\n{}", error.what(), expected_files);
    }
}

void emit_suite(const readers::Reading& reading, const std::filesystem::path& file, const Output& output) {
    if (file.empty()) return output.write(readers::suite_from(reading));
    check_writable(file);
    const std::string earlier = std::filesystem::is_regular_file(file) ? try_read(file).value_or("?") : "";
    if (!earlier.empty() && !earlier.starts_with(readers::emitted_suite_start)) {
        throw InputError("--emit-suite would replace {}, which it did not write; give another name",
                         file.string());
    }
    replace_file(file, readers::suite_from(reading));
}

std::vector<PlannedCase> cases_to_replay(const readers::Reading& reading, const ExplainPlan& plan) {
    if (reading.record) throw InputError(reading.source.name + " is a record; --replay needs the log itself");
    std::vector<PlannedCase> cases = analyzers::worst_cases(reading.cases, plan.gap);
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
    const experiments::TestbedSettings testbed_settings = read_testbed_settings(arguments);

    const readers::Reading reading = read_timings(files.input, read_reading_options(arguments));
    if (arguments.has("emit-suite")) emit_suite(reading, files.suite, output);
    if (arguments.has("emit-suite") && files.suite.empty()) return exit_status::fine;
    const auto replayed =
        arguments.has("replay") ? cases_to_replay(reading, plan) : std::vector<PlannedCase>{};
    if (reading.record) return output.deliver(analyzers::analyse(*reading.record));

    return measure_and_report(
        "explain", for_looking(arguments), output, [&](experiments::Progress& progress) -> Experiment {
            const auto testbed =
                replayed.empty()
                    ? nullptr
                    : std::make_shared<const experiments::Testbed>(
                          testbed_settings, experiments::onednn_worker(testbed_settings.onednn, progress));
            return [&, testbed](Recorder& recorder, experiments::Progress& shown) {
                recorder.add(plan);
                reading.add_to(recorder);
                if (!testbed) return;
                recorder.add(testbed->context());
                experiments::run_cases(*testbed, replayed, {.sampling = {.gap = plan.gap}}, recorder, shown);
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

}  // namespace backlash::cli
