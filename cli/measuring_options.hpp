#pragma once

#include "cli/arguments.hpp"
#include "experiments/lab.hpp"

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

}  // namespace backlash
