#include "kernels/team.hpp"

#include <fmt/core.h>

#include <atomic>
#include <set>

#include "base/errors.hpp"
#include "probes/process/allocator.hpp"

namespace backlash::kernels {
namespace {

/// This comes before the topology is read: under OMP_PLACES, the process has one CPU until its team starts.
int start_threads() {
    std::atomic<int> started = 0;
    on_every_thread([&](std::size_t /*thread*/) { ++started; });
    if (started == omp_get_max_threads()) return started;
    throw MeasurementError(
        fmt::format("OpenMP started {} of {} threads; unset OMP_THREAD_LIMIT, or lower --threads",
                    started.load(), omp_get_max_threads()));
}

}  // namespace

Team::Team(const std::vector<int>& cpus) : size_(start_threads()) {
    std::atomic<int> refused_cpu = -1;
    on_every_thread([&](std::size_t thread) {
        if (thread < cpus.size() && !topology_.pin(cpus[thread])) refused_cpu = cpus[thread];
    });

    if (refused_cpu >= 0) {
        throw MeasurementError(
            fmt::format("a thread cannot be pinned to CPU {}; try --no-pin", refused_cpu.load()));
    }
    first_masks_ = masks();
}

Team::Masks Team::masks() const {
    Masks masks(static_cast<std::size_t>(size_));
    on_every_thread([&](std::size_t thread) { masks[thread] = topology_.allowed_cpus(); });
    return masks;
}

bool Team::place(const Masks& masks) const {
    std::atomic<bool> placed = true;
    on_every_thread([&](std::size_t thread) {
        if (!topology_.allow(masks[thread])) placed = false;
    });
    return placed;
}

std::vector<int> Team::first_cpus() const {
    std::set<int> cpus;
    for (const std::vector<int>& mask : first_masks_) cpus.insert(mask.begin(), mask.end());
    return {cpus.begin(), cpus.end()};
}

Team::~Team() {
    if (!counters_.empty()) on_every_thread([&](std::size_t thread) { counters_[thread].reset(); });
}

ProbeReading Team::probe(const Routine& routine, int repeats) {
    if (counters_.empty()) {
        counters_.resize(static_cast<std::size_t>(size_));
        on_every_thread(
            [&](std::size_t thread) { counters_[thread] = std::make_unique<probes::ThreadCounters>(); });
    }
    const int executions = routine.untimed.empty() ? repeats : 1;
    ProbeReading reading{.threads = std::vector<ThreadReading>(counters_.size())};

    routine.prepare();
    on_every_thread([&](std::size_t thread) { counters_[thread]->start(); });
    probes::start_counting_allocations();
    for (int i = 0; i < executions; ++i) routine.execute();
    const auto allocations = probes::stop_counting_allocations();
    on_every_thread([&](std::size_t thread) {
        ThreadReading& own = reading.threads[thread];
        for (const auto& [name, count] : counters_[thread]->stop()) own.counters[name] = count / executions;
        own.cpu = topology_.current_cpu();
        own.allowed_cpus = topology_.allowed_cpus();
    });

    for (const auto& counters : counters_) {
        for (const auto& [name, reason] : counters->absent()) reading.absent[name] = reason;
    }
    if (allocations) {
        reading.allocations = allocations->calls / executions;
        reading.allocated_bytes = allocations->bytes / executions;
    } else {
        reading.absent["allocations"] = "a sanitizer owns malloc in this build";
    }
    reading.allocator = probes::read_allocator();
    if (!reading.allocator.in_use_bytes) {
        reading.absent["in_use_bytes"] = "the allocator keeps no statistics that backlash knows";
    }
    return reading;
}

}  // namespace backlash::kernels
