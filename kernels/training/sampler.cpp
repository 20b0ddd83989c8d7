#include "kernels/training/sampler.hpp"

#include <unistd.h>

#include <bit>

#include "base/figures.hpp"
#include "base/fingerprint.hpp"
#include "probes/process/allocator.hpp"
#include "probes/process/float_mode.hpp"
#include "probes/process/process_files.hpp"

namespace backlash::kernels {

std::optional<double> denormal_share(const std::vector<Floats>& tensors) {
    constexpr std::size_t samples = 2000;
    std::size_t total = 0;
    for (const Floats tensor : tensors) total += tensor.size();
    if (total == 0) return std::nullopt;
    const std::size_t stride = total / samples + 1;
    double seen = 0;
    double denormal = 0;
    for (const Floats tensor : tensors) {
        for (std::size_t start = 0; start < tensor.size(); start += stride) {
            // At a random place in each stride, which might otherwise be the length of a row.
            const std::size_t place = start + scramble(start) % stride;
            if (place >= tensor.size()) break;
            // By its bits, since a comparison would set the thread's flag.
            const std::uint32_t magnitude = std::bit_cast<std::uint32_t>(tensor[place]) << 1;
            denormal += magnitude != 0 && magnitude >> 24 == 0 ? 1 : 0;
            ++seen;
        }
    }
    return seen > 0 ? denormal / seen : 0;
}

Sampler::Sampler(const Team& team) : team_(team), threads_(static_cast<std::size_t>(team.size())) {
    on_every_thread([&](std::size_t thread) { sample_own(threads_[thread], 0); });
    getrusage(RUSAGE_SELF, &usage_);
    since_sample_ = {};
}

ThreadSample Sampler::sample_own(Thread& thread, double elapsed_ms) const {
    ThreadSample sample{.met_denormals = probes::take_denormal_flag(),
                        .flushes_denormals = probes::flushes_denormals()};
    for (const auto& [name, count] : team_.own_counters().take()) sample.counters[name] = rounded(count);
    const auto facts = probes::read_thread(getpid(), gettid());
    if (!facts) return sample;
    sample.cpu = facts->cpu;
    sample.allowed_cpus = facts->allowed_cpus;

    const Thread before =
        std::exchange(thread, {gettid(), facts->waiting_seconds, probes::migrations_of(getpid(), gettid())});
    // OpenMP replaces the threads that a smaller team left out, and their counts go with them.
    if (before.id != thread.id) return sample;
    if (before.waiting_seconds && thread.waiting_seconds) {
        const double waited_ms = 1000 * (*thread.waiting_seconds - *before.waiting_seconds);
        sample.waiting = rounded(std::min(waited_ms / elapsed_ms, 1.0));
    }
    if (before.migrations && thread.migrations) sample.migrations = *thread.migrations - *before.migrations;
    return sample;
}

void Sampler::sample(TrainingSample& stretch, Workload& workload, std::optional<double> active_ms) {
    const double elapsed_ms = std::exchange(since_sample_, {}).ms();
    stretch.threads.resize(threads_.size());
    on_every_thread([&](std::size_t thread) {
        stretch.threads[thread] = sample_own(threads_[thread], active_ms.value_or(elapsed_ms));
    });
    std::set<int> cpus;
    for (const ThreadSample& thread : stretch.threads) cpus.insert(thread.cpu.value_or(0));
    stretch.system = system_.sample(elapsed_ms, cpus);
    stretch.allocator = probes::read_allocator();

    const rusage before = usage_;
    getrusage(RUSAGE_SELF, &usage_);
    stretch.minor_faults = static_cast<double>(usage_.ru_minflt - before.ru_minflt);
    stretch.major_faults = static_cast<double>(usage_.ru_majflt - before.ru_majflt);

    for (const auto& [group, tensors] : workload.tensor_groups()) {
        if (const auto share = denormal_share(tensors)) stretch.denormals[group] = rounded(*share);
    }
}

}  // namespace backlash::kernels
