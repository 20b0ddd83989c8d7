#pragma once

#include <functional>
#include <span>

#include "analyzers/drift/growth.hpp"
#include "records/samples/record.hpp"
#include "stats/trend.hpp"

namespace backlash::analyzers {

/// One number from a stretch, if it was measured.
using Signal = std::function<std::optional<double>(const TrainingSample&)>;

/// Times are for a full batch, so that batches of other sizes can be compared.
double full_batch_ms(const StepTimes& pace, const SoakPlan& soak);
double phase_ms(const StepTimes& pace, const SoakPlan& soak, Phase phase);

/// A soak's stretches as series. The record must outlive it, and have a plan and a stretch.
class Timeline {
public:
    explicit Timeline(const Record& record);

    const SoakPlan& soak() const { return soak_; }
    const TrainingSample& first() const { return first_; }
    /// Without the first step, unless that is all.
    const std::vector<const TrainingSample*>& stretches() const { return stretches_; }

    /// The step as it was timed, and with the machine's changes taken out. Where noise leaves a
    /// slowdown unsure, these have the guess: an experiment or a signal can still settle it.
    const stats::Trend& wall() const { return wall_; }
    const stats::Trend& step() const { return step_; }
    bool has_slowed() const { return wall_.is_slowdown() || step_.is_slowdown(); }

    Signal step_ms() const;
    /// Too short where a value is missing or zero.
    stats::Trend trend_of(const Signal& time) const;
    stats::Trend against_controls(const Signal& time) const;
    SeriesReport report_of(std::string name, const stats::Trend& trend) const;
    /// The step as it was timed, or against the controls, with its tracks.
    SeriesReport charted_step(std::string name, bool is_against_controls) const;

    /// By the second, where it was measured.
    Track track_of(const Signal& signal) const;

    std::optional<MemoryCourse> course_of(const Signal& bytes) const;

    /// The means before the slowdown and during it; without one, at the two ends.
    std::optional<Shift> shift_of(const Signal& signal) const;
    std::span<const TrainingSample* const> late() const { return late_; }

private:
    Series series_of(const Signal& signal) const;
    stats::Trend judged(const Series& times) const;
    stats::Trend judged_or_guessed(const Series& times) const;
    void choose_control(const Series& times);
    void choose_periods();

    const SoakPlan& soak_;
    const TrainingSample& first_;
    std::vector<const TrainingSample*> stretches_;
    Series seconds_;
    Series steps_;    // the first of each stretch
    Series machine_;  // how slow the machine was
    stats::Trend wall_;
    stats::Trend step_;
    std::vector<const TrainingSample*> early_;
    std::vector<const TrainingSample*> late_;
};

}  // namespace backlash::analyzers
