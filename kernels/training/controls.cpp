#include "kernels/training/controls.hpp"

#include <algorithm>

#include "base/stopwatch.hpp"

namespace backlash::kernels {
namespace {

// Each takes under 0.1 ms.
constexpr std::size_t control_iterations = 30'000;
constexpr std::size_t control_floats = 1 << 17;

probes::ArithmeticLoop widest_f32_loop() {
    std::vector<probes::ArithmeticLoop> loops = probes::arithmetic_loops();
    std::erase_if(loops, [](const probes::ArithmeticLoop& loop) { return loop.data_type != "f32"; });
    return loops.back();
}

double take_median(std::vector<double>& ms) {
    std::ranges::sort(ms);
    const double middle = ms.at(ms.size() / 2);
    ms.clear();
    return middle;
}

}  // namespace

Controls::Controls(const Team& team)
    : loop_(widest_f32_loop()), lanes_(static_cast<std::size_t>(team.size())) {
    // A run reads the next slice of more memory than the caches hold, so it evicts little and hits nothing.
    const double bytes = std::clamp(2 * team.topology().shared_cache_bytes().value_or(0), 32e6, 256e6);
    const std::size_t slices =
        static_cast<std::size_t>(bytes) / sizeof(float) / control_floats / lanes_.size() + 1;
    on_every_thread([&](std::size_t thread) { lanes_[thread].memory.assign(slices * control_floats, 1); });
}

void Controls::run() {
    on_every_thread([&](std::size_t thread) {
        Lane& lane = lanes_[thread];
        const Stopwatch computing;
        [[maybe_unused]] const volatile float kept = loop_.run(control_iterations);
        lane.arithmetic_ms.push_back(computing.ms());

        const auto slice =
            std::span(lane.memory).subspan(runs_ * control_floats % lane.memory.size(), control_floats);
        const Stopwatch moving;
        probes::add_into(slice.first(control_floats / 2), slice.last(control_floats / 2));
        lane.memory_ms.push_back(moving.ms());
    });
    ++runs_;
}

Controls::Times Controls::take() {
    Times slowest{0, 0};
    for (Lane& lane : lanes_) {
        slowest.arithmetic_ms = std::max(slowest.arithmetic_ms, take_median(lane.arithmetic_ms));
        slowest.memory_ms = std::max(slowest.memory_ms, take_median(lane.memory_ms));
    }
    return slowest;
}

}  // namespace backlash::kernels
