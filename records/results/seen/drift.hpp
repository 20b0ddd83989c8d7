#pragma once

// What can be seen of the causes that slow a job over time.

#include "records/results/drift.hpp"
#include "records/results/place.hpp"
#include "records/results/seen/kinds.hpp"

namespace backlash::inline records {

enum class Unit { number, share, bytes };

/// What a thread's time goes into.
enum class Activity { work, gc, data, io, creation };

/// What a block of memory holds.
enum class Contents { native, tensors, objects, graph, primitives };

namespace seen {

enum class DriftRemark {
    machine_slowed_it,
    threads_starved,
    controls_slowed,
    unexplained,
    job_or_machine,
    no_signal_moved,
    from_log_alone,
    try_flushing,
    same_machine,
    others_unseen,
    own_waiting,
    few_denormals,
    there_before,
    came_later,
    cost_unshown,
    job_is_likelier,
    machine_is_likelier,
    work_may_grow,
    growth_is_anothers,
    growth_is_slight,
    cache_may_pin,
    kept_blocks_pin,
    no_creation,
    same_numbers,
    needs_experiment,
    memory_unread,
    memory_level,
    free_memory_level,
    free_memory_grows,
    steady_growth,
    growth_in_malloc,
    growth_outside_malloc,
    cache_may_fill,
    cache_is_filling,
    no_fresh_process,
    cpus_left_idle,
    all_parts_alike,
    may_be_denormals,
    may_have_cost_before
};

/// A signal before a slowdown and during it.
struct Moved {
    std::string meaning;
    Unit unit;
    std::optional<Shift> shift;  // none if it could not be read
};

/// Neither a speed-up nor a reason means that it was not tried.
struct Tried {
    Intervention what;
    std::optional<Ratio> speedup;
    std::optional<double> taken_back;
    std::optional<std::string> dropped;
    std::optional<int> threads;
};

struct PhaseGain {
    Phase phase;
    Ratio speedup;
};

struct UnderThreshold {
    double threshold;
};

struct AlsoRemoves {
    std::string cause;
};

struct ReplayWaits {
    double share;
};

struct Denormals {
    Named<double> shares;  // by group of tensors; none where only the threads' flags tell
};

struct Creations {
    double in_a_step;
    Shift share;
};

/// That a verbose log had not shown before, late in the job.
struct NewPrimitives {
    double in_a_second;
};

/// How much of a slowdown the machine's signals account for, where that is not most of it.
struct MachinesPart {
    std::string cause;
    double share;
};

struct NanLoss {
    std::int64_t step;
    double rate;
};

struct Grown {
    std::string amount;  // a signal, or a log's column
    double bytes;
    double pace;       // in a second, or along the axis
    std::string axis;  // of a log
};

struct RunsOut {
    double seconds;
};

struct GivenBack {
    enum class By { trimming, emptying_cache, fresh_process } by;
    double bytes;
    double share;  // of the growth
};

struct Crowded {
    enum class By { cpus, affinity, quota } by;
    int threads;
    double room;  // CPUs, or cores
    std::size_t cpus;
};

/// For how much of a job's busy time something held.
struct Spell {
    double share;
    std::optional<double> waiting;
};

/// A part of a job against the rest, as shares of the step.
struct PartGrew {
    Place place;
    Shift share;
};

/// How much of the time that the grown parts gained goes into this.
struct GainedIn {
    Activity activity;
    double share;
};

/// Of the growth of the memory.
struct KeptAs {
    Contents contents;
    double share;
};

struct HeldBy {
    Place place;
};

/// Of the main thread's time, late in the job.
struct TimeIn {
    enum class What { collector, creation } what;
    double share;
};

using DriftKinds =
    Kinds<seen::DriftRemark, seen::Moved, seen::Tried, seen::PhaseGain, seen::UnderThreshold,
          seen::AlsoRemoves, seen::ReplayWaits, seen::Denormals, seen::NewPrimitives, seen::MachinesPart,
          seen::Creations, seen::NanLoss, seen::Grown, seen::RunsOut, seen::GivenBack, seen::Crowded,
          seen::Spell, seen::PartGrew, seen::GainedIn, seen::KeptAs, seen::HeldBy, seen::TimeIn>;

}  // namespace seen
}  // namespace backlash::inline records
