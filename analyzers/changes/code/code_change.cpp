#include "analyzers/changes/code/code_change.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "analyzers/changes/code/function_costs.hpp"
#include "analyzers/changes/parts.hpp"

namespace backlash::analyzers {
namespace {

/// Of one function, pair by pair, with the sign that makes a change in the direction of the whole positive.
struct Gain {
    const FunctionCost* cost;
    Series ms;
    double variance;

    double size() const { return stats::mean(ms); }

    /// A function with a sample in few pairs could look steadier than counting allows.
    double margin(double alpha) const {
        return std::max(stats::margin_of_mean(ms, alpha), 2 * std::sqrt(variance));
    }

    Gain with(const Gain& other) const {
        Gain sum{cost, ms, variance + other.variance};
        std::ranges::transform(ms, other.ms, sum.ms.begin(), std::plus());
        return sum;
    }
};

/// Takes out each gain that a loss of its size matches, as when a function is renamed.
void drop_moved(std::vector<Gain>& gains, std::vector<Gain>& losses, double alpha) {
    std::erase_if(gains, [&](const Gain& gain) {
        const auto left_over = [&](const Gain& loss) { return std::abs(gain.size() + loss.size()); };
        const auto nearest = std::ranges::min_element(losses, {}, left_over);
        if (nearest == losses.end() ||
            left_over(*nearest) > std::min(gain.with(*nearest).margin(alpha), gain.size() / 2)) {
            return false;
        }
        losses.erase(nearest);
        return true;
    });
}

/// The parts of one function that have changed are one change again.
void add_change(const Gain& gain, double margin, double sign, std::vector<FunctionChange>& changes) {
    const FunctionChange& about = gain.cost->about;
    auto found = std::ranges::find_if(changes, [&](const FunctionChange& other) {
        return other.function == about.function && other.file == about.file && other.waits == about.waits &&
               other.runs_model == about.runs_model;
    });
    if (found != changes.end()) found->base_ms += about.base_ms;
    FunctionChange& change = found != changes.end() ? *found : changes.emplace_back(about);
    change.change_ms += sign * gain.size();
    change.low += sign * gain.size() - margin;
    change.high += sign * gain.size() + margin;
}

std::vector<FunctionChange> sure_changes(const PassChange& change,
                                         const std::vector<const PairedProfile*>& profiles) {
    constexpr std::size_t fewest_pairs = 4;
    constexpr double least_share = 0.001;
    constexpr double chance_of_a_false_loss = 0.01;
    // Where the whole has not changed, a function that has would be the only alarm.
    const double chance = change.differs() ? alpha_for_a_table : alpha_for_a_table / 5;
    if (profiles.size() < fewest_pairs) return {};
    std::vector<FunctionCost> costs = function_costs(profiles);
    std::erase_if(costs, [&](const FunctionCost& cost) {
        return std::max(cost.about.base_ms, stats::mean(cost.new_ms)) < least_share * change.base_ms;
    });
    const double alpha = chance / static_cast<double>(costs.size());
    const bool is_faster = change.verdict == Verdict::faster;
    std::vector<Gain> gains;
    std::vector<Gain> losses;
    for (const FunctionCost& cost : costs) {
        const auto [before, after] =
            is_faster ? std::tie(cost.new_ms, cost.base_ms) : std::tie(cost.base_ms, cost.new_ms);
        const Gain gain{&cost, stats::differences_of(after, before), cost.variance};
        if (gain.size() > gain.margin(alpha)) gains.push_back(gain);
        if (-gain.size() > gain.margin(chance_of_a_false_loss) || std::ranges::max(after) == 0) {
            losses.push_back(gain);
        }
    }
    std::ranges::sort(gains, std::greater(), &Gain::size);
    drop_moved(gains, losses, alpha);
    std::vector<FunctionChange> changes;
    for (const Gain& gain : gains) {
        // Any of what the others lost may have moved here.
        const Gain net = std::accumulate(losses.begin(), losses.end(), gain, std::mem_fn(&Gain::with));
        const bool is_mostly_new = net.size() > gain.size() / 2;
        if (!gain.cost->is_named || (!is_mostly_new && net.size() <= net.margin(alpha))) continue;
        const Gain& own = is_mostly_new ? gain : net;
        add_change(own, own.margin(alpha), is_faster ? -1 : 1, changes);
    }
    // A wait for a function in another process grows with it, and says less.
    std::ranges::stable_sort(changes, std::greater(), [](const FunctionChange& one) {
        return std::abs(one.change_ms) / (one.waits ? 2 : 1);
    });
    return changes;
}

std::vector<Place> places_of(const std::vector<FunctionChange>& functions, const PassChange& change,
                             bool with_model) {
    constexpr double least_share = 0.05;
    constexpr std::size_t most_places = 5;
    // Threads that run side by side add up to more than the step has lost.
    double busy_ms = 0;
    for (const FunctionChange& one : functions) busy_ms += one.waits ? 0 : std::abs(one.change_ms);
    const double whole_ms = std::max(busy_ms, std::abs(change.lost_ms()));
    std::vector<Place> places;
    for (const FunctionChange& one : functions) {
        const double share = std::min(std::abs(one.change_ms) / whole_ms, 1.0);
        if (share >= least_share && (with_model || !one.runs_model) && places.size() < most_places) {
            places.push_back(one.place(share));
        }
    }
    return places;
}

bool explain_most(const std::vector<Place>& places) {
    return std::transform_reduce(places.begin(), places.end(), 0.0, std::plus(),
                                 std::mem_fn(&Place::share)) >= 0.5;
}

}  // namespace

std::optional<CodeChange> code_change_of(const PassChange& change, const Pairs& pairs) {
    const std::vector<const PairedProfile*> profiles = profiles_of(change.pass, pairs);
    if (profiles.empty()) return std::nullopt;
    return CodeChange{change.case_, change.pass, sure_changes(change, profiles),
                      differential_stacks(profiles)};
}

void locate(const PassChange& change, const Pairs& pairs, const ComparePlan& plan, Finding& finding) {
    const std::vector<FunctionChange> functions = sure_changes(change, profiles_of(change.pass, pairs));
    std::vector<Place> own = places_of(functions, change, false);
    // A user's own function says most. Of a model that we know, its layers do.
    if (!change.pacing || !explain_most(own)) {
        if (const auto split = split_of(change, pairs, plan)) split->explain(finding);
    }
    const auto is_layer = [](const Place& place) { return place.pass.has_value(); };
    if (finding.where.empty() ||
        (change.pacing && std::ranges::none_of(finding.where, is_layer) && !own.empty())) {
        finding.where = places_of(functions, change, true);
    } else if (change.pacing && !own.empty()) {
        std::erase_if(finding.where, std::not_fn(is_layer));
        finding.where.insert(finding.where.end(), own.begin(), own.end());
        std::ranges::stable_sort(finding.where, std::greater(), &Place::share);
    }
    if (!finding.where.empty() && finding.where.front().function) {
        finding.summary.emplace_back(seen::MostlyIn{finding.where.front(), std::abs(change.lost_ms())});
    }
}

std::vector<Finding> grown_functions(const PassChange& change, const CodeChange& code) {
    constexpr double least_share_of_whole = 0.0025;
    constexpr double least_growth = 0.1;
    std::vector<Finding> findings;
    for (const FunctionChange& one : code.functions) {
        if (change.differs() ||
            one.change_ms < std::max(least_share_of_whole * change.base_ms, least_growth * one.base_ms)) {
            continue;
        }
        findings.push_back({.kind = FindingKind::hotspot,
                            .summary = {seen::FunctionGrew{one, change}},
                            .case_ = change.case_,
                            .pass = change.pass,
                            .lost_ms = one.change_ms,
                            .where = {one.place(1)}});
    }
    return findings;
}

bool awaits_profile(const PassChange& change, const Pairs& pairs) {
    constexpr std::size_t most_profiles = 10;
    constexpr std::int64_t fewest_samples = 10;  // in a pair, or the side does its work elsewhere
    const std::vector<const PairedProfile*> profiles = profiles_of(change.pass, pairs);
    // A model of ours is told by its layers.
    if (change.verdict != Verdict::slower || (change.has_parts && !change.pacing) ||
        profiles.size() >= most_profiles) {
        return false;
    }
    if (profiles.empty()) return true;
    const std::vector<FunctionCost> costs = function_costs(profiles);
    const auto may_be_named = [&](const FunctionCost& cost) {
        return cost.is_named && stats::mean(cost.new_ms) > change.lost_ms() / 2;
    };
    return profiles.back()->new_.samples >= fewest_samples && std::ranges::any_of(costs, may_be_named) &&
           !explain_most(places_of(sure_changes(change, profiles), change, true));
}

}  // namespace backlash::analyzers
