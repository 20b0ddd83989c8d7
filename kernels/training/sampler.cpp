#include "kernels/training/sampler.hpp"

#include <unistd.h>

#include <bit>

#include "base/figures.hpp"
#include "base/fingerprint.hpp"
#include "probes/process/allocator.hpp"
#include "probes/process/float_mode.hpp"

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

Sampler::Sampler(const Team& team)
    : team_(team), threads_(static_cast<std::size_t>(team.size())), system_(team.first_cpus()) {
    on_every_thread([&](std::size_t thread) { adopt(threads_[thread]); });
    getrusage(RUSAGE_SELF, &usage_);
    since_sample_ = {};
}

Sampler::~Sampler() {
    on_every_thread([&](std::size_t thread) {
        threads_[thread].counters->stop();
        threads_[thread].counters.reset();
    });
}

void Sampler::adopt(Thread& thread) {
    thread = {gettid(), std::make_unique<probes::ThreadCounters>(), probes::read_scheduling(gettid())};
    thread.counters->start();
    probes::take_denormal_flag();
}

ThreadSample Sampler::sample_own(Thread& thread, double elapsed_ms) const {
    ThreadSample sample{.cpu = team_.topology().current_cpu(),
                        .allowed_cpus = team_.topology().allowed_cpus(),
                        .met_denormals = probes::take_denormal_flag(),
                        .flushes_denormals = probes::flushes_denormals()};
    // OpenMP replaces the threads that a smaller team left out, and their counts go with them.
    if (thread.id != gettid()) {
        thread.id = gettid();
        thread.scheduling = probes::read_scheduling(thread.id);
        return sample;
    }
    for (const auto& [name, count] : thread.counters->stop()) sample.counters[name] = rounded(count);
    thread.counters->start();
    const probes::Scheduling before = std::exchange(thread.scheduling, probes::read_scheduling(thread.id));
    const probes::Scheduling& now = thread.scheduling;
    if (before.waited_ms && now.waited_ms) {
        sample.waiting = rounded(std::min((*now.waited_ms - *before.waited_ms) / elapsed_ms, 1.0));
    }
    if (before.migrations && now.migrations) sample.migrations = *now.migrations - *before.migrations;
    return sample;
}

void Sampler::sample(TrainingSample& stretch, Workload& workload) {
    const double elapsed_ms = std::exchange(since_sample_, {}).ms();
    stretch.threads.resize(threads_.size());
    on_every_thread(
        [&](std::size_t thread) { stretch.threads[thread] = sample_own(threads_[thread], elapsed_ms); });
    stretch.system = system_.sample(elapsed_ms);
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
