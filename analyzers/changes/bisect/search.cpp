#include "analyzers/changes/bisect/search.hpp"

#include <algorithm>
#include <cmath>

#include "analyzers/changes/bisect/commit_graph.hpp"
#include "analyzers/changes/differences.hpp"
#include "analyzers/changes/stalls.hpp"
#include "base/text.hpp"

namespace backlash::analyzers {
namespace {

/// How many budgets a comparison gets before it is given up as undecided.
constexpr double budgets_for_a_doubt = 4;
/// The steps of one search share the chance of a wrong interval.
constexpr std::size_t steps_in_a_search = 10;
/// A commit within this share of the change from either end counts as being at that end.
constexpr double near_an_end = 0.2;
/// A change in more than eight parts is creep, for which no one commit is worth naming.
constexpr int deepest_split = 3;
/// Nor is one for a part below this share of the threshold, which leaves room for the part's own error.
constexpr double least_part = 0.75;
/// As a share of the change. Such an interval around either end stays clear of the middle.
constexpr double precise_width = 2.0 / 3;

struct OutOfSamples {};

/// Two commits, and the pairs that were measured of one case.
struct CommitComparison {
    SampleRequest request;
    std::deque<Pair> measured;
    std::optional<std::string> failure;
    double seconds = 0;

    Pairs pairs() const {
        Pairs all;
        for (const Pair& pair : measured) all.push_back(&pair);
        return all;
    }
};

/// Commits within which the time changed by `size`, a log ratio.
struct Span {
    std::string good;
    std::size_t bad = 0;
    CommitGraph::Set suspects;
    double size = 0;
};

double size_of(const PassChange& change) {
    return std::abs(std::log(change.ratio));
}

bool differs(const PassChange& change) {
    return change.verdict == Verdict::slower || change.verdict == Verdict::faster;
}

/// Whether its interval is narrow beside a change of that size.
bool is_precise(const PassChange& change, double size) {
    return change.low && std::log(*change.high / *change.low) <= precise_width * std::abs(size);
}

Placing placing_of(const PassChange& change, double size) {
    if (!change.low || (change.stalls && !change.stalls->sure)) return Placing::undecided;
    const auto [low, high] = std::minmax({std::log(*change.low) / size, std::log(*change.high) / size});
    if (low > near_an_end && high < 1 - near_an_end) return Placing::between;
    constexpr double halfway = 0.5;
    if (low > halfway) return Placing::bad;
    return high < halfway ? Placing::good : Placing::undecided;
}

class Search {
public:
    Search(const ComparePlan& ends, const BisectPlan& plan, const SampleSource& source)
        : ends_(ends), steps_(ends), plan_(plan), source_(source), graph_(plan.commits) {
        steps_.passes = steps_in_a_search;
    }

    SearchOutcome run() && {
        try {
            choose_pass();
            if (outcome_.chosen) {
                narrow(
                    {plan_.good.id, plan_.commits.size() - 1, graph_.all(), std::log(outcome_.chosen->ratio)},
                    0);
            }
        } catch (const OutOfSamples&) {
            outcome_.is_complete = false;
        }
        return std::move(outcome_);
    }

private:
    using Test = std::function<bool(const PassChange&)>;

