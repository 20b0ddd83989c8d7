#pragma once

#include "experiments/measurement.hpp"
#include "experiments/progress.hpp"
#include "records/names.hpp"
#include "records/recorder.hpp"

namespace backlash {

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
void run_cases(const Lab& lab, const std::vector<PlannedCase>& cases, const RunSettings& settings,
               Recorder& recorder, Progress& progress);

}  // namespace backlash
