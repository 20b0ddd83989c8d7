#pragma once

#include "cli/options/arguments.hpp"

namespace backlash::cli {

/// Makes one argument of a benchdnn command that was pasted without quotes, and keeps one in quotes from
/// being read as a flag. For a command that takes cases.
std::vector<std::string> with_pasted_command_joined(std::vector<std::string> given,
                                                    const std::vector<Option>& options);

/// All of it. Later calls give the same.
const std::string& cases_on_standard_input();
/// Whether it is a pipe or a file, and has any.
bool has_cases_on_standard_input();

}  // namespace backlash::cli
