#pragma once

// Small loops that run the processor at its limits, in the widest instructions that it has.

#include <cstddef>
#include <span>
#include <string>
#include <vector>

namespace backlash {

struct ArithmeticLoop {
    std::string isa;
    std::string data_type;
    double flops_per_iteration;
    /// Returns what it computed, so that it cannot be optimised away.
    float (*run)(std::size_t iterations);
};

/// Every loop that this processor can run.
std::vector<ArithmeticLoop> arithmetic_loops();

/// Reads both arrays and writes the first.
void add_into(std::span<float> sums, std::span<const float> terms);

}  // namespace backlash
