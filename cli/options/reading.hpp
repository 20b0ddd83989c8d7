#pragma once

// The options with which `explain` and `watch` read a job's progress.

#include "cli/options/arguments.hpp"
#include "readers/options.hpp"

namespace backlash::cli {

/// The command's own options, and then those that say how a file is laid out.
std::vector<Option> with_layout_options(std::vector<Option> own);

/// The same, and then the threshold, the record and the output.
std::vector<Option> with_reading_options(std::vector<Option> own);

readers::ReadOptions read_reading_options(const Arguments& arguments);

/// Looking at a log or a job must also work in a folder that cannot be written to, and then keeps no record.
Arguments for_looking(Arguments arguments);

}  // namespace backlash::cli
