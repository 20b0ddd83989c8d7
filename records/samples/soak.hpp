#pragma once

// The lines of a soak's record.

#include "cases/training/job.hpp"
#include "records/samples/turns.hpp"

namespace backlash::inline records {

struct SoakPlan {
    static constexpr const char* tag = "soak";
    Job job;
    JobPlan plan;
    double threshold = 0.05;
    BACKLASH_FIELDS(job, plan, threshold)
};

struct ThreadSample {
    std::optional<int> cpu;
    std::vector<int> allowed_cpus;
    std::optional<double> waiting;  // the share of the time in which it was ready and had no CPU
    std::optional<double> migrations;
    std::optional<bool> met_denormals;
    std::optional<bool> flushes_denormals;
    Named<double> counters;
    BACKLASH_FIELDS(cpu, allowed_cpus, waiting, migrations, met_denormals, flushes_denormals, counters)
};

/// The first four are shares of the time.
struct SystemSample {
    std::optional<double> steal;
    std::optional<double> throttled;
    std::optional<double> cpu_pressure;
    std::optional<double> memory_pressure;
    std::optional<double> megahertz;
    std::optional<double> celsius;
    BACKLASH_FIELDS(steal, throttled, cpu_pressure, memory_pressure, megahertz, celsius)
};

/// A stretch of training, and every signal during it.
struct TrainingSample {
    static constexpr const char* tag = "stretch";
    double seconds = 0;      // from the start of training to the end of this stretch
    std::int64_t steps = 0;  // the same
    StepTimes pace;
    std::optional<double> loss;
    std::optional<std::int64_t> nan_step;  // the first step of the run whose loss was not finite
    std::optional<double> arithmetic_ms;   // the control kernels, which only the built-in worker has
    std::optional<double> memory_ms;
    double creations = 0;     // of primitives, in one step
    Named<double> denormals;  // their share of each group of tensors
    AllocatorState allocator;
    double minor_faults = 0;
    double major_faults = 0;
    std::vector<ThreadSample> threads;
    SystemSample system;
    BACKLASH_FIELDS(seconds, steps, pace, loss, nan_step, arithmetic_ms, memory_ms, creations, denormals,
                    allocator, minor_faults, major_faults, threads, system)
};

/// What is changed from the late state in the old process.
enum class Intervention {
    flush,         // denormals, on every thread
    rewind,        // to the early weights and optimiser state
    pin,           // the threads where they were at first
    fixed_shapes,  // every batch at full size
    restart,       // a fresh process
    replay,        // a fresh process and the early state: the start of the run, on the machine as it is now
    trim,          // as restart, after the old process has trimmed its allocator
    // Only in a user's live job.
    freeze,  // Python's collector
    unpin,   // every thread
    threads  // fewer of them
};

constexpr auto spellings(Intervention) {
    return std::array{"flush",  "rewind", "pin",    "fixed_shapes", "restart",
                      "replay", "trim",   "freeze", "unpin",        "threads"};
}

/// Turns with and without an intervention, in alternation.
struct SoakTrial {
    static constexpr const char* tag = "intervention";
    Intervention what = Intervention::flush;
    std::optional<std::string> dropped;  // why it could not be done
    std::vector<TurnSample> base;
    std::vector<TurnSample> changed;
    BACKLASH_FIELDS(what, dropped, base, changed)
};

/// The old process's memory as it gives back what it can, step by step, and that of a fresh one.
struct MemoryTrial {
    static constexpr const char* tag = "release";
    AllocatorState before;
    AllocatorState trimmed;
    AllocatorState without_cache;
    std::optional<AllocatorState> fresh;
    BACKLASH_FIELDS(before, trimmed, without_cache, fresh)
};

struct Evaluation {
    static constexpr const char* tag = "evaluation";
    double test_accuracy = 0;
    BACKLASH_FIELDS(test_accuracy)
};

}  // namespace backlash::inline records
