#pragma once

// The parts of a report that are about a long run.

#include <cmath>

#include "base/series.hpp"
#include "records/results/ratio.hpp"
#include "records/samples/soak.hpp"

namespace backlash::inline records {

enum class SeriesShape { steady, warmup, step, ramp, transient, periodic, too_short };

constexpr auto spellings(SeriesShape) {
    return std::array{"steady", "warmup", "step", "ramp", "transient", "periodic", "too_short"};
}

/// What a series' shape comes to.
enum class SeriesVerdict {
    unsure,
    none,  // no lasting slowdown above some size
    slower,
    // It became slower, but that is no drift.
    workload,  // its steps were given more to do
    minor,     // it is too little of the step
    machine
};

constexpr auto spellings(SeriesVerdict) {
    return std::array{"unsure", "none", "slower", "workload", "minor", "machine"};
}

/// From `from` up to, but without, `to`: in seconds, or in a log's own steps.
struct Period {
    double from = -HUGE_VAL;
    double to = HUGE_VAL;
};

/// Steps that took at least twice as long as those around them.
struct StallReport {
    std::size_t count = 0;
    double share = 0;  // of the time
    double longest_at = 0;
    double longest_ratio = 0;
    std::optional<double> longest_ms;
    BACKLASH_FIELDS(count, share, longest_at, longest_ratio, longest_ms)
};

struct SeriesReport {
    std::string name;
    SeriesShape shape = SeriesShape::too_short;
    std::optional<double> onset;  // these three are in the input's own steps or epochs
    std::optional<double> end;
    std::optional<double> period;
    std::optional<double> ratio;  // late time over early time
    std::optional<double> low;
    std::optional<double> high;
    SeriesVerdict verdict = SeriesVerdict::unsure;
    std::optional<double> none_above;  // as a ratio
    std::optional<double> warmup_end;
    std::optional<double> possible_onset;  // of a slowdown that is not sure
    std::optional<double> possible_ratio;
    std::optional<StallReport> stalls;  // where they are worth a word
    std::optional<std::size_t> stages;  // where it came in several steps or ramps
    /// The series that it was divided by, each to this power.
    std::optional<Named<double>> against;
    std::string axis = "step";  // or epoch, row or second
    Period change;              // from the onset to the end
    std::optional<double> onset_seconds;
    Track track;                     // the times that were judged, along that axis
    Track fit;                       // its shape, as the corners of a line
    Series seconds;                  // of each of those, where the axis can be laid beside signals
    bool speaks_for_the_job = true;  // else it is a sliver of the step, or one column over another
    std::string unit;                // empty where only their ratios mean something
    bool is_rate = false;            // then those times are its inverse
    BACKLASH_FIELDS(name, shape, onset, end, period, ratio, low, high, verdict, none_above, warmup_end,
                    possible_onset, possible_ratio, stalls, stages, against, axis)

    Ratio size() const { return {ratio.value_or(1), low, high}; }
    /// Whether it ends slower than it began.
    bool is_slowdown() const {
        return (shape == SeriesShape::step || shape == SeriesShape::ramp) && ratio > 1;
    }
    bool is_slow_spell() const { return shape == SeriesShape::transient && ratio > 1; }
    bool is_sure() const { return low > 1 || (high && *high < 1); }
};

struct PartReport {
    std::string name;
    Phase phase = Phase::other;
    std::optional<std::string> case_;
    std::optional<std::string> pass;
    std::optional<std::string> impl;
    double ms = 0;
    double share = 0;
    std::optional<double> roofline_share;
    BACKLASH_FIELDS(name, phase, case_, pass, impl, ms, share, roofline_share)
};

/// A signal's level at the two ends of a run.
struct Shift {
    double early = 0;
    double late = 0;
    BACKLASH_FIELDS(early, late)
};

enum class Growth {
    flat,
    levelled,  // it grew and stopped, as a cache does
    growing,   // steadily, up to the end
    unsettled  // in jumps, or too lately to tell
};

constexpr auto spellings(Growth) {
    return std::array{"flat", "levelled", "growing", "unsettled"};
}

/// The late state in the old process, in turns with one thing changed.
struct ExperimentReport {
    Intervention what = Intervention::flush;
    std::optional<Ratio> speedup;
    std::size_t rounds = 0;
    std::optional<std::string> dropped;  // why it could not be done
    BACKLASH_FIELDS(what, speedup, rounds, dropped)
};

struct TrainingReport {
    Job job;
    std::int64_t steps = 0;
    std::optional<double> epochs;
    std::optional<double> steps_per_epoch;
    double seconds = 0;
    double step_ms = 0;
    std::optional<double> samples_per_second;
    std::optional<double> first_loss;
    std::optional<double> last_loss;
    std::optional<std::int64_t> nan_step;
    std::optional<double> test_accuracy;
    std::optional<double> roofline_share;
    double outside_kernels = 0;  // as a share of the step
    double probe_share = 0;      // of the wall time: controls, probes and the record
    Named<double> phase_shares;
    std::vector<PartReport> parts;
    Named<Shift> signals;
    std::optional<Growth> memory;
    std::vector<ExperimentReport> experiments;
    std::optional<std::string> error;
    BACKLASH_FIELDS(job, steps, epochs, steps_per_epoch, seconds, step_ms, samples_per_second, first_loss,
                    last_loss, nan_step, test_accuracy, roofline_share, outside_kernels, probe_share,
                    phase_shares, parts, signals, memory, experiments, error)
};

struct SoakResult {
    TrainingReport training;
    std::vector<SeriesReport> series;  // the step's first, and those of the layers last
    Named<Track> signals;              // by the second
    BACKLASH_FIELDS(training, series)
};

}  // namespace backlash::inline records
