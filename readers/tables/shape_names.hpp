#pragma once

#include "base/fields.hpp"

namespace backlash::readers {

/// The name of a row of times, from the cells that describe it, by their titles. DeepBench's columns for a
/// convolution or a product give the case that `run` takes.
std::string name_of_shape(const Named<std::string>& cells);

}  // namespace backlash::readers
