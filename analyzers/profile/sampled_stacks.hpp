#pragma once

#include <map>

#include "records/samples/record.hpp"

namespace backlash::analyzers {

/// The part of a profile's record that counts, added up. It points into the record.
class SampledStacks {
public:
    /// Throws InputError if a line refers to what no earlier one has.
    explicit SampledStacks(const Record& record);

    struct Stack {
        const SampleKind* kind;
        std::vector<const Frame*> frames;  // the outermost first
        double ms;

        /// The innermost in the user's own code, or null.
        const Frame* own_line() const;
    };

    std::vector<const ProfileStretch*> stretches;
    std::vector<Stack> stacks;
    std::map<int, RankSteps> ranks;
    double evaluation_ms = 0;  // in stretches that are left out for it

    /// The first rank, which stands for the job. Null without steps.
    const RankSteps* leader() const { return ranks.empty() ? nullptr : &ranks.begin()->second; }
    /// Whether its thread is the one on whose time the step waits.
    bool is_leading(const Stack& stack) const;

private:
    void choose_stretches(const Record& record);
};

/// Not of an installed package, of the language's own library, or of ours.
bool is_users_own(const Frame& frame);

}  // namespace backlash::analyzers
