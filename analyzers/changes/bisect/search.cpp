#include "analyzers/changes/bisect/search.hpp"

#include <algorithm>
#include <cmath>

#include "analyzers/changes/bisect/commit_graph.hpp"

namespace backlash::analyzers {
namespace {

/// A commit within this share of the change from either end counts as being at that end.
constexpr double near_an_end = 0.2;
/// A change in more than eight parts is creep, for which no one commit is worth naming.
constexpr int deepest_split = 3;
/// Nor is one for a part below this share of the threshold, which leaves room for the part's own error.
constexpr double least_part = 0.75;

/// Commits within which the lead changed by `size`.
struct Span {
    std::string good;
    std::size_t bad = 0;
    CommitGraph::Set suspects;
    double size = 0;
};

Placing placing_of(const Effect& effect, double size) {
    const auto* ratio = std::get_if<PassChange>(&effect.change);
    if (!effect.interval || (ratio != nullptr && ratio->stalls && !ratio->stalls->sure)) {
        return Placing::undecided;
    }
    const auto [low, high] = std::minmax({effect.interval->low / size, effect.interval->high / size});
    if (low > near_an_end && high < 1 - near_an_end) return Placing::between;
    constexpr double halfway = 0.5;
    if (low > halfway) return Placing::bad;
    return high < halfway ? Placing::good : Placing::undecided;
}

class Search {
public:
    Search(Gauge& gauge, Trail& trail)
        : gauge_(gauge), plan_(gauge.plan), trail_(trail), lead_(trail.lead), graph_(plan_.commits) {}

    void run() {
        const std::size_t last = plan_.commits.size() - 1;
        add_step({{BisectStage::ends, plan_.good.id, plan_.commits[last].id}}, lead_.whole, Placing::bad);
        trail_.steps.back().pairs = lead_.pairs;
        if (!lead_.spans.empty()) trail_.steps.back().soak_seconds = lead_.spans.back().ms / 1000;
        narrow({plan_.good.id, last, graph_.all(), lead_.whole.size}, 0);
        trail_.is_complete = true;
    }

private:
    using Test = std::function<bool(const Effect&)>;

    /// Nothing if the commits cannot be compared.
    std::optional<Effect> measure_until(CommitComparison& comparison, const Test& is_decided) {
        if (lead_.whole.metric != Metric::time) return soak_until(comparison, is_decided);
        const auto& whole = std::get<PassChange>(lead_.whole.change);
        // Long pairs are slow, so the steps have them only if the ends showed stalls.
        gauge_.take_pairs(comparison, {whole.pass}, Gauge::budgets_for_a_doubt, whole.stalls.has_value(),
                          [&](const PassChange& change) {
                              return is_decided({Metric::time, change});
                          });
        if (comparison.failure || comparison.measured.empty()) return std::nullopt;
        return Effect(Metric::time, gauge_.change_in(comparison, whole.pass));
    }

    /// Each soak is twice as long as the last, up to that of the ends. The confirmation starts there, since
    /// in a short one a cache that fills looks like a leak.
    std::optional<Effect> soak_until(CommitComparison& comparison, const Test& is_decided) {
        const std::size_t longest = lead_.spans.size() - 1;
        const std::size_t first = comparison.request.stage == BisectStage::confirmation ? longest : 0;
        std::optional<Effect> effect;
        for (std::size_t place = first;
             place < first + Gauge::soaks_for_a_doubt && !(effect && is_decided(*effect)); ++place) {
            const SoakSpan& span = lead_.spans[std::min(place, longest)];
            if (!gauge_.take_soak(comparison, span.ms)) return std::nullopt;
            const auto own = gauge_.effect_in(PairedSoakView(comparison.soaks.back()), lead_.whole.metric);
            if (!own) return std::nullopt;
            const bool is_repeat = place > longest && own->metric == Metric::drift;
            effect = is_repeat ? pooled_drift(effect.value(), *own) : own->scaled_by(1 / span.share);
        }
        return effect;
    }

    void add_step(const CommitComparison& comparison, const std::optional<Effect>& effect, Placing verdict) {
        BisectStep step{.stage = comparison.request.stage,
                        .commit = comparison.request.commit,
                        .base = comparison.request.base,
                        .verdict = effect ? verdict : Placing::skipped,
                        .pairs = comparison.measured.size() + comparison.soaks.size(),
                        .reason = comparison.failure};
        step.subject = std::ranges::find(plan_.commits, step.commit, &Commit::id)->subject;
        if (!comparison.soaks.empty()) step.soak_seconds = PairedSoakView(comparison.soaks.back()).seconds();
        if (const auto* ratio = effect ? std::get_if<PassChange>(&effect->change) : nullptr) {
            std::tie(step.ratio, step.low, step.high) = std::tuple(ratio->ratio, ratio->low, ratio->high);
        } else if (effect) {
            step.bytes_per_step = Effect(std::get<MemoryChange>(effect->change)).size;
        }
        trail_.steps.push_back(std::move(step));
    }

