#pragma once

#include "analyzers/changes/changes.hpp"
#include "experiments/compare/comparison.hpp"

namespace backlash::experiments {

/// The pairs of one case.
class CasePairs {
public:
    CasePairs(const PairSource& source, const ComparePlan& plan, std::size_t index, CompareSettings settings);

    /// Takes pairs until each pass has its verdict, and then finds the functions and causes behind it.
    void measure(Recorder& recorder, Progress& progress);

    /// About how much longer its nearest open verdict would take. Nothing if it has none, or no time would
    /// do.
    std::optional<double> ms_to_settle() const;
    /// Goes on with the open verdicts for at most that much longer, and no longer than they may yet settle.
    void settle(double more_ms, Recorder& recorder, Progress& progress);

    bool has_vague_size() const;
    /// Goes on with those passes, within its own budget.
    void narrow(double more_ms, Recorder& recorder, Progress& progress);

    std::size_t index() const { return request_.index; }
    double spent_ms() const { return spent_ms_; }
    bool is_slower() const { return is_slower_; }

private:
    analyzers::Pairs pairs() const;
    std::vector<PassChange> changes() const;
    bool has_room_in(double ms) const { return spent_ms_ + 1000 * measured_.back().seconds <= ms; }
    bool is_to_be_sampled(const PassChange& change) const;
    void take_pair(Recorder& recorder, Progress& progress);
    void choose_next_passes();
    void try_causes(Recorder& recorder, Progress& progress);
    void go_on_while(const std::function<bool(const PassChange&)>& is_wanted, double end_ms,
                     Recorder& recorder, Progress& progress);

    const PairSource& source_;
    const ComparePlan& plan_;
    CompareSettings settings_;
    PairRequest request_;
    std::vector<std::string> passes_;
    std::vector<Pair> measured_;
    double spent_ms_ = 0;
    bool is_slower_ = false;
};

}  // namespace backlash::experiments