    /// Measures each pass until it is decided, and if asked to, until its stalls are too.
    void measure(CommitComparison& comparison, const std::vector<std::string>& passes, double budgets,
                 bool with_stalls, const Test& is_decided) {
        SampleRequest& request = comparison.request;
        while (!comparison.failure && comparison.seconds * 1000 < budgets * plan_.budget_ms) {
            request.passes = passes;
            request.long_ms = {};
            std::erase_if(request.passes, [&](const std::string& pass) {
                if (comparison.measured.empty()) return false;
                const PassChange change = change_in(comparison, pass);
                const CaseBudget budget{plan_.budget_ms, 1000 * comparison.seconds,
                                        plan_.passes.at(request.index).size()};
                const double ms = with_stalls ? long_pair_ms(change, is_decided(change), ends_, budget) : 0;
                request.long_ms[pass] = ms;
                return is_decided(change) && !awaits_stalls(change, ms);
            });
            if (request.passes.empty()) return;
            request.pairs_so_far = comparison.measured.size();
            const std::optional<BisectSample> sample = source_(request);
            if (!sample) throw OutOfSamples{};
            if (request.stage == BisectStage::ends) outcome_.ends.push_back(*sample);
            // Which pass is followed shows only here, so a pair without it is of no use, like one that
            // failed.
            if (sample->pair && is_one_of(request.passes.front(), shared_passes(*sample->pair))) {
                comparison.seconds += comparison.measured.emplace_back(*sample->pair).seconds;
            } else {
                comparison.failure = sample->failure.value_or(sample->skipped.value_or(""));
            }
        }
    }

    PassChange change_in(const CommitComparison& comparison, const std::string& pass) const {
        return change_of(pass, comparison.pairs(),
                         comparison.request.stage == BisectStage::ends ? ends_ : steps_);
    }

    /// Of the chosen pass. Nothing if the commits cannot be compared.
    std::optional<PassChange> measure_until(CommitComparison& comparison, const Test& is_decided) {
        const std::string pass = outcome_.chosen->pass;
        // Long pairs are slow, so the steps have them only if the ends showed stalls.
        const bool with_stalls = comparison.request.stage == BisectStage::ends || outcome_.chosen->stalls;
        measure(comparison, {pass}, budgets_for_a_doubt, with_stalls, is_decided);
        if (comparison.failure || comparison.measured.empty()) return std::nullopt;
        return change_in(comparison, pass);
    }

    void measure_ends(CommitComparison& comparison, double budgets, bool with_stalls) {
        measure(comparison, plan_.passes.at(comparison.request.index), budgets, with_stalls, is_settled);
        if (comparison.failure || comparison.measured.empty()) return;
        // The ends are called good and bad, so any slowdown comes before an improvement.
        const auto weight = [](const PassChange& change) {
            return std::pair(change.ratio > 1, size_of(change));
        };
        for (const std::string& pass : plan_.passes.at(comparison.request.index)) {
            const PassChange change = change_in(comparison, pass);
            if (!differs(change) || (outcome_.chosen && weight(change) <= weight(*outcome_.chosen))) continue;
            outcome_.chosen = change;
            index_ = comparison.request.index;
        }
    }

    void choose_pass() {
        std::vector<CommitComparison> comparisons;
        for (std::size_t index = 0; index < ends_.cases.size(); ++index) {
            comparisons.push_back(
                {{BisectStage::ends, plan_.good.id, plan_.commits.at(plan_.commits.size() - 1).id, index,
                  plan_.passes.at(index), 0, plan_.commits.size()}});
        }
        for (CommitComparison& comparison : comparisons) measure_ends(comparison, 1, false);
        if (!outcome_.chosen || (ends_.has_long_pairs && outcome_.chosen->ratio < 1)) {
            outcome_.chosen.reset();
            for (CommitComparison& comparison : comparisons) {
                measure_ends(comparison, budgets_for_a_doubt, true);
            }
        }
        if (!outcome_.chosen) return;
        // Every later step is held against this size.
        const auto precise = measure_until(comparisons[index_], [](const PassChange& change) {
            return is_precise(change, size_of(change));
        });
        add_step(comparisons[index_], precise, Placing::bad);
        outcome_.chosen = precise && differs(*precise) ? precise : std::nullopt;
    }

    void add_step(const CommitComparison& comparison, const std::optional<PassChange>& change,
                  Placing verdict) {
        BisectStep step{.stage = comparison.request.stage,
                        .commit = comparison.request.commit,
                        .base = comparison.request.base,
                        .verdict = change ? verdict : Placing::skipped,
                        .pairs = comparison.measured.size(),
                        .reason = comparison.failure};
        step.subject = std::ranges::find(plan_.commits, step.commit, &Commit::id)->subject;
        if (change) {
            std::tie(step.ratio, step.low, step.high) = std::tuple(change->ratio, change->low, change->high);
        }
        outcome_.steps.push_back(std::move(step));
    }

