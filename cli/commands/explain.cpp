
#include "analyzers/analysis.hpp"
#include "analyzers/drift/logs/log_findings.hpp"
#include "analyzers/unjudged.hpp"
#include "base/masking.hpp"
#include "cli/commands/commands.hpp"
#include "cli/measuring.hpp"
#include "cli/options/reading.hpp"
#include "experiments/run/run.hpp"
#include "readers/input.hpp"
#include "readers/onednn/logged_suite.hpp"
#include "records/samples/masked_record.hpp"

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
        if (reading.record) {
            for (const LoggedCase* logged : reading.record->all<LoggedCase>()) {
                reading.cases.push_back(*logged);
            }
        }
        if (!reading.lack) return reading;
        throw InputError("{} {}\n{}", reading.source.name, *reading.lack, expected_files);
    } catch (const BinaryFile& error) {
        throw InputError("{}\n{}", error.what(), expected_files);
    }
}

void emit_suite(const readers::Reading& reading, const std::filesystem::path& file, const Output& output) {
    const std::string suite = masked(readers::suite_from(reading), TextKind::path);
    if (file.empty()) return output.write_suite(suite);
    check_suite_place("--emit-suite", file, suite);
    replace_file(file, suite);
}

std::vector<PlannedCase> cases_to_replay(const readers::Reading& reading, const ExplainPlan& plan) {
    std::vector<PlannedCase> cases = analyzers::worst_cases(reading.cases, plan.gap);
    if (cases.empty()) {
        throw InputError(reading.source.name + " has no problem that backlash can run; leave out --replay");
    }
    return cases;
}

void require_problems(const readers::Reading& reading) {
    if (!reading.record || !reading.cases.empty()) return;
    throw InputError(
        "{} is a record without oneDNN's problems; give one of explain on a verbose log, or of watch "
        "--onednn-trace",
        reading.source.name);
}

/// The flags, or else what a record was made with.
ExplainPlan read_explain_plan(const Arguments& arguments, const std::optional<Record>& record) {
    ExplainPlan plan;
    if (const auto* watched = record ? record->first<WatchPlan>() : nullptr) {
        plan.threshold = watched->threshold;
    }
    if (const auto* earlier = record ? record->first<ExplainPlan>() : nullptr) plan = *earlier;
    return {arguments.factor("gap").value_or(plan.gap),
            arguments.share("threshold").value_or(plan.threshold)};
}

/// What a record saw of the job, without a replay that it may have already.
void add_job_from(const Record& record, Recorder& recorder) {
    for (const Entry& entry : record.entries) {
        if (std::holds_alternative<Context>(entry) || std::holds_alternative<End>(entry)) break;
        if (const auto* ending = std::get_if<JobEnding>(&entry)) {
            JobEnding timed = *ending;
            if (const auto* end = record.first<End>(); end != nullptr && !timed.seconds) {
                timed.seconds = end->seconds;
            }
            recorder.add(timed);
        } else if (!std::holds_alternative<Header>(entry) && !std::holds_alternative<ExplainPlan>(entry)) {
            recorder.add(entry);
        }
    }
}

int explain_file(const Arguments& arguments) {
    const ExplainedFiles files = read_file_names(arguments);
    const Output output(arguments);
    output.protect(files.input);
    output.protect(files.suite);
    check_apart("--emit-suite", files.suite, arguments.text("record"));
    read_explain_plan(arguments, std::nullopt);  // a bad flag is refused before a long file is read
    const experiments::TestbedSettings testbed_settings = read_testbed_settings(arguments);

    const readers::Reading reading = read_timings(files.input, read_reading_options(arguments));
    const ExplainPlan plan = read_explain_plan(arguments, reading.record);
    if (arguments.has("emit-suite") || arguments.has("replay")) require_problems(reading);
    if (arguments.has("emit-suite")) emit_suite(reading, files.suite, output);
    if (arguments.has("emit-suite") && files.suite.empty()) return exit_status::fine;
    const auto replayed =
        arguments.has("replay") ? cases_to_replay(reading, plan) : std::vector<PlannedCase>{};
    if (reading.record && replayed.empty()) {
        Report report = analyzers::analyse(masked_record(*reading.record));
        analyzers::accept_doubts(report.unjudged);
        return output.deliver(report);
    }

    const std::string command = reading.record ? reading.record->first<Header>()->command : "explain";
    return measure_and_report(
        command, for_looking(arguments), output, [&](experiments::Progress& progress) -> Experiment {
            const auto testbed =
                replayed.empty()
                    ? nullptr
                    : std::make_shared<const experiments::Testbed>(
                          testbed_settings, experiments::onednn_worker(testbed_settings.onednn, progress));
            return [&, testbed](Recorder& recorder, experiments::Progress& shown) {
                recorder.add(plan);
                reading.record ? add_job_from(*reading.record, recorder) : reading.add_to(recorder);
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
                     "backlash explain watched.jsonl --replay",
                     "backlash explain times.csv --column update_ms",
                     R"(backlash explain job.log --pattern 'block (\d+) done in ([\d.]+) ms')"},
        .run = explain_file};
}

}  // namespace backlash::cli
