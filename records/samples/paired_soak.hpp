#pragma once

// The lines of a paired soak: one long-lived process of each side, and each the other's control.

#include "records/samples/soak.hpp"

namespace backlash::inline records {

enum class Whose { base, new_, both };

constexpr auto spellings(Whose) {
    return std::array{"base", "new", "both"};
}

struct PairedSoakPlan {
    static constexpr const char* tag = "paired_soak";
    std::size_t index = 0;  // into the comparison's cases
    SoakPlan base;
    SoakPlan new_;
    BACKLASH_FIELDS(index, base, new_)
};

/// A stretch in which the sides took the same steps, turn by turn.
struct PairedStretch {
    static constexpr const char* tag = "paired_stretch";
    std::size_t index = 0;
    TrainingSample base;
    TrainingSample new_;
    double log_ratio = 0;                 // of the typical round, new over base
    std::vector<double> part_log_ratios;  // likewise, in the order of the plan
    std::vector<double> usual_part_ms;    // the base's medians, to which those apply
    BACKLASH_FIELDS(index, base, new_, log_ratio, part_log_ratios, usual_part_ms)
};

/// An experiment on one side. It has one of the two.
struct PairedTrial {
    static constexpr const char* tag = "paired_trial";
    std::size_t index = 0;
    Whose side = Whose::new_;
    std::optional<SoakTrial> trial;
    std::optional<MemoryTrial> release;
    BACKLASH_FIELDS(index, side, trial, release)
};

/// All those lines in one, as a bisection has them.
struct WholeSoak {
    PairedSoakPlan plan;
    std::vector<PairedStretch> stretches;
    std::vector<PairedTrial> trials;
    BACKLASH_FIELDS(plan, stretches, trials)
};

}  // namespace backlash::inline records
