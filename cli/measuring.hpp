#pragma once

// What the commands that measure have in common: measure, record, analyse, report.

#include <functional>

#include "cli/output.hpp"
#include "experiments/lab.hpp"
#include "records/record.hpp"

namespace backlash {

/// The command's own options, and then those of threads, the record and the output.
std::vector<Option> with_measuring_options(std::vector<Option> own);
Option gap_option();
Option onednn_option();
Option record_option();

inline constexpr const char* no_record = "/dev/null";
/// --suite, --filter and --driver, and then the command's own options.
std::vector<Option> with_case_options(const std::vector<Option>& own);

/// The cases are the positional arguments after the first `skipped` ones.
CaseSelection read_case_selection(const Arguments& arguments, std::ptrdiff_t skipped = 0);

LabSettings read_lab_settings(const Arguments& arguments);

using Experiment = std::function<void(Recorder&, Progress&)>;

/// `prepare` checks the input and gives the experiment, so bad input leaves no record. What was measured is
/// reported even if the experiment is interrupted. Gives the exit status.
int measure_and_report(const std::string& command, const Arguments& arguments, const Output& output,
                       const std::function<Experiment(Progress&)>& prepare);

/// Analyses and delivers what has been recorded, and gives the exit status.
int report_from(const Recorder& recorder, const Output& output);

/// The same as `measure_and_report` for an experiment on the one library that the arguments name.
int measure_in_lab(const std::string& command, const Arguments& arguments, const Output& output,
                   const std::function<void(const Lab&, Recorder&, Progress&)>& experiment);

}  // namespace backlash
