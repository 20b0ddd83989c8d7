#pragma once

#include <deque>
#include <functional>
#include <map>
#include <tuple>

#include "analyzers/changes/bisect/effect.hpp"
#include "analyzers/changes/soak/paired_soak_view.hpp"

namespace backlash::analyzers {

/// What the search needs one more pair of.
struct SampleRequest {
    BisectStage stage = BisectStage::ends;
    std::string base;
    std::string commit;
    std::size_t index = 0;  // of the case
    std::vector<std::string> passes;
    std::size_t pairs_so_far = 0;
    std::size_t suspects = 0;
    Named<double> long_ms;  // for the passes that look for stalls
    std::vector<std::string> profiled;
    std::optional<double> soak_ms;  // if it is a paired soak
};

/// Nothing if there are no more.
using SampleSource = std::function<std::optional<BisectSample>(const SampleRequest&)>;

/// Hands out each sample of a record once.
class RecordedSamples {
public:
    explicit RecordedSamples(const Record& record);
    std::optional<BisectSample> operator()(const SampleRequest& request);

private:
    std::map<std::tuple<BisectStage, std::string, std::string, std::size_t>, std::deque<BisectSample>>
        waiting_;
};

struct OutOfSamples {};

/// Two commits, and what was measured of one case.
struct CommitComparison {
    SampleRequest request;
    std::deque<Pair> measured;
    std::deque<WholeSoak> soaks;
    std::optional<std::string> failure;
    double seconds = 0;

    Pairs pairs() const;
};

/// Compares commits by asking the source for samples. Throws OutOfSamples if it has none.
class Gauge {
public:
    /// How much a comparison gets before it is given up as undecided.
    static constexpr double budgets_for_a_doubt = 4;
    static constexpr std::size_t soaks_for_a_doubt = 3;

    Gauge(const ComparePlan& of_ends, const BisectPlan& of_commits, const SampleSource& source);

    const ComparePlan& ends;
    const BisectPlan& plan;
    std::vector<BisectSample> samples_of_ends;      // with the first soak of each case
    std::vector<PassChange> pooled_drifts_of_ends;  // of the cases that had more

    /// Measures each pass until it is decided, and if asked to, until its stalls are too.
    void take_pairs(CommitComparison& comparison, const std::vector<std::string>& passes, double budgets,
                    bool with_stalls, const std::function<bool(const PassChange&)>& is_decided);
    PassChange change_in(const CommitComparison& comparison, const std::string& pass) const;

    /// False if it failed.
    bool take_soak(CommitComparison& comparison, double ms);
    std::optional<Effect> effect_in(const PairedSoakView& soak, Metric metric) const;

private:
    BisectSample ask(const SampleRequest& request);

    ComparePlan steps_;
    const SampleSource& source_;
};

}  // namespace backlash::analyzers
