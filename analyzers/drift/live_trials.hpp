#pragma once

#include "analyzers/drift/outcomes.hpp"

namespace backlash::analyzers {

struct JudgedTrial {
    const LiveTrial* live = nullptr;
    std::optional<Ratio> gain;
    bool has_cured = false;  // the part that was slow stayed fast after it
};

/// What the experiments on a live job showed of one slowdown.
struct LiveTrials {
    std::vector<JudgedTrial> all;
    double threshold = 0;
    Track slowdowns;  // against the early step, by the second

    struct Proof {
        JudgedTrial trial;  // without what it gained before the slowdown, if that is known
        bool has_control = false;
        double slowdown = 1;  // at that time
    };

    /// From the last that ran while the job was slow.
    std::optional<Proof> proof_by(Intervention what) const;
};

/// Of its turns. The interval holds wherever the trial was ended.
std::optional<Ratio> speedup_in(const LiveTrial& live);
/// Whether more rounds would add little.
bool is_decided(const std::optional<Ratio>& gain, double threshold);

/// The last of its kind that could tell, or else that came nearest to it.
std::optional<JudgedTrial> last_trial(const std::vector<JudgedTrial>& trials, Intervention what,
                                      double threshold);

}  // namespace backlash::analyzers
