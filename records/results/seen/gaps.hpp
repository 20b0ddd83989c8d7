#pragma once

// What can be seen of a slow pass.

#include "records/results/cases.hpp"
#include "records/results/seen/kinds.hpp"

namespace backlash::inline records {

/// What a slow pass was held against.
enum class Baseline {
    forward,      // its work at the rate of the forward pass
    reorders,     // the same, with the reorders that the pass needs counted in
    elementwise,  // the case with the same output and no broadcast
    roofline
};
constexpr auto spellings(Baseline) {
    return std::array{"forward", "reorders", "twin", "roofline"};
}

/// Kinds of oneDNN implementation, from the one that is usually fastest. A renamed implementation keeps its
/// class.
enum class ImplClass { unknown, generated, gemm, plain_loops, reference };

/// A pass that takes far longer than it should.
struct Gap {
    std::string pass;
    Baseline against = Baseline::forward;
    Ratio ratio;  // its time over what it should take
    double ms = 0;
    double expected_ms = 0;
    double work = 1;  // over that of its baseline

    double lost_ms() const { return ms - expected_ms; }
};

namespace seen {

enum class GapRemark {
    first_execution,
    library_unoptimised,
    no_faster_implementation,
    no_other_implementation,
    no_other_layout,
    layouts_left_untried,
    layout_changes_results,
    machine_too_busy,
    no_better_kernel,
    no_reorders,
    too_noisy,
    remedies_not_sought,
    search_cut_short,
    no_other_way,
    here_too
};

struct TooFewRounds {
    std::size_t rounds;
};

struct NearThreshold {
    Ratio ratio;
    double threshold;
};

struct CloseMinima {
    double ratio;
};

struct Disturbed {
    double waiting;
};

struct NoElementwiseCase {
    std::string reason;
};

struct Implementation {
    std::string impl;
    ImplClass kind;
    Baseline against;
    std::string baseline_impl;  // empty where the baseline has none
};

/// A change that made the pass faster.
struct Gain {
    enum class By { implementation, layout, change } by;
    std::string after;
    std::string before;
    Ratio speedup;
    double taken_back;
};

struct ForwardAsSlow {
    Ratio slowdown;
};

struct BestLayout {
    double taken_back;
};

struct TrialFailed {
    std::string reason;
};

struct NoneFaster {
    std::size_t tried;
};

struct ReorderTime {
    double ms;
    std::vector<std::string> reorders;
    std::optional<double> pass_ms;  // none if the gap is there without them
};

struct Scaling {
    int threads;
    double speedup;
    std::optional<double> of_forward;
};

struct FixedCost {
    std::int64_t smallest_batch;
    std::int64_t largest_batch;
    double growth;
    double of_forward;
};

struct ReferenceCode {
    std::string pass;
    double ms;
    std::optional<double> share;  // of all execution
    std::optional<double> to_elementwise;
};

struct CreationTime {
    double ms;
    double execution_ms;
};

struct SlowCreation {
    std::string case_;
    std::string pass;
    std::string impl;  // empty if it never ran
    double ms;
};

struct GemmShare {
    std::size_t passes;
    double ms;
    double execution_ms;
};

struct CostliestPass {
    std::string case_;
    std::string pass;
    std::string impl;
    double ms;
};

struct ManyShapes {
    std::size_t shapes;
    std::string example;
};

struct RepeatedCreations {
    std::int64_t repeated;
    std::int64_t all;
};

struct ReorderShare {
    double ms;
    double execution_ms;
};

struct CostliestReorder {
    std::string route;
    double ms;
};

struct NotReplayed {
    std::optional<std::string> reason;  // none if the case has no such pass
};

struct NoGapHere {
    double ms;
    std::string impl;
};

/// Something of a log's run that its replay does not have.
struct Unmatched {
    enum class What { setting, version, isa, threads, implementation, attribute } what;
    std::string logged;
    std::string here;
};

using GapKinds =
    Kinds<Gap, Rejection, seen::GapRemark, seen::TooFewRounds, seen::NearThreshold, seen::CloseMinima,
          seen::Disturbed, seen::NoElementwiseCase, seen::Implementation, seen::Gain, seen::ForwardAsSlow,
          seen::BestLayout, seen::TrialFailed, seen::NoneFaster, seen::ReorderTime, seen::Scaling,
          seen::FixedCost, seen::ReferenceCode, seen::CreationTime, seen::SlowCreation, seen::GemmShare,
          seen::CostliestPass, seen::ManyShapes, seen::RepeatedCreations, seen::ReorderShare,
          seen::CostliestReorder, seen::NotReplayed, seen::NoGapHere>;

}  // namespace seen
}  // namespace backlash::inline records
