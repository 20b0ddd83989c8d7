#include "experiments/run/time_left.hpp"

#include <algorithm>
#include <numeric>

#include "analyzers/gaps/roofline.hpp"

namespace backlash::experiments {

TimeLeft::TimeLeft(const std::vector<const Case*>& layers, const Limits& limits, double budget_ms) {
    constexpr double usual_share_of_roof = 0.5;
    constexpr double fewest_steps = 4;
    constexpr double usual_steps = 10;
    constexpr double least_ms = 1300;
    for (const Case* layer : layers) {
        double step_ms = 0;
        for (const std::string& pass : layer->passes.names()) {
            step_ms += analyzers::cautious_roof_of(*layer, pass, limits).ms / usual_share_of_roof;
        }
        guessed_seconds_.push_back(
            std::max({least_ms, fewest_steps * step_ms, std::min(usual_steps * step_ms, budget_ms)}) / 1000);
    }
}

void TimeLeft::learn(std::size_t index, double seconds) {
    guessed_so_far_ += guessed_seconds_.at(index);
    taken_so_far_ += seconds;
}

double TimeLeft::seconds_from(std::size_t index) const {
    const auto first = guessed_seconds_.begin() + static_cast<std::ptrdiff_t>(index);
    return std::accumulate(first, guessed_seconds_.end(), 0.0) * taken_so_far_ / guessed_so_far_;
}

}  // namespace backlash::experiments