    double threshold() const { return threshold_of(gauge_.ends, lead_.index); }

    void narrow(Span span, int depth) {
        if (depth > 0 &&
            (depth > deepest_split || std::abs(span.size) < least_part * std::log1p(threshold()))) {
            trail_.contributions.push_back({commits_in(span.suspects)});
            return;
        }
        std::vector<std::string> goods{span.good};
        while (const auto middle = graph_.middle(span.suspects, skipped_)) {
            const std::string& id = plan_.commits[*middle].id;
            CommitComparison comparison{{.stage = BisectStage::search,
                                         .base = span.good,
                                         .commit = id,
                                         .index = lead_.index,
                                         .suspects = span.suspects.size()}};
            const auto effect = measure_until(comparison, [&](const Effect& so_far) {
                return placing_of(so_far, span.size) != Placing::undecided;
            });
            const Placing placing = effect ? placing_of(*effect, span.size) : Placing::skipped;
            add_step(comparison, effect, placing);

            CommitGraph::Set before = graph_.ancestors(*middle, span.suspects);
            CommitGraph::Set after = span.suspects;
            std::erase_if(after, [&](std::size_t commit) { return before.contains(commit); });
            if (placing == Placing::between) {
                narrow({span.good, *middle, std::move(before), effect->size}, depth + 1);
                narrow({id, span.bad, std::move(after), span.size - effect->size}, depth + 1);
                return;
            }
            if (placing == Placing::good) {
                span.suspects = std::move(after);
                goods.push_back(id);
            } else if (placing == Placing::bad) {
                span.suspects = std::move(before);
                span.bad = *middle;
            } else {
                skipped_.insert(*middle);
            }
        }
        confirm(span, goods.back());
    }

    void confirm(const Span& span, const std::string& last_good) {
        const Commit& bad = plan_.commits[span.bad];
        std::vector<std::string> bases = span.suspects.size() == 1 ? bad.parents : std::vector<std::string>{};
        if (std::ranges::count(bases, last_good) == 0) bases.push_back(last_good);

        const double least = std::min(threshold(), std::abs(span.size) / 2);
        Contribution contribution{commits_in(span.suspects)};
        for (const std::string& base : bases) {
            CommitComparison comparison{
                {.stage = BisectStage::confirmation, .base = base, .commit = bad.id, .index = lead_.index}};
            const auto effect = measure_until(comparison, [&](const Effect& so_far) {
                return so_far.verdict_beyond(least) != Verdict::unresolved &&
                       so_far.is_precise(std::max(std::abs(span.size), std::abs(so_far.size)));
            });
            const bool holds = effect && effect->verdict_beyond(least) ==
                                             (span.size > 0 ? Verdict::slower : Verdict::faster);
            add_step(comparison, effect, holds ? Placing::confirmed : Placing::not_confirmed);
            if (holds) {
                contribution.confirmed = effect;
                contribution.confirmation = std::move(comparison);
            }
            if (effect) break;
        }
        trail_.contributions.push_back(std::move(contribution));
    }

    std::vector<Commit> commits_in(const CommitGraph::Set& places) const {
        std::vector<Commit> commits;
        for (const std::size_t place : places) commits.push_back(plan_.commits[place]);
        return commits;
    }

    Gauge& gauge_;
    const BisectPlan& plan_;
    Trail& trail_;
    const Lead& lead_;
    CommitGraph graph_;
    CommitGraph::Set skipped_;
};

}  // namespace

SearchOutcome search_commits(const ComparePlan& ends, const BisectPlan& plan, const SampleSource& source) {
    Gauge gauge(ends, plan, source);
    SearchOutcome outcome;
    try {
        for (const Lead& lead : find_leads(gauge)) outcome.trails.push_back({lead});
        for (Trail& trail : outcome.trails) Search(gauge, trail).run();
        outcome.is_complete = true;
    } catch (const OutOfSamples&) {
        outcome.is_complete = false;
    }
    outcome.ends = std::move(gauge.samples_of_ends);
    outcome.pooled_drifts = std::move(gauge.pooled_drifts_of_ends);
    return outcome;
}

}  // namespace backlash::analyzers
