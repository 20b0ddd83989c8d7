#pragma once

// A model as a case: `mlp,optimizer=sgd,rate=0.1,batch=16,shapes=varied`.

#include "cases/training/job.hpp"

namespace backlash::inline cases {

bool is_model(const std::string& id);

/// With the model's own optimiser, rate and batch unless the id has others, and without data. Throws
/// InputError for what is no model.
Job job_of_model(const std::string& id);

/// The shortest that gives this job.
std::string id_of_model(const Job& job);

}  // namespace backlash::inline cases
