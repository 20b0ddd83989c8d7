#pragma once

// Small loops that run the processor at its limits, in the widest instructions that it has.

#include <cstddef>
#include <span>
#include <string>
#include <vector>

/// Compiles a function for several instruction sets, of which the loader picks the widest.
#if defined(__x86_64__) && !defined(__clang__)
#define BACKLASH_WIDEST_VECTORS [[gnu::target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")]]
#else
#define BACKLASH_WIDEST_VECTORS
#endif

namespace backlash::probes {

/// The sums in f32 start from about the number of iterations, and gain this share in each.
inline constexpr float growth_of_a_sum = 0x1p-14F;

struct ArithmeticLoop {
    std::string isa;
    std::string data_type;
    double flops_per_iteration;
    /// Returns what it computed, so that it cannot be optimised away.
    float (*run)(std::size_t iterations);
};

/// Every loop that this processor can run.
std::vector<ArithmeticLoop> arithmetic_loops();

/// Without those beyond one of oneDNN's instruction sets, such as avx2. All for a name that is none of x86's.
std::vector<ArithmeticLoop> within(const std::string& isa, std::vector<ArithmeticLoop> loops);

/// Reads both arrays and writes the first.
void add_into(std::span<float> sums, std::span<const float> terms);

}  // namespace backlash::probes
