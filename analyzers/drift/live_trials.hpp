#pragma once

#include "analyzers/drift/outcomes.hpp"

namespace backlash::analyzers {

/// What the experiments on a live job showed of one slowdown.
struct LiveTrials {
    std::vector<const LiveTrial*> all;
    double threshold = 0;
    Track slowdowns;  // against the early step, by the second

    struct Proof {
        const LiveTrial* trial;
        std::optional<Ratio> gain;  // beyond what it gained before the slowdown, if that is known
        bool has_control = false;
        double slowdown = 1;  // at that time
    };

    /// From the last that ran while the job was slow.
    std::optional<Proof> proof_by(Intervention what) const;
};

/// Its interval holds wherever the trial was ended.
std::optional<Ratio> speedup_in(const LiveTrial& live);
/// Whether more rounds would add little.
bool is_decided(const LiveTrial& live, double threshold);

/// The last of its kind that could tell, or else that came nearest to it. Null if there is none.
const LiveTrial* last_trial(const std::vector<const LiveTrial*>& trials, Intervention what, double threshold);

}  // namespace backlash::analyzers
