#pragma once

#include "experiments/builds/build.hpp"
#include "records/samples/recorder.hpp"

namespace backlash::experiments {

struct TuneSettings {
    JobRecipe recipe;
    TunePlan plan{.budget_ms = 600'000};
    std::optional<double> timeout_ms;
    bool may_change_arithmetic = false;
};

/// Profiles the job, tries the remedies that this suggests, and tries the winners afresh. Throws InputError
/// if the job cannot be started, and Interrupted.
void tune(const TuneSettings& settings, Recorder& recorder, Progress& progress);

}  // namespace backlash::experiments
