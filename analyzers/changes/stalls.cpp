#include "analyzers/changes/stalls.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "stats/confidence_sequence.hpp"

namespace backlash::analyzers {
namespace {

/// A stall that is expected so many times goes unseen once in twenty.
constexpr double expected_to_be_seen = 3;

/// A shared machine's own stalls often put half as much on one side of a long pair.
constexpr double large_stalls = 0.02;

/// What one process of a long pair took, without the time for which it was kept from a CPU.
struct SideCosts {
    double total_ms = 0;
    Series turn_ms;
    Series typical_ms;  // each turn's median execution
    Series stalls_ms;   // what each run of slow turns lost
};

/// The mean execution of each turn. Some of the waiting was before the first began, so it can only excuse
/// what a turn took beyond `usual_ms`.
Series without_waiting(const Turns& turns, double usual_ms) {
    Series ms = turns.costs->mean_ms;
    for (std::size_t turn = 0; turn < ms.size(); ++turn) {
        ms[turn] =
            std::max(ms[turn] - turns.costs->waited_ms[turn] / turns.repeats, std::min(ms[turn], usual_ms));
    }
    return ms;
}

SideCosts costs_of(const Turns& turns, std::size_t first) {
    // Most turns may have waited, so their own median will not do.
    const double usual_ms = stats::median(without_waiting(turns, std::ranges::min(turns.costs->mean_ms)));
    const Series mean_ms = without_waiting(turns, usual_ms);
    SideCosts costs;
    bool was_slow = false;
    for (std::size_t turn = first; turn < mean_ms.size(); ++turn) {
        costs.total_ms += costs.turn_ms.emplace_back(mean_ms[turn] * turns.repeats);
        costs.typical_ms.push_back(std::min(turns.ms[turn], mean_ms[turn]));
        const bool is_slow = mean_ms[turn] > held_up * usual_ms;
        if (is_slow && !was_slow) costs.stalls_ms.push_back(0);
        if (is_slow) costs.stalls_ms.back() += (mean_ms[turn] - usual_ms) * turns.repeats;
        was_slow = is_slow;
    }
    return costs;
}

struct LongPair {
    SideCosts base;
    SideCosts new_;
    double expected_ms = 0;  // for the new side, if all its executions had changed like the typical one
    double executions = 0;   // of each side
    Series excess_ms;        // of the new side over what was expected, block by block
};

/// A block is long enough for one held-up spell of the machine to fall on both sides within it.
Series excess_in_blocks(const LongPair& pair, bool takes_turns) {
    constexpr double block_ms = 40;
    const std::size_t rounds = pair.base.turn_ms.size();
    const auto blocks = static_cast<std::size_t>(
        takes_turns ? std::clamp(pair.base.total_ms / block_ms, 1.0, static_cast<double>(rounds)) : 1);
    Series excess(blocks);
    for (std::size_t round = 0; round < rounds; ++round) {
        excess[round * blocks / rounds] +=
            pair.new_.turn_ms[round] - pair.base.turn_ms[round] * pair.expected_ms / pair.base.total_ms;
    }
    return excess;
}

std::vector<LongPair> long_pairs_in(const Pairs& pairs, const std::string& pass, bool takes_turns) {
    // The first of so many parts is left out: a slow start is paid once, and is no stall.
    constexpr std::size_t parts = 10;
    std::vector<LongPair> found;
    for (const Pair* pair : pairs) {
        const Turns* before = pair->base.side.turns.find(pass);
        const Turns* after = pair->new_.side.turns.find(pass);
        if (before == nullptr || after == nullptr || !before->costs || !after->costs) continue;
        const std::size_t first = before->ms.size() / parts;
        LongPair& one = found.emplace_back(LongPair{costs_of(*before, first), costs_of(*after, first)});
        one.expected_ms =
            one.base.total_ms * std::exp(typical_log_ratio(one.base.typical_ms, one.new_.typical_ms));
        one.executions = static_cast<double>(before->ms.size() - first) * before->repeats;
        one.excess_ms = excess_in_blocks(one, takes_turns);
    }
    return found;
}

struct PooledCosts {
    double base_ms = 0;
    double new_ms = 0;
    double expected_ms = 0;
    double astray_ms = 0;  // from what was expected, either way
    double executions = 0;

