#include "probes/machine/denormals.hpp"

#include <cmath>
#include <limits>
#include <span>

#include "base/stopwatch.hpp"

namespace backlash::probes {
namespace {

constexpr std::size_t parameters = 2048;  // stays in L1, so that only the arithmetic differs
constexpr int updates_in_a_turn = 64;

/// The gradient is zero, as it is behind a dead ReLU, where the first moment decays into the denormals.
[[gnu::noinline]] void adam_update(std::span<float> weights, std::span<const float> first_moment,
                                   std::span<const float> second_moment) {
    for (std::size_t i = 0; i < weights.size(); ++i) {
        weights[i] -= 1e-3F * (0.9F * first_moment[i]) / (std::sqrt(0.999F * second_moment[i]) + 1e-8F);
    }
}

}  // namespace

Named<Turns> time_denormal_update(int rounds) {
    const Named<std::vector<float>> first_moments{
        {"normal", std::vector<float>(parameters, 1e-3F)},
        {"denormal", std::vector<float>(parameters, std::numeric_limits<float>::min() / 4)}};
    const std::vector<float> second_moment(parameters, 1);
    std::vector<float> weights(parameters, 1);
    Named<Turns> timings;
    for (int round = 0; round < rounds; ++round) {
        for (const auto& [name, first_moment] : first_moments) {
            const Stopwatch watch;
            for (int i = 0; i < updates_in_a_turn; ++i) adam_update(weights, first_moment, second_moment);
            const double ms = watch.ms();
            timings[name].add({{ms}});
        }
    }
    return timings;
}

}  // namespace backlash::probes
