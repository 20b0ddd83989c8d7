#pragma once

#include "experiments/soak/soak.hpp"

namespace backlash::experiments {

/// Stretches lengthen as the run does: to 4 s, or until the record takes 1 byte a millisecond, 86 MB a day.
double stretch_ms_after(double seconds, double line_bytes);

/// How far a soak has come, and how long its next stretch is.
class Schedule {
public:
    Schedule(const SoakLength& length, const SoakPlan& soak);

    void advance(const TrainingSample& stretch);

    bool is_over() const { return share_done() >= 1; }
    double share_done() const;
    double seconds_left() const;
    request::Steps next_stretch() const;

    /// How long a step, an epoch and the whole run take.
    std::string forecast() const;
    /// Throughput and loss, for the progress line.
    std::string status() const;

private:
    const SoakPlan& soak_;
    std::optional<std::int64_t> steps_;
    std::optional<double> ms_;
    TrainingSample last_;
    double recent_step_ms_ = 0;
    double line_bytes_ = 0;
};

}  // namespace backlash::experiments