    double ratio() const { return new_ms / expected_ms; }
    /// By the side that has the stalls.
    double lost_ms() const { return ratio() > 1 ? new_ms - expected_ms : base_ms * (1 - ratio()); }
    /// The machine's own stalls fall on one side in some pairs, and on the other in as many.
    bool is_one_sided() const {
        constexpr double least_net_share = 1.0 / 3;  // twice as much on one side
        return std::abs(new_ms - expected_ms) > least_net_share * astray_ms;
    }
};

PooledCosts pool_costs(const std::vector<LongPair>& pairs) {
    PooledCosts pooled;
    for (const LongPair& pair : pairs) {
        pooled.base_ms += pair.base.total_ms;
        pooled.new_ms += pair.new_.total_ms;
        pooled.expected_ms += pair.expected_ms;
        pooled.astray_ms += std::abs(pair.new_.total_ms - pair.expected_ms);
        pooled.executions += pair.executions;
    }
    return pooled;
}

/// What the machine did to one side can cancel the other's stalls, so that takes a few pairs to rule out.
bool may_be_masked(const std::vector<LongPair>& pairs, double threshold) {
    constexpr std::size_t pairs_to_rule_it_out = 3;
    const auto loses_much = [&](const SideCosts& side) {
        return std::reduce(side.stalls_ms.begin(), side.stalls_ms.end()) > 2 * threshold * side.total_ms;
    };
    return pairs.size() < pairs_to_rule_it_out && loses_much(pairs.front().base) &&
           loses_much(pairs.front().new_);
}

/// The last of the parts that add up to so much, from the largest down. Nothing if all are too little.
std::optional<double> last_part_of(Series parts, double sum) {
    std::ranges::sort(parts, std::greater());
    for (const double part : parts) {
        if ((sum -= part) <= 0) return part;
    }
    return std::nullopt;
}

/// One bet on each block. Between equal sides either is as likely to lose more in it, whatever the machine
/// does. A process can be unlucky throughout, so it takes three pairs to win.
bool wins_the_bets(const std::vector<LongPair>& pairs, bool is_on_new_side, double alpha) {
    constexpr double most_share_of_a_pair = 0.4;
    const double riches = 2 / alpha;
    double wealth = 1;
    Series sizes;
    for (const LongPair& pair : pairs) {
        // A block of the size that holds most of the difference wins in full, so those without a stall
        // hardly count. That goes by no sign, and keeps the game fair.
        for (const double ms : pair.excess_ms) sizes.push_back(std::abs(ms));
        const double cap = last_part_of(sizes, std::reduce(sizes.begin(), sizes.end()) * 3 / 4).value_or(0);
        if (cap <= 0) continue;
        Series payoffs;
        for (const double ms : pair.excess_ms) payoffs.push_back((is_on_new_side ? ms : -ms) / cap);
        wealth *= std::min(stats::wealth_from_bets(payoffs), std::pow(riches, most_share_of_a_pair));
    }
    return wealth >= riches;
}

/// The margin of error of the lost time, as a share of it: by how the blocks scatter, or the pairs if that is
/// more.
double margin_of_loss(const std::vector<LongPair>& pairs, const PooledCosts& pooled, double alpha) {
    const double excess_ms = pooled.new_ms - pooled.expected_ms;
    Series of_blocks;
    Series of_pairs;
    for (const LongPair& pair : pairs) {
        const double due_ms = excess_ms * pair.expected_ms / pooled.expected_ms;
        of_pairs.push_back(pair.new_.total_ms - pair.expected_ms - due_ms);
        for (const double ms : pair.excess_ms) {
            of_blocks.push_back(ms - due_ms / static_cast<double>(pair.excess_ms.size()));
        }
    }
    const double error_ms =
        std::sqrt(std::max(stats::sum_of_squares(of_blocks), stats::sum_of_squares(of_pairs)));
    return stats::critical_t(alpha, static_cast<double>(of_blocks.size() - 1)) * error_ms /
           std::abs(excess_ms);
}

/// Whether one side seems to lose time. Under a small threshold, the machine alone would keep every pass
/// under suspicion, so a small loss must also stand out from the scatter of the blocks.
bool seems_to_stall(const std::vector<LongPair>& pairs, const PooledCosts& pooled, const PassChange& change) {
    constexpr double chance_of_a_false_lead = 0.05;
    const double size = std::abs(std::log(pooled.ratio()));
    // The first look may have met only one of the stalls.
    const auto exceeds = [&](double share) { return size > std::log1p(share) / (pairs.size() == 1 ? 2 : 1); };
    if (!pooled.is_one_sided() || !exceeds(change.threshold)) return false;
    // They cannot hide a pass that is slower already, so its short look is only for large ones.
    if (change.verdict == Verdict::slower) return size > large_stalls;
    if (exceeds(large_stalls)) return true;
    return pairs.front().excess_ms.size() > 1 && margin_of_loss(pairs, pooled, chance_of_a_false_lead) < 1;
}

/// Half of the lost time is in stalls of this length or more. Nothing if it is spread over most turns.
std::optional<double> length_of_a_stall(const std::vector<LongPair>& pairs, const PooledCosts& pooled) {
    Series lengths;
    for (const LongPair& pair : pairs) {
        const Series& own = (pooled.ratio() > 1 ? pair.new_ : pair.base).stalls_ms;
        lengths.insert(lengths.end(), own.begin(), own.end());
    }
    return last_part_of(lengths, pooled.lost_ms() / 2);
}

/// All pairs of jobs count their stalls, but only a long one gets beyond their first steps. Starting takes so
/// long that there are few pairs, so it comes late.
bool needs_long_steps(const PassChange& change, bool is_late, double long_ms) {
    constexpr std::size_t pairs_for_a_suspicion = 4;
    if (change.pacing != Pacing::steps) return false;
    if (change.may_leak || (change.stalls && change.samples >= pairs_for_a_suspicion)) return true;
    const double step_ms = std::min(change.base_ms, change.new_ms);
    const bool has_had_one = change.saw_all_steps || change.rarest_stall.value_or(0) * step_ms > long_ms / 2;
    return is_late && !has_had_one && change.verdict != Verdict::slower;
}

}  // namespace

void add_stalls(const Pairs& pairs, const ComparePlan& plan, PassChange& change) {
    // Google Benchmark runs each side by itself, and gives only the mean of each repetition.
    const bool takes_turns = plan.base.kind != SideKind::gbench;
    const std::vector<LongPair> all = long_pairs_in(pairs, change.pass, takes_turns);
    if (all.empty()) return;
    const PooledCosts pooled = pool_costs(all);
    change.long_pairs = all.size();
    change.rarest_stall = std::max(std::floor(pooled.executions / expected_to_be_seen), 1.0);
    // Each pair of jobs takes the same first steps again.
    if (change.pacing) change.rarest_stall = std::ranges::max(all, {}, &LongPair::executions).executions;
    const double size = std::log(pooled.ratio());
    const bool stands_out = seems_to_stall(all, pooled, change);
    const bool is_masked =
        change.verdict != Verdict::slower && may_be_masked(all, std::max(change.threshold, large_stalls));
    if (!stands_out && !is_masked) return;

    const double alpha = alpha_for_a_pass(plan);
    Stalls& stalls =
        change.stalls.emplace(Stalls{pooled.ratio(), change.low && wins_the_bets(all, size > 0, alpha)});
    if (stands_out && takes_turns) stalls.ms = length_of_a_stall(all, pooled);
    if (stalls.ms) stalls.one_in = std::max(pooled.executions * *stalls.ms / pooled.lost_ms(), 1.0);

    const Ratio typical = change.size();
    change.ratio *= stalls.ratio;
    (size > 0 ? change.new_ms : change.base_ms) *= std::exp(std::abs(size));
    if (!typical.low) return;
    if (stalls.sure) {
        // As for a count, it may be less or more by a factor.
        const double reach = std::exp(margin_of_loss(all, pooled, alpha));
        const auto [less, more] = std::minmax({size / reach - size, size * reach - size});
        change.low = change.ratio / std::exp(std::hypot(std::log(*typical.low / typical.ratio), less));
        change.high = change.ratio * std::exp(std::hypot(std::log(*typical.high / typical.ratio), more));
    } else {
        *change.low *= std::min(stalls.ratio, 1.0);
        *change.high *= std::max(stalls.ratio, 1.0);
    }
    const Verdict with_stalls = verdict_for(change.size(), change.threshold);
    change.verdict = stalls.sure || with_stalls == change.verdict ? with_stalls : Verdict::unresolved;
}

double long_pair_ms(const PassChange& change, bool is_decided, const ComparePlan& plan,
                    const CaseBudget& budget) {
    // By default 1.5 s, in which stalls of 45 ms that add 10% come three times.
    constexpr double least_share_of_budget = 1.0 / 20;
    constexpr double most_share_of_budget = 1.0 / 6;  // for each side, over all passes
    constexpr double executions_wanted = 100;
    constexpr double fewest_executions = 10;  // the usual pairs have as many between them
    // A pair can win only so much, so more stalls in it would be wasted.
    constexpr double stalls_in_a_pair = 4;
    constexpr double shortest_share = 0.15;  // of the first long pair
    // The usual pairs go first, since they settle the typical execution far sooner.
    constexpr double latest_share_of_budget = 1.0 / 3;
    const bool is_due = is_decided || change.stalls || change.may_leak ||
                        budget.spent_ms >= latest_share_of_budget * budget.ms;
    if (!plan.has_long_pairs || !is_due) return 0;
    const double ms = std::min(change.base_ms, change.new_ms);
    if (change.pacing) {
        const bool is_late = is_decided || budget.spent_ms >= 2 * latest_share_of_budget * budget.ms;
        const double long_ms = least_share_of_budget * budget.ms;
        return needs_long_steps(change, is_late, long_ms) ? long_ms : 0;
    }
    const double full_ms = std::min(std::max(least_share_of_budget * budget.ms, executions_wanted * ms),
                                    most_share_of_budget * budget.ms / static_cast<double>(budget.passes));
    // Only these verdicts could hide a regression, so the others get a short look.
    const bool could_hide = change.verdict == Verdict::same || change.verdict == Verdict::faster;
    const double look_ms = could_hide ? full_ms : std::max(shortest_share * full_ms, fewest_executions * ms);
    if (!change.rarest_stall) return full_ms < fewest_executions * ms ? 0 : look_ms;
    if (change.may_leak) return full_ms;
    if (!change.stalls) {
        const double seen_ms = expected_to_be_seen * *change.rarest_stall * ms;
        return could_hide && change.long_pairs == 1 && seen_ms < full_ms / 3 ? full_ms : 0;
    }
    if (plan.base.kind == SideKind::gbench) return full_ms;
    return std::clamp(stalls_in_a_pair * change.stalls->one_in.value_or(0) * ms, shortest_share * full_ms,
                      full_ms);
}

bool awaits_long_pair(const PassChange& change, double next_long_pair_ms) {
    return next_long_pair_ms > 0 && (change.may_leak || !(change.stalls && change.stalls->sure));
}

}  // namespace backlash::analyzers
