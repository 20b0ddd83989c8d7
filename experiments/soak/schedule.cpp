#include "experiments/soak/schedule.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/figures.hpp"

namespace backlash::experiments {

double stretch_ms_after(double seconds, double line_bytes) {
    return std::clamp(seconds * 1000 / 240, 250.0, std::max(4000.0, line_bytes));
}

Schedule::Schedule(const SoakLength& length, const SoakPlan& soak)
    : soak_(soak), steps_(length.steps), ms_(length.ms) {
    if (length.epochs) steps_ = std::llround(std::ceil(*length.epochs * soak.plan.steps_per_epoch.value()));
}

void Schedule::advance(const TrainingSample& stretch) {
    // The first steps are cold, and later ones are smoothed so that the time left does not jump about.
    recent_step_ms_ = std::lerp(recent_step_ms_, stretch.pace.step_ms, last_.steps <= 1 ? 1 : 0.3);
    line_bytes_ = static_cast<double>(to_line(stretch).size());
    last_ = stretch;
}

double Schedule::share_done() const {
    return steps_ ? static_cast<double>(last_.steps) / static_cast<double>(*steps_)
                  : last_.seconds * 1000 / *ms_;
}

double Schedule::seconds_left() const {
    if (ms_) return std::max(*ms_ / 1000 - last_.seconds, 0.0);
    return static_cast<double>(*steps_ - last_.steps) * recent_step_ms_ / 1000;
}

request::Steps Schedule::next_stretch() const {
    if (last_.steps == 0) return {0, 1};  // by itself, for the loss before any learning
    const double ms = stretch_ms_after(last_.seconds, line_bytes_);
    if (ms_) {
        return {std::min({ms, *ms_ / 10, seconds_left() * 1000}), std::numeric_limits<std::int32_t>::max()};
    }
    return {ms, std::min(*steps_ - last_.steps, *steps_ / 10 + 1)};
}

std::string Schedule::forecast() const {
    std::string text = "A step takes " + duration(recent_step_ms_) + ".";
    const double steps = static_cast<double>(last_.steps) + seconds_left() * 1000 / recent_step_ms_;
    std::string length = fmt::format("{:.0f} steps", steps);
    if (const auto epoch = soak_.plan.steps_per_epoch) {
        text += fmt::format(" An epoch is {:.0f} steps and takes {}.", std::ceil(*epoch),
                            clock_time(*epoch * recent_step_ms_ / 1000));
        length += fmt::format(" ({} epochs)", figure(steps / *epoch));
    }
    return text + fmt::format(" The whole run is about {} and takes {}.", length,
                              clock_time(last_.seconds + seconds_left()));
}

std::string Schedule::status() const {
    std::string text = fmt::format("about {} left  step {}  {} a step", clock_time(seconds_left()),
                                   last_.steps, duration(last_.pace.step_ms));
    if (!soak_.plan.steps_per_epoch) return text;
    return text + fmt::format("  {:.0f} samples/s  loss {}", last_.pace.batch / last_.pace.step_ms * 1000,
                              last_.loss ? figure(*last_.loss) : "NaN");
}

}  // namespace backlash::experiments
