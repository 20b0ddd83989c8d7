#pragma once

// The flags for a user's command that backlash starts and ends.

#include "cli/options/arguments.hpp"
#include "experiments/builds/build.hpp"

namespace backlash::cli {

std::vector<Option> isolation_options();
Isolation read_isolation(const Arguments& arguments);

/// Those too.
std::vector<Option> job_options();

/// Throws InputError if it is empty.
std::vector<std::string> through_shell(const std::string& line);

experiments::JobRecipe job_recipe(const Arguments& arguments, std::vector<std::string> command);

/// Throws InputError for the flags of commands without one, and for those of kernels with one.
void check_job_options(const Arguments& arguments, bool has_job);

}  // namespace backlash::cli
