#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/fields.hpp"
#include "base/names.hpp"
#include "records/results/history.hpp"

namespace backlash::inline records {

enum class Suspect {
    implementation,
    layout,
    reorders,
    threading,
    primitive_creation,
    denormals,
    leak,
    allocator,
    affinity,
    oversubscription,
    quota,
    contention,
    frequency,
    memory_pressure,
    debug_build,
    warmup,
    workload
};
constexpr auto spellings(Suspect) {
    return std::array{"implementation", "layout",     "reorders",  "threading",       "primitive_creation",
                      "denormals",      "leak",       "allocator", "affinity",        "oversubscription",
                      "quota",          "contention", "frequency", "memory_pressure", "debug_build",
                      "warmup",         "workload"};
}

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
    Suspect cause = Suspect::workload;
    Status status = Status::not_measurable;
    std::string evidence;
    std::optional<double> taken_back;  // the share of a drift that its experiment removed
    std::optional<std::string> fix;    // for the user's own code
    BACKLASH_FIELDS(cause, status, evidence, taken_back, fix)
};

/// A change that gave the same results and a faster whole step in a paired measurement.
struct Remedy {
    std::string summary;
    double speedup = 0;
    double low = 0;
    double high = 0;
    double before_ms = 0;
    double after_ms = 0;
    double difference = 0;
    std::string command;
    BACKLASH_FIELDS(summary, speedup, low, high, before_ms, after_ms, difference, command)
};

enum class FindingKind { gap, regression, improvement, drift, memory, environment };
constexpr auto spellings(FindingKind) {
    return std::array{"gap", "regression", "improvement", "drift", "memory", "environment"};
}

/// What a slow pass was held against.
enum class Baseline {
    forward,      // its work at the rate of the forward pass
    reorders,     // the same, with the reorders that the pass needs counted in
    elementwise,  // the case with the same output and no broadcast
    roofline
};
constexpr auto spellings(Baseline) {
    return std::array{"forward", "reorders", "twin", "roofline"};
}

struct Reproduction {
    std::string backlash;
    std::optional<std::string> benchdnn;
    BACKLASH_FIELDS(backlash, benchdnn)
};

/// How a gap in a log fared when its layer was run on this machine.
struct Replay {
    bool reproduced = false;
    std::string summary;
    std::vector<std::string> differences;  // from the log's run
    BACKLASH_FIELDS(reproduced, summary, differences)
};

struct Finding {
    FindingKind kind = FindingKind::environment;
    std::string summary;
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
    std::optional<double> onset;    // in steps
    std::optional<double> bytes_per_second;
    std::optional<double> seconds_to_exhaustion;
    std::vector<Cause> causes;
    std::optional<Remedy> remedy;
    std::optional<std::string> no_remedy;  // why there is none
    std::optional<std::string> advice;     // what to do, where no experiment has tried it
    std::optional<Reproduction> reproduce;
    std::optional<Replay> replay;
    BACKLASH_FIELDS(kind, summary, case_, pass, commit, shape, machine, against, ratio, low, high, lost_ms,
                    onset, bytes_per_second, seconds_to_exhaustion, causes, remedy, no_remedy, advice,
                    reproduce, replay)
};

}  // namespace backlash::inline records
