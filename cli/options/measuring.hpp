#pragma once

#include "cli/options/arguments.hpp"
#include "experiments/sides/testbed.hpp"
#include "readers/suites/suite.hpp"

namespace backlash::cli {

/// The command's own options, and then those of threads, the record and the output.
std::vector<Option> with_measuring_options(std::vector<Option> own);
Option gap_option();
Option onednn_option();
Option record_option();

inline constexpr const char* no_record = "/dev/null";

/// --suite, --filter and --driver, and then the command's own options.
std::vector<Option> with_case_options(const std::vector<Option>& own);

/// The cases are the positional arguments after the first `skipped` ones.
readers::CaseSelection read_case_selection(const Arguments& arguments, std::ptrdiff_t skipped = 0);

std::optional<pid_t> read_process_id(const Arguments& arguments);

experiments::TestbedSettings read_testbed_settings(const Arguments& arguments);

}  // namespace backlash::cli
