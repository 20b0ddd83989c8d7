#pragma once

// What a soak trains, and the parts that its step is made of.

#include <optional>
#include <string>
#include <vector>

#include "base/fields.hpp"
#include "base/names.hpp"
#include "cases/planned_case.hpp"

namespace backlash::inline cases {

enum class Optimizer { sgd, momentum, adam };

constexpr auto spellings(Optimizer) {
    return std::array{"sgd", "momentum", "adam"};
}

/// In place of a folder of data.
inline constexpr const char* synthetic_data = "synthetic";

/// What the name of a result starts with.
inline constexpr const char* gradient_of_layer = "gradient of ";

/// A model, or cases whose passes are looped.
struct Job {
    std::string model;
    std::vector<PlannedCase> cases;
    Optimizer optimizer = Optimizer::sgd;
    double rate = 0;
    std::int64_t batch = 1;
    std::string data;
    bool vary_shapes = false;
    /// A process that takes only a few steps starts sooner with the first so many.
    std::optional<std::int64_t> most_examples;
    /// Only in records of version 0.1.0, where it says that the step had an added stage of divisions.
    std::optional<bool> divides_gradient;
    BACKLASH_FIELDS(model, cases, optimizer, rate, batch, data, vary_shapes, most_examples, divides_gradient)
};

enum class Phase { data, forward, backward, update, creation, other };

constexpr auto spellings(Phase) {
    return std::array{"data", "forward", "backward", "update", "creation", "other"};
}

inline Phase phase_of(std::string_view pass) {
    if (pass == pass::fwd || pass == "forward") return Phase::forward;
    return pass.starts_with(pass::bwd) || pass.starts_with("backward") ? Phase::backward : Phase::other;
}

/// A piece of the step that is timed by itself.
struct Part {
    std::string name;
    Phase phase = Phase::other;
    // The rest is for a layer's pass.
    std::optional<std::string> case_;
    std::optional<std::string> pass;
    std::optional<std::string> impl;
    std::int64_t repeats = 1;
    BACKLASH_FIELDS(name, phase, case_, pass, impl, repeats)
};

/// A job as the worker has set it up.
struct JobPlan {
    std::vector<Part> parts;
    std::optional<double> steps_per_epoch;
    BACKLASH_FIELDS(parts, steps_per_epoch)
};

/// What `--inject` can plant. No analyzer is told of it.
enum class Fault { leak, fragmentation, denormals, affinity, neighbour, churn };

constexpr auto spellings(Fault) {
    return std::array{"leak", "fragmentation", "denormals", "affinity", "neighbour", "churn"};
}

}  // namespace backlash::inline cases
