#pragma once

// The search is a function of its samples. So the same code leads a bisection, resumes one, and gives its
// report again.

#include <deque>
#include <functional>
#include <map>
#include <tuple>

#include "analyzers/changes/changes.hpp"
#include "records/samples/record.hpp"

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

/// A part of the change between the ends, and where it came about.
struct Contribution {
    std::vector<Commit> suspects;
    std::optional<PassChange> confirmed;  // between the commits around them
    std::vector<Cause> causes;
};

struct SearchOutcome {
    std::vector<BisectSample> ends;
    std::optional<PassChange> chosen;  // the pass that differs most between the ends
    std::vector<Contribution> contributions;
    std::vector<BisectStep> steps;
    bool is_complete = true;
};

SearchOutcome search_commits(const ComparePlan& ends, const BisectPlan& plan, const SampleSource& source);

}  // namespace backlash::analyzers
