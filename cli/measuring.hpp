#pragma once

// What the commands that measure have in common: measure, record, analyse, report.

#include <functional>

#include "cli/output.hpp"
#include "experiments/lab.hpp"
#include "records/record.hpp"

namespace backlash {

/// The command's own options, and then those of the lab, the record and the output.
std::vector<Option> with_measuring_options(std::vector<Option> own);

using Experiment = std::function<void(const Lab&, Recorder&, Progress&)>;

/// Reports what was measured even if the experiment is interrupted, and gives the exit status.
int measure_and_report(const std::string& command, const Arguments& arguments, const Output& output,
                       const Experiment& experiment);

}  // namespace backlash
