#pragma once

// What the pairs of a comparison hold where the sides are commands, or were profiled.

#include "records/samples/profile.hpp"

namespace backlash::inline records {

/// How two commands share the machine.
enum class Pacing { steps, progress, slices, whole_runs };
constexpr auto spellings(Pacing) {
    return std::array{"steps", "progress", "slices", "whole_runs"};
}

/// The case, where each side has a command of its own.
inline constexpr const char* two_commands = "commands";

/// The pass of a command that has no steps.
inline constexpr const char* whole_run = "time";

/// Where one side spent a step, or an execution. OpenMP's own threads are left out, since they only mirror
/// the one that leads them.
struct SampledCode {
    struct Stack {
        std::vector<int> frames;  // the outermost first, without those inside a package
        double ms = 0;
        bool waits = false;
        std::optional<Phase> phase;
        BACKLASH_FIELDS(frames, ms, waits, phase)
    };

    std::vector<Frame> frames;
    std::vector<Stack> stacks;
    std::int64_t samples = 0;
    BACKLASH_FIELDS(frames, stacks, samples)

    double total_ms() const {
        double ms = 0;
        for (const Stack& stack : stacks) ms += stack.ms;
        return ms;
    }
};

/// What all threads of a worker did while it ran one pass again and again. Times are sums over the samples.
struct TeamProfile {
    struct Function {
        Frame frame;
        double ms = 0;
        BACKLASH_FIELDS(frame, ms)
    };

    std::vector<Function> functions;  // that were running themselves, and not only on the stack
    std::vector<double> busy_ms;      // of each thread
    double ms = 0;                    // of the thread that ran longest, with its spinning
    double system_ms = 0;
    double page_faults = 0;      // in one execution
    double generated_bytes = 0;  // of the kernels that had a sample
    std::int64_t samples = 0;
    BACKLASH_FIELDS(functions, busy_ms, ms, system_ms, page_faults, generated_bytes, samples)
};

struct PairedProfile {
    SampledCode base;
    SampledCode new_;
    std::optional<TeamProfile> base_team;
    std::optional<TeamProfile> new_team;
    BACKLASH_FIELDS(base, new_, base_team, new_team)
};

/// One pass of a module of the user's model: the median of a few steps after those that were timed.
struct LayerTime {
    std::string name;
    std::string pass;
    double ms = 0;
    std::optional<std::string> impl;
    BACKLASH_FIELDS(name, pass, ms, impl)
};

/// What a job's first step computed, as records/samples/sketch.hpp has it.
struct StepSketch {
    Named<std::vector<double>> gradients;
    Named<std::vector<double>> update;
    BACKLASH_FIELDS(gradients, update)
};

/// What a command's process showed beside its turns.
struct JobRun {
    std::optional<double> startup_ms;  // up to the end of its first step
    double peak_bytes = 0;
    bool ended = false;      // by itself
    bool kept_heap = false;  // malloc gave nothing back while it was timed
    std::vector<double> losses;
    std::vector<LayerTime> layers;
    StepSketch first_step;  // for `tune`, which records only how far they differ
    BACKLASH_FIELDS(startup_ms, peak_bytes, ended, kept_heap, losses, layers)
};

}  // namespace backlash::inline records
