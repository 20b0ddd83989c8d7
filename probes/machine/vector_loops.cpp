#include "probes/machine/vector_loops.hpp"

#include <array>

#if defined(__x86_64__)
#include <immintrin.h>
#endif
#include "records/samples/machine.hpp"

namespace backlash::probes {
namespace {

/// Enough independent sums to keep two FMA units busy through a latency of six cycles, and few enough for
/// AVX2's sixteen registers. Four NEON units need more, and have the registers.
#if defined(__aarch64__)
constexpr std::size_t chains = 24;
#else
constexpr std::size_t chains = 12;
#endif

using Float4 = float __attribute__((vector_size(16)));
using Float8 = float __attribute__((vector_size(32)));
using Float16 = float __attribute__((vector_size(64)));

template <class Vector>
constexpr double flops_per_iteration = 2.0 * chains * sizeof(Vector) / sizeof(float);

/// Inlined into callers that choose the instruction set. The compiler fuses each product with its sum. NEON
/// can only add into the sum itself, and would need a copy for each product with any other addend.
template <class Vector>
[[gnu::always_inline]] inline float multiply_and_add(std::size_t iterations) {
    std::array<Vector, chains> sums{};
    for (std::size_t chain = 0; chain < chains; ++chain) {
        sums[chain] += static_cast<float>(chain + iterations);
    }
    for (std::size_t i = 0; i < iterations; ++i) {
#pragma GCC unroll 24
        for (Vector& sum : sums) sum += sum * growth_of_a_sum;
    }
    Vector total{};
    for (const Vector& sum : sums) total += sum;
    float result = 0;
    for (std::size_t lane = 0; lane < sizeof(Vector) / sizeof(float); ++lane) result += total[lane];
    return result;
}

float baseline_loop(std::size_t iterations) {
    return multiply_and_add<Float4>(iterations);
}

#if defined(__x86_64__)

[[gnu::target("avx2,fma")]] float avx2_loop(std::size_t iterations) {
    return multiply_and_add<Float8>(iterations);
}

[[gnu::target("avx512f")]] float avx512_loop(std::size_t iterations) {
    return multiply_and_add<Float16>(iterations);
}

[[gnu::target("avx512f,avx512bf16")]] float avx512_bf16_loop(std::size_t iterations) {
    std::array<Float16, chains> sums{};
    for (std::size_t chain = 0; chain < chains; ++chain) sums[chain] += static_cast<float>(chain);
    const __m512bh pairs = _mm512_cvtne2ps_pbh(sums[1], sums[2]);
    for (std::size_t i = 0; i < iterations; ++i) {
#pragma GCC unroll 24
        for (Float16& sum : sums) sum = _mm512_dpbf16_ps(sum, pairs, pairs);
    }
    float result = 0;
    for (const Float16& sum : sums) result += sum[0];
    return result;
}

#endif

}  // namespace

std::vector<ArithmeticLoop> arithmetic_loops() {
#if defined(__x86_64__)
    std::vector<ArithmeticLoop> loops{{"SSE2", "f32", flops_per_iteration<Float4>, baseline_loop}};
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
        loops.push_back({"AVX2", "f32", flops_per_iteration<Float8>, avx2_loop});
    }
    if (__builtin_cpu_supports("avx512f")) {
        loops.push_back({"AVX-512", "f32", flops_per_iteration<Float16>, avx512_loop});
    }
    if (__builtin_cpu_supports("avx512bf16")) {
        loops.push_back({"AVX-512", "bf16", 2 * flops_per_iteration<Float16>, avx512_bf16_loop});
    }
    return loops;
#else
    return {{"NEON", "f32", flops_per_iteration<Float4>, baseline_loop}};
#endif
}

std::vector<ArithmeticLoop> within(const std::string& isa, std::vector<ArithmeticLoop> loops) {
    const bool lacks_fma = isa == "sse41" || isa == "avx";
    const bool is_narrow = lacks_fma || isa.starts_with("avx2");
    std::erase_if(loops, [&](const ArithmeticLoop& loop) {
        return (loop.isa == "AVX2" && lacks_fma) || (loop.isa == "AVX-512" && is_narrow) ||
               (loop.data_type == "bf16" && emulates_bf16(isa));
    });
    return loops;
}

BACKLASH_WIDEST_VECTORS void add_into(std::span<float> sums, std::span<const float> terms) {
    for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += terms[i];
}

}  // namespace backlash::probes
