#pragma once

#include "base/errors.hpp"
#include "experiments/process/process.hpp"
#include "records/samples/protocol.hpp"

namespace backlash::experiments {

/// A job has no more steps to take.
class JobEnded : public MeasurementError {
public:
    using MeasurementError::MeasurementError;
};

/// Something that is timed in short turns. Any call throws MeasurementError if the side fails, and
/// Unsupported if it skips the work.
class Side {
public:
    virtual ~Side() = default;

    /// Executes a pass, or a whole step, that many times. This gives one sample, unless the side has
    /// repetitions of its own.
    virtual std::vector<TurnSample> take_turn(const std::string& pass, int repeats) = 0;

    /// The process that takes the next turn, and must be stopped while others take theirs. Null if each turn
    /// starts one.
    virtual Process* next_process() = 0;

    void pause() {
        if (Process* process = next_process()) process->stop();
    }

    // The rest is what a side may be able to tell beside its times.

    /// How it runs each pass. It is whole once each has had a turn.
    virtual Named<PassPlan> plan() const { return {}; }
    /// Runs the step for the first time, and gives the time of each pass.
    virtual Named<double> first_run() { return {}; }
    virtual Outputs digest() { return {}; }
    virtual std::optional<ProbeReading> probe(const std::string& /*pass*/, int /*repeats*/) { return {}; }
    /// Those of a step, whose times its turns have.
    virtual JobPlan parts() const { return {}; }
    virtual std::optional<AllocatorState> memory() { return {}; }
};

/// A side that stays alive for a soak. Its turns are whole steps, each of which goes on from the last.
class SoakSide : public Side {
public:
    /// The turns since the last one, with the signals.
    virtual TrainingSample take_stretch() = 0;
};

}  // namespace backlash::experiments
