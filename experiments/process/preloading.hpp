#pragma once

#include "experiments/process/process.hpp"

namespace backlash::experiments {

/// Throws InputError if it is missing.
void preload_probe(Environment& environment);

}  // namespace backlash::experiments
