#pragma once

// What the commands that measure have in common: measure, record, analyse, report.

#include <functional>

#include "cli/options/measuring.hpp"
#include "cli/output.hpp"
#include "records/samples/recorder.hpp"

namespace backlash::cli {

using Experiment = std::function<void(Recorder&, experiments::Progress&)>;

/// `prepare` checks the input and gives the experiment, so bad input leaves no record. What was measured is
/// reported even if the experiment is interrupted. Gives the exit status.
int measure_and_report(const std::string& command, const Arguments& arguments, const Output& output,
                       const std::function<Experiment(experiments::Progress&)>& prepare);

/// Its file, as a word of a command that we suggest.
std::string name_to_paste(const Recorder& recorder);

/// Analyses and delivers what has been recorded, and gives the exit status.
int report_from(const Recorder& recorder, const Output& output);

/// The same as `measure_and_report` for an experiment on the one library that the arguments name.
int measure_in_testbed(
    const std::string& command, const Arguments& arguments, const Output& output,
    const std::function<void(const experiments::Testbed&, Recorder&, experiments::Progress&)>& experiment);

}  // namespace backlash::cli
