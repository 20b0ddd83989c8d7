#pragma once

// What can be seen between two sides, or along commits.

#include <variant>

#include "records/results/changes.hpp"
#include "records/results/history.hpp"
#include "records/results/seen/kinds.hpp"

namespace backlash::inline records::seen {

struct Changed {
    PassChange change;
};

struct Unsettled {
    PassChange change;
    enum class From { pairs, saved_results, logs, contended_pairs } from;
};

/// Where most of a change lies.
struct MostlyIn {
    Place place;
    double change_ms;
};

struct FunctionGrew {
    FunctionChange function;
    PassChange whole;
};

struct OtherLosses {
    std::size_t pass;  // the first that differs, from 1
    double base;
    double new_;
    bool by_chance;  // so do two runs of the base
};

/// How the ratio of the sides moved during a paired soak.
struct Drifted {
    PassChange change;
    double seconds;
    std::optional<double> sudden_at;  // in seconds
};

struct MemoryChanged {
    MemoryChange change;
};

struct HigherPeak {
    double base_bytes;
    double new_bytes;
    bool is_level;
};

/// Backward against forward.
struct Widened {
    std::string pass;
    Ratio by;
    bool is_over_time;
};

/// What follows was seen on both sides.
struct Shared {};

/// An implementation or a layout.
struct Replaced {
    std::string before;
    std::string after;
    std::string subject = "it";
};

struct CountMoved {
    std::string counter;
    double before;
    double after;
};

struct PartOfPass {
    enum class Which { packing, barriers, page_faults } which;
    double before_ms;
    double after_ms;
};

/// What was left of a change in an experiment.
struct Levelled {
    Leveller by;
    Ratio left;
};

struct SlowerStart {
    enum class Stage { creation, first_run } stage;
    std::string pass;
    double before_ms;
    double after_ms;
};

struct SidesDiffer {
    enum class In { threads, isa, openmp, allocator } in;
    std::string base;
    std::string new_;
};

/// What two logs' intervals were widened by.
struct Luck {
    double factor;
};

/// The side is a Python environment, whose PyTorch has a oneDNN of its own.
struct OnlyTheLibrary {};

/// The sides are the steps of two runs of a job.
struct TwoRuns {};

/// How a side's file was understood, where that took a choice.
struct HowRead {
    std::vector<std::string> files;
    std::vector<std::string> readings;
};

struct CommitsChanged {
    std::vector<Commit> suspects;
    Metric metric;
    std::variant<PassChange, MemoryChange> change;
    double share;  // of the change between the ends
};

struct SeriesChanged {
    std::string pass;
    HistoryChange change;
    std::optional<double> to_forward;  // now, where it is that ratio which changed
    Metric metric = Metric::time;
};

struct Wanders {
    std::string pass;
};

struct LastCommit {
    std::string pass;
    double ratio;
};

struct OtherBranches {
    std::size_t commits;
};

using ChangeKinds =
    Kinds<seen::Changed, seen::Unsettled, seen::MostlyIn, seen::FunctionGrew, seen::OtherLosses,
          seen::OnlyTheLibrary, seen::Drifted, seen::MemoryChanged, seen::HigherPeak, seen::Widened,
          seen::Shared, seen::Replaced, seen::CountMoved, seen::PartOfPass, seen::Levelled, seen::SlowerStart,
          seen::SidesDiffer, seen::Luck, seen::TwoRuns, seen::HowRead, seen::CommitsChanged,
          seen::SeriesChanged, seen::Wanders, seen::LastCommit, seen::OtherBranches>;

}  // namespace backlash::inline records::seen