    double threshold() const { return ends_.cases[index_].threshold.value_or(ends_.threshold); }

    void narrow(Span span, int depth) {
        if (depth > 0 &&
            (depth > deepest_split || std::abs(span.size) < least_part * std::log1p(threshold()))) {
            outcome_.contributions.push_back({commits_in(span.suspects)});
            return;
        }
        std::vector<std::string> goods{span.good};
        while (const auto middle = graph_.middle(span.suspects, skipped_)) {
            const std::string& id = plan_.commits[*middle].id;
            CommitComparison comparison{{.stage = BisectStage::search,
                                         .base = span.good,
                                         .commit = id,
                                         .index = index_,
                                         .suspects = span.suspects.size()}};
            const auto change = measure_until(comparison, [&](const PassChange& so_far) {
                return placing_of(so_far, span.size) != Placing::undecided;
            });
            const Placing placing = change ? placing_of(*change, span.size) : Placing::skipped;
            add_step(comparison, change, placing);

            CommitGraph::Set before = graph_.ancestors(*middle, span.suspects);
            CommitGraph::Set after = span.suspects;
            std::erase_if(after, [&](std::size_t commit) { return before.contains(commit); });
            if (placing == Placing::between) {
                narrow({span.good, *middle, std::move(before), std::log(change->ratio)}, depth + 1);
                narrow({id, span.bad, std::move(after), span.size - std::log(change->ratio)}, depth + 1);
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
        const auto verdict = [&](const PassChange& change) { return verdict_for(change.size(), least); };
        Contribution contribution{commits_in(span.suspects)};
        for (const std::string& base : bases) {
            CommitComparison comparison{
                {.stage = BisectStage::confirmation, .base = base, .commit = bad.id, .index = index_}};
            const auto change = measure_until(comparison, [&](const PassChange& so_far) {
                return verdict(so_far) != Verdict::unresolved &&
                       is_precise(so_far, std::max(std::abs(span.size), size_of(so_far)));
            });
            const bool holds =
                change && verdict(*change) == (span.size > 0 ? Verdict::slower : Verdict::faster);
            add_step(comparison, change, holds ? Placing::confirmed : Placing::not_confirmed);
            if (holds) {
                contribution.confirmed = change;
                contribution.causes = reasons_for(*change, comparison.pairs());
            }
            if (change) break;
        }
        outcome_.contributions.push_back(std::move(contribution));
    }

    std::vector<Commit> commits_in(const CommitGraph::Set& places) const {
        std::vector<Commit> commits;
        for (const std::size_t place : places) commits.push_back(plan_.commits[place]);
        return commits;
    }

    const ComparePlan& ends_;
    ComparePlan steps_;
    const BisectPlan& plan_;
    const SampleSource& source_;
    CommitGraph graph_;
    std::size_t index_ = 0;
    CommitGraph::Set skipped_;
    SearchOutcome outcome_;
};

}  // namespace

RecordedSamples::RecordedSamples(const Record& record) {
    for (const BisectSample* sample : record.all<BisectSample>()) {
        waiting_[{sample->stage, sample->base, sample->commit, sample->index}].push_back(*sample);
    }
}

std::optional<BisectSample> RecordedSamples::operator()(const SampleRequest& request) {
    std::deque<BisectSample>& queue = waiting_[{request.stage, request.base, request.commit, request.index}];
    if (queue.empty()) return std::nullopt;
    BisectSample sample = std::move(queue.front());
    queue.pop_front();
    return sample;
}

SearchOutcome search_commits(const ComparePlan& ends, const BisectPlan& plan, const SampleSource& source) {
    return Search(ends, plan, source).run();
}

}  // namespace backlash::analyzers
