#pragma once

#include "cases/training/job.hpp"
#include "cli/options/arguments.hpp"

namespace backlash::cli {

/// The command's own options, with those that say how a model is trained after the first, which is --model.
std::vector<Option> with_training_options(const std::vector<Option>& own);

bool has_training_options(const Arguments& arguments);

/// Throws InputError if any of them is given, since there is no model.
void refuse_training_options(const Arguments& arguments, const char* remedy);

/// Of a model's id, with what those options change.
Job read_model_job(const Arguments& arguments, const std::string& id);

std::string read_data_source(const Arguments& arguments);

/// What the worker would fail on is found here, where it is bad input and leaves no record.
void check_model_jobs(const std::vector<Job>& jobs, const std::string& data_source);

}  // namespace backlash::cli
