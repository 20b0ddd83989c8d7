#include "analyzers/changes/stalls.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "stats/confidence_sequence.hpp"

namespace backlash::analyzers {
namespace {

/// What one process of a long pair took, without the time for which it was kept from a CPU.
struct SideCosts {
    double total_ms = 0;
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
        costs.total_ms += mean_ms[turn] * turns.repeats;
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
};

std::vector<LongPair> long_pairs_in(const Pairs& pairs, const std::string& pass) {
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

/// One bet for each pair, since a process can be unlucky throughout. Between equal sides either is as likely
/// to lose more, whatever the machine does. A pair that met no stall hardly counts.
double wealth_from_pairs(const std::vector<LongPair>& pairs, bool is_on_new_side, double threshold) {
    // A loss of twice the threshold wins a bet in full.
    constexpr double least_cap = 0.01;
    const double cap = std::max(2 * std::log1p(threshold), least_cap);
    Series payoffs;
    for (const LongPair& pair : pairs) {
        const double lost = std::log(pair.new_.total_ms / pair.expected_ms);
        payoffs.push_back((is_on_new_side ? lost : -lost) / cap);
    }
    return stats::wealth_from_bets(payoffs);
}

/// In logarithms, by how the pairs scatter around the pooled ratio.
double margin_of_ratio(const std::vector<LongPair>& pairs, const PooledCosts& pooled, double alpha) {
    Series residuals;
    for (const LongPair& pair : pairs) {
        residuals.push_back(pair.new_.total_ms / pooled.new_ms - pair.expected_ms / pooled.expected_ms);
    }
    const auto count = static_cast<double>(pairs.size());
    return stats::critical_t(alpha, count - 1) *
           std::sqrt(stats::sum_of_squares(residuals) * count / (count - 1));
}

/// Half of the lost time is in stalls of this length or more. Nothing if it is spread over most turns.
std::optional<double> length_of_a_stall(const std::vector<LongPair>& pairs, const PooledCosts& pooled) {
    Series lengths;
    for (const LongPair& pair : pairs) {
        const Series& own = (pooled.ratio() > 1 ? pair.new_ : pair.base).stalls_ms;
        lengths.insert(lengths.end(), own.begin(), own.end());
    }
    std::ranges::sort(lengths, std::greater());
    double sum = 0;
    for (const double ms : lengths) {
        if ((sum += ms) >= pooled.lost_ms() / 2) return ms;
    }
    return std::nullopt;
}

}  // namespace

void add_stalls(const Pairs& pairs, const ComparePlan& plan, PassChange& change) {
    // A stall that is expected so many times goes unseen once in twenty.
    constexpr double expected_to_be_seen = 3;
    const std::vector<LongPair> all = long_pairs_in(pairs, change.pass);
    if (all.empty()) return;
    const PooledCosts pooled = pool_costs(all);
    change.rarest_stall = std::max(std::floor(pooled.executions / expected_to_be_seen), 1.0);
    const double size = std::log(pooled.ratio());
    const bool stands_out = std::abs(size) > std::log1p(change.threshold) && pooled.is_one_sided();
    if (!stands_out && !may_be_masked(all, change.threshold)) return;

    const double alpha = alpha_for_a_pass(plan);
    Stalls& stalls = change.stalls.emplace(Stalls{
        pooled.ratio(), change.low && wealth_from_pairs(all, size > 0, change.threshold) >= 2 / alpha});
    // Google Benchmark gives only the mean of each repetition.
    if (stands_out && plan.base.kind != SideKind::gbench) stalls.ms = length_of_a_stall(all, pooled);
    if (stalls.ms) stalls.one_in = std::max(pooled.executions * *stalls.ms / pooled.lost_ms(), 1.0);

    const Ratio typical = change.size();
    change.ratio *= stalls.ratio;
    (size > 0 ? change.new_ms : change.base_ms) *= std::exp(std::abs(size));
    if (!typical.low) return;
    if (stalls.sure) {
        const double margin = margin_of_ratio(all, pooled, alpha);
        // Stalls that come at fixed counts scatter too little, and each process ends before its next one.
        const double unseen =
            stalls.one_in ? std::abs(size) * std::sqrt(*stalls.one_in / pooled.executions) : 0;
        const auto reach = [&](double end, bool is_far) {
            return std::exp(
                std::hypot(std::log(end / typical.ratio), is_far ? std::max(margin, 2 * unseen) : margin));
        };
        change.low = change.ratio / reach(*typical.low, size < 0);
        change.high = change.ratio * reach(*typical.high, size > 0);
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
    // Each pair has one vote, so more stalls in it would be wasted.
    constexpr double stalls_in_a_pair = 1.5;
    constexpr double shortest_share = 0.15;  // of the first long pair
    // The usual pairs go first, since they settle the typical execution far sooner.
    constexpr double latest_share_of_budget = 1.0 / 3;
    const bool is_due = is_decided || change.stalls || budget.spent_ms >= latest_share_of_budget * budget.ms;
    if (!plan.has_long_pairs || !is_due) return 0;
    const double ms = std::min(change.base_ms, change.new_ms);
    const double full_ms = std::min(std::max(least_share_of_budget * budget.ms, executions_wanted * ms),
                                    most_share_of_budget * budget.ms / static_cast<double>(budget.passes));
    if (!change.rarest_stall) return full_ms < fewest_executions * ms ? 0 : full_ms;
    if (!change.stalls) return 0;
    if (plan.base.kind == SideKind::gbench) return full_ms;
    return std::clamp(stalls_in_a_pair * change.stalls->one_in.value_or(0) * ms, shortest_share * full_ms,
                      full_ms);
}

bool awaits_stalls(const PassChange& change, double next_long_pair_ms) {
    return next_long_pair_ms > 0 && !(change.stalls && change.stalls->sure);
}

}  // namespace backlash::analyzers
