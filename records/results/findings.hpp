#pragma once

#include "records/results/breakdown.hpp"
#include "records/results/evidence.hpp"

namespace backlash::inline records {

enum class Status {
    confirmed,  // an experiment removed or reproduced the effect
    suspected,  // only a signal agrees
    ruled_out,
    not_measurable
};
constexpr auto spellings(Status) {
    return std::array{"confirmed", "suspected", "ruled_out", "not_measurable"};
}

struct Cause {
    std::string cause;
    Status status = Status::not_measurable;
    Evidence evidence;                 // none where the finding's own is all
    std::optional<double> taken_back;  // the share of a drift that its experiment removed
    /// For the user's own code. Of a cause that is not blamed, how to find out.
    std::optional<std::string> fix;
    std::optional<double> explains;   // the share of a drift that its signal accounts for
    std::optional<std::string> code;  // the fix as lines of Python, where an experiment has tried them
    BACKLASH_FIELDS(cause, status, evidence, taken_back, fix, explains, code)

    bool is_blamed() const { return status == Status::confirmed || status == Status::suspected; }
};

/// What stands for the job's time.
enum class JobTime {
    wall,
    onednn,  // execution and creation, in a log without timestamps
    suite    // a step of its layers, with their repeats
};
constexpr auto spellings(JobTime) {
    return std::array{"wall", "onednn", "suite"};
}

/// What a layer's speed-up should give the job. It is worked out, and not measured.
struct JobGain {
    double speedup = 0;
    double low = 0;
    double high = 0;
    double layer_share = 0;
    JobTime share_of = JobTime::wall;
    BACKLASH_FIELDS(speedup, low, high, layer_share, share_of)
};

/// A change that gave the same results and a faster layer, over all its passes, in a paired measurement.
struct Remedy {
    std::string summary;
    double speedup = 0;
    double low = 0;
    double high = 0;
    double before_ms = 0;
    double after_ms = 0;
    double difference = 0;
    std::string command;
    std::optional<JobGain> job;
    std::optional<std::string> pytorch;  // what comes nearest there
    BACKLASH_FIELDS(summary, speedup, low, high, before_ms, after_ms, difference, command, job, pytorch)
};

enum class FindingKind { gap, regression, improvement, drift, memory, environment, hotspot };
constexpr auto spellings(FindingKind) {
    return std::array{"gap", "regression", "improvement", "drift", "memory", "environment", "hotspot"};
}

struct Reproduction {
    std::string backlash;
    std::optional<std::string> benchdnn;
    BACKLASH_FIELDS(backlash, benchdnn)
};

/// How a gap in a log fared when its layer was run on this machine.
struct Replay {
    bool reproduced = false;
    Evidence summary;
    std::vector<seen::Unmatched> differences;  // from the log's run
    BACKLASH_FIELDS(reproduced, summary, differences)
};

struct Finding {
    FindingKind kind = FindingKind::environment;
    Evidence summary;  // the claim first
    std::optional<std::string> case_;
    std::optional<std::string> pass;
    std::optional<std::string> commit;
    std::optional<ChangeShape> shape;  // in a history
    std::optional<std::string> machine;
    std::optional<Baseline> against;
    std::optional<double> ratio;
    std::optional<double> low;
    std::optional<double> high;
    std::optional<double> lost_ms;  // in each step, counting the layer's repeats
    std::optional<double> lost_share;
    std::optional<JobTime> share_of;
    std::optional<double> onset;  // in steps
    std::optional<double> bytes_per_second;
    std::optional<double> seconds_to_exhaustion;
    std::vector<Cause> causes;
    std::optional<Remedy> remedy;
    std::optional<Observation> no_remedy;  // why there is none
    std::optional<Reproduction> reproduce;
    std::optional<Replay> replay;
    std::optional<Whose> side;         // that has the drift or the growth, where there are two
    std::vector<Place> where;          // the largest first
    std::optional<std::string> layer;  // its path in a user's model
    std::optional<Breakdown> time;
    std::optional<Breakdown> base_time;
    BACKLASH_FIELDS(kind, summary, case_, pass, commit, shape, machine, against, ratio, low, high, lost_ms,
                    lost_share, share_of, onset, bytes_per_second, seconds_to_exhaustion, causes, remedy,
                    no_remedy, reproduce, replay, side, where, layer, time, base_time)

    /// What the base has too is no fault of the change.
    bool is_shared() const { return side == Whose::both; }

    Finding& sized(const Ratio& size) {
        ratio = size.ratio;
        low = size.low;
        high = size.high;
        return *this;
    }
};

/// Something that may be a finding, where the measurement could not tell.
struct Doubt {
    std::string case_;
    std::string pass;
    Evidence summary;
    BACKLASH_FIELDS(case_, pass, summary)
};

}  // namespace backlash::inline records
