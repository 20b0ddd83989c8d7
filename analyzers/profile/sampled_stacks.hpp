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
        /// Whether a loader's worker is making a batch.
        bool fetches() const;
        bool creates_primitive() const;
    };

    std::vector<const ProfileStretch*> stretches;
    std::vector<Stack> stacks;
    std::map<int, RankSteps> ranks;
    double evaluation_ms = 0;  // in stretches that are left out for it

    /// The first rank, which stands for the job. Null without steps.
    const RankSteps* leader() const { return ranks.empty() ? nullptr : &ranks.begin()->second; }
    /// Whether its thread is the one on whose time the step waits.
    bool is_leading(const Stack& stack) const;

    /// With no time. Throws InputError if there is no such kind of sample.
    Stack stack_of(int kind) const;

private:
    void choose_stretches(const Record& record);

    std::vector<std::pair<int, const Frame*>> nodes_;  // each with its parent
    std::vector<const SampleKind*> kinds_;
};

/// Not of an installed package, of the language's own library, or of ours.
bool is_users_own(const Frame& frame);

/// The same for a function, of whose file nothing need be known.
bool is_own_function(const Frame& frame);

/// A comprehension or a lambda, which to a reader is a part of the function around it.
bool is_expression(const Frame& frame);

/// As a flame graph shows it.
std::string label_of(const Frame& frame, bool with_place = true);

struct ProgressPace {
    double steps = 0;
    double step_ms = 0;
};

/// In the last seconds of a job's progress lines, by when they arrived. Nothing if they are too few.
std::optional<ProgressPace> pace_in(const LoggedSeries& series, double last_seconds);

}  // namespace backlash::analyzers
