#pragma once

#include "analyzers/drift/soak/outcomes.hpp"

namespace backlash::analyzers {

/// A slowdown as `drift` where it is the job's own, as `environment` where it is the machine's, and otherwise
/// as a doubt.
void judge_slowdown(const SoakEvidence& evidence, Report& report);

/// Memory that keeps growing.
std::optional<Finding> memory_finding(const SoakEvidence& evidence);

/// What is worth knowing and is no drift: a loss that is NaN, and what denormals and changing shapes cost.
void add_training_notes(const SoakEvidence& evidence, Report& report);

/// Where the step's time goes.
TrainingReport describe_training(const SoakEvidence& evidence);

/// The shape of the step, of each phase and layer, and of the controls.
std::vector<SeriesReport> describe_series(const Timeline& timeline);
Named<Track> tracks_of(const Timeline& timeline);

}  // namespace backlash::analyzers
