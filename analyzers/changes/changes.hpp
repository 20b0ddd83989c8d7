#pragma once

#include <string>
#include <vector>

#include "records/results/findings.hpp"
#include "stats/intervals.hpp"

namespace backlash::analyzers {

using Pairs = std::vector<const Pair*>;

/// A turn that takes so many times as long as usual is slow, and not just noisy.
inline constexpr double held_up = 1.5;

struct Estimate {
    Ratio ratio;
    double base_ms = 0;
    double new_ms = 0;
    std::size_t samples = 0;
    std::optional<Stalls> stalls;
};

/// The factors by which unpaired sides can differ for no reason but the machine.
struct Allowance {
    double of_repeats = 1;
    double of_single_samples = 1;  // if that is more than they are always allowed
};

Ratio from_logarithms(double centre, const std::optional<stats::Interval>& interval);

bool is_paired(const ComparePlan& plan);

/// The passes that both sides of a case have.
std::vector<std::string> shared_passes(const Pair& pair);

/// The chance that any interval of a table is wrong.
inline constexpr double alpha_for_a_table = 0.05;

/// The share of it that each pass gets.
double alpha_for_a_pass(const ComparePlan& plan);

double threshold_of(const ComparePlan& plan, std::size_t index);

/// `same` if the interval lies within the threshold. `slower` or `faster` if the ratio is beyond the
/// threshold and the interval clears half of it: a margin for what no number of pairs averages out, such as
/// where the linker put the code.
Verdict verdict_for(const Ratio& ratio, double threshold);

/// With the verdict that goes with it.
void set_size(const Ratio& size, PassChange& change);

/// The log ratios of the rounds in which neither turn was held up, by another process say. Where such turns
/// are many, even a median suffers. All rounds if none was calm.
Series calm_log_ratios(const Series& before, const Series& after);

/// What one pair says of the typical execution.
double typical_log_ratio(const Series& before, const Series& after);

/// From the pairs of one case, of which at least one timed this pass.
PassChange change_of(const std::string& pass, const Pairs& pairs, const ComparePlan& plan,
                     const Allowance& luck = {});

/// For a change that is slower or faster. Without pairs it has no causes.
Finding change_finding(const PassChange& change, const Pairs& pairs, std::int64_t repeats);

/// Whether more pairs would add little. A large change is certain after four, but its size only after more.
bool is_settled(const PassChange& change);

/// Whether it is sure, but its interval would tell a reviewer little.
bool has_vague_size(const PassChange& change);

/// The largest difference between two sides' results that rounding explains.
double tolerance_of_result(const std::string& id, const std::string& result);

}  // namespace backlash::analyzers
