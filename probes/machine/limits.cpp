#include "probes/machine/limits.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <functional>
#include <limits>
#include <map>
#include <thread>

#include "base/stopwatch.hpp"
#include "base/text.hpp"
#include "probes/machine/system.hpp"
#include "probes/machine/vector_loops.hpp"

namespace backlash::probes {
namespace {

constexpr double mebibyte = 1 << 20;

using Burst = std::function<void()>;

/// Spins, because waking a sleeping thread takes as long as a burst does.
class SpinBarrier {
public:
    explicit SpinBarrier(std::size_t threads) : threads_(threads) {}

    void wait() {
        const std::size_t goal = (arrivals_.fetch_add(1) / threads_ + 1) * threads_;
        while (arrivals_.load() < goal) std::this_thread::yield();
    }

private:
    std::size_t threads_;
    std::atomic<std::size_t> arrivals_;
};

/// The shortest time in which all threads did one burst at once. Each thread makes its own burst, so that its
/// memory is near it.
double best_burst_ms(const Topology& topology, const std::vector<int>& cpus, double for_ms,
                     const std::function<Burst()>& make_burst) {
    constexpr int fewest_bursts = 3;
    SpinBarrier barrier(cpus.size());
    std::atomic<bool> done = false;
    double best = std::numeric_limits<double>::infinity();
    const auto work = [&](int cpu, bool keeps_time) {
        topology.pin(cpu);
        const Burst burst = make_burst();
        barrier.wait();
        const Stopwatch total;
        for (int count = 1; !done; ++count) {
            const Stopwatch one;
            barrier.wait();
            burst();
            barrier.wait();
            if (keeps_time) {
                best = std::min(best, one.ms());
                done = count >= fewest_bursts && total.ms() >= for_ms;
            }
            barrier.wait();
        }
    };
    {
        std::vector<std::jthread> threads;
        threads.reserve(cpus.size());
        for (const int cpu : cpus) threads.emplace_back(work, cpu, threads.empty());
    }
    return best;
}

double measure_gflops(const Topology& topology, const std::vector<int>& cpus, const ArithmeticLoop& loop) {
    constexpr std::size_t iterations = 100'000;
    const double ms = best_burst_ms(topology, cpus, 30, [&] {
        return [&] { [[maybe_unused]] const volatile float kept = loop.run(iterations); };
    });
    return loop.flops_per_iteration * iterations * static_cast<double>(cpus.size()) / ms / 1e6;
}

double measure_bandwidth(const Topology& topology, const std::vector<int>& cpus, double working_set) {
    const auto threads = static_cast<double>(cpus.size());
    const auto length = static_cast<std::size_t>(working_set / threads / 2 / sizeof(float));
    const int sweeps = std::max(1, static_cast<int>(16 * mebibyte * threads / working_set));
    const double ms = best_burst_ms(topology, cpus, 30, [&] {
        return [=, sums = std::vector<float>(length, 1), terms = std::vector<float>(length, 1)]() mutable {
            for (int sweep = 0; sweep < sweeps; ++sweep) add_into(sums, terms);
        };
    });
    return 3 * sizeof(float) * static_cast<double>(length) * sweeps * threads / ms / 1e6;
}

}  // namespace

std::vector<MemoryLevel> levels_of(const Caches& caches, std::optional<double> available_bytes) {
    const auto [own, shared] = caches;
    std::vector<MemoryLevel> levels;
    if (own > 0) levels.push_back({"L2", own, own / 2});
    if (shared > 2 * own) levels.push_back({"L3", own + shared, std::max(shared / 4, 2 * own)});
    const double beyond_caches = std::max(4 * (own + shared), 64 * mebibyte);
    const double affordable = available_bytes.value_or(HUGE_VAL) / 4;
    std::erase_if(levels, [&](const MemoryLevel& level) { return level.working_set > affordable; });
    levels.push_back({"memory", std::nullopt, std::min(beyond_caches, affordable)});
    return levels;
}

Limits measure_limits(const Topology& topology, const std::vector<int>& cpus, const std::string& isa) {
    // Together, the fast cores of a hybrid processor would wait for the slow ones.
    std::map<int, std::vector<int>> by_kind;
    for (const Cpu& cpu : topology.cpus()) {
        if (std::ranges::count(cpus, cpu.number) > 0) by_kind[cpu.kind].push_back(cpu.number);
    }
    Limits limits{.threads = static_cast<int>(cpus.size())};
    const auto measure_peaks = [&] {
        for (const ArithmeticLoop& loop : within(isa, arithmetic_loops())) {
            double gflops = 0;
            for (const auto& [kind, alike] : by_kind) gflops += measure_gflops(topology, alike, loop);
            double& peak = limits.peak_gflops[loop.data_type];
            peak = std::max(peak, gflops);
            limits.isa = loop.isa;
        }
    };
    measure_peaks();
    for (const MemoryLevel& level : levels_of(topology.caches_of(cpus), available_memory())) {
        limits.bandwidths.push_back(
            {level.name, level.holds_bytes, measure_bandwidth(topology, cpus, level.working_set)});
    }
    measure_peaks();  // again, since a slow spell of the machine can outlast the first time
    // By Intel's figures: 1024 operations a cycle, against 64 in two vector units.
    constexpr double tiles_over_vectors = 16;
    if (contains(isa, "amx")) {
        const double tiles = tiles_over_vectors * limits.peak_gflops.at("f32");
        limits.peak_gflops["bf16"] = tiles;
        if (contains(isa, "amx_fp16")) limits.peak_gflops["f16"] = tiles;
    }
    return limits;
}

}  // namespace backlash::probes
