#pragma once

#include "analyzers/drift/inquiry.hpp"
#include "records/results/report.hpp"
#include "stats/regression.hpp"

namespace backlash::analyzers {

/// A soak's stretches as a timeline, and what they and its experiments show. The record must outlive it, and
/// have a plan and a stretch.
class SoakedJob {
public:
    explicit SoakedJob(const Record& record);
    SoakedJob(std::vector<const TrainingSample*> all, Outcomes of_experiments, std::size_t cpus);

    const SoakPlan& soak;
    const TrainingSample& first;
    std::vector<const TrainingSample*> stretches;  // without the first step, unless that is all
    Timeline timeline;
    /// The step as it was timed, and with the machine's changes taken out.
    SeriesReport sure_wall;
    SeriesReport sure_step;
    std::optional<SeriesReport> stalls;  // what they add to the wall time, where they are many
    /// The same, but where noise leaves a slowdown unsure, these have the best guess: an experiment or a
    /// signal can still settle it.
    SeriesReport wall;
    SeriesReport step;
    Symptoms symptoms;
    Outcomes outcomes;

    SeriesReport as_timed(std::string name, const Series& times) const;
    SeriesReport against_controls(std::string name, const Series& times) const;

    /// The first tenth and the last.
    Periods ends() const;
    /// Of the signals and the phases, and the CPU that each thread is on.
    Named<Track> tracks() const;

    /// Into the slowdown that the series suggest, which the experiments are to settle.
    Inquiry first_inquiry() const;

private:
    SeriesReport guessed(const SeriesReport& sure, const Series& times) const;
    Periods choose_periods() const;

    stats::Adjustment controls_;
};

/// A slowdown as `drift` where it is the job's own, as `environment` where it is the machine's, and otherwise
/// as a doubt. `series` are those of the report.
void judge_slowdown(const SoakedJob& job, const std::vector<SeriesReport>& series, Report& report);

/// What is worth knowing and is no drift: a loss that is NaN, and what denormals and changing shapes cost.
void add_training_notes(const SoakedJob& job, Report& report);

/// Where the step's time goes, and the shape of the step, of each phase and layer, and of the controls.
SoakResult describe_soak(const SoakedJob& job, const Record& record);

}  // namespace backlash::analyzers
