#include "kernels/team.hpp"

#include <sched.h>
#include <unistd.h>

#include <atomic>
#include <set>

#include "base/errors.hpp"
#include "probes/process/allocator.hpp"
#include "probes/process/float_mode.hpp"
#include "probes/process/process_files.hpp"

namespace backlash::kernels {
namespace {

/// This comes before the topology is read: under OMP_PLACES, the process has one CPU until its team starts.
int start_threads(const std::vector<int>& cpus) {
    probes::allow_all_descriptors();
    // libgomp binds the first thread as it is loaded, and a runtime in front of it would see only that CPU.
    cpu_set_t mask{};
    for (const int cpu : cpus) CPU_SET(cpu, &mask);
    if (!cpus.empty()) sched_setaffinity(0, sizeof mask, &mask);
    std::atomic<int> started = 0;
    on_every_thread([&](std::size_t /*thread*/) { ++started; });
    if (started == omp_get_max_threads()) return started;
    throw MeasurementError("OpenMP started {} of {} threads; unset OMP_THREAD_LIMIT, or lower --threads",
                           started.load(), omp_get_max_threads());
}

}  // namespace

void set_flushing_on_every_thread(bool on) {
    on_every_thread([=](std::size_t /*thread*/) { probes::set_flushing(on); });
}

Team::Team(const std::vector<int>& cpus)
    : size_(start_threads(cpus)), counters_(static_cast<std::size_t>(size_)) {
    std::atomic<int> refused_cpu = -1;
    on_every_thread([&](std::size_t thread) {
        if (thread < cpus.size() && !topology_.pin(cpus[thread])) refused_cpu = cpus[thread];
    });

    if (refused_cpu >= 0) {
        throw MeasurementError("a thread cannot be pinned to CPU {}; try --no-pin", refused_cpu.load());
    }
    first_masks_ = masks();
}

Team::Masks Team::masks() const {
    Masks masks(static_cast<std::size_t>(size_));
    on_every_thread([&](std::size_t thread) { masks[thread] = probes::cpus_allowed_to(gettid()); });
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
    on_every_thread([&](std::size_t thread) { counters_[thread].reset(); });
}

probes::ThreadCounters& Team::own_counters() const {
    std::unique_ptr<probes::ThreadCounters>& counters = counters_[omp_get_thread_num()];
    if (!counters) counters = std::make_unique<probes::ThreadCounters>();
    return *counters;
}

ProbeReading Team::probe(const Routine& routine, int repeats) const {
    const int executions = routine.untimed.empty() ? repeats : 1;
    ProbeReading reading{.threads = std::vector<ThreadReading>(counters_.size())};

    on_every_thread([&](std::size_t /*thread*/) { own_counters(); });  // no thread's start is counted
    routine.prepare();
    on_every_thread([&](std::size_t /*thread*/) { own_counters().take(); });
    probes::start_counting_allocations();
    for (int i = 0; i < executions; ++i) routine.execute();
    const auto allocations = probes::stop_counting_allocations();
    on_every_thread([&](std::size_t thread) {
        ThreadReading& own = reading.threads[thread];
        for (const auto& [name, count] : own_counters().take()) own.counters[name] = count / executions;
        own_counters().pause();
        if (const auto facts = probes::read_thread(getpid(), gettid())) {
            own.cpu = facts->cpu;
            own.allowed_cpus = facts->allowed_cpus;
        }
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
