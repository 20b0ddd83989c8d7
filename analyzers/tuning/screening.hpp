#pragma once

// What the pairs of `tune` show.

#include <vector>

#include "records/results/tuning.hpp"

namespace backlash::analyzers {

using RemedyPairs = std::vector<const RemedyPair*>;

/// What one remedy's pairs say.
class Screening {
public:
    Screening(const JobRemedy& remedy, const RemedyPairs& all, double threshold);

    /// Its timed pairs against the rival that it met last.
    RemedyPairs pairs;
    std::optional<std::string> error;
    std::optional<Ratio> speedup;

    /// `kept`, `no_gain` or `unsure`. Where no more pairs will come, a likely gain is enough.
    RemedyOutcome by_speed(bool is_last) const;
    bool has_enough_pairs() const;

private:
    double threshold_;
    double gain_ = 0;  // these two are of the logarithm
    double error_of_gain_ = 0;
};

/// Whether first steps are the same, or what it takes to find out.
enum class Sameness { same, other, unchecked, needs_check, needs_check_of_job };

/// Of some remedies. `remedy` is the one on trial, or none for the whole choice.
Sameness sameness_of(const std::vector<JobRemedy>& remedies, const std::optional<std::string>& remedy,
                     const RemedyPairs& all);

/// Of the whole choice, from its fresh pairs alone. Nothing for too few.
std::optional<Ratio> confirmed_speedup(const RemedyPairs& all);

inline constexpr std::size_t fewest_fresh_pairs = 4;

}  // namespace backlash::analyzers
