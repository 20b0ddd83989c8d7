#pragma once

#include "base/names.hpp"
#include "experiments/progress.hpp"
#include "experiments/run/measurement.hpp"
#include "records/samples/recorder.hpp"

namespace backlash::experiments {

enum class Sweep { threads, mb };
constexpr auto spellings(Sweep) {
    return std::array{"threads", "mb"};
}

struct RunSettings {
    SamplingRule sampling;
    bool remedies = true;
    std::optional<Sweep> sweep;
};

/// Measures each case and investigates its gaps. A case that fails is recorded as such, and the run goes on.
void run_cases(const Testbed& testbed, const std::vector<PlannedCase>& cases, const RunSettings& settings,
               Recorder& recorder, Progress& progress);

}  // namespace backlash::experiments
