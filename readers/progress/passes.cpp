#include "readers/progress/passes.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "cases/case.hpp"
#include "stats/descriptive.hpp"

namespace backlash::readers {
namespace {

/// A long series is cut into this many stretches. A warm-up or a drift is no gap, so the one is taken in
/// which the backward pass is fastest.
constexpr std::size_t stretches = 4;
/// One more, of the very first times, is for a steep ramp.
constexpr std::size_t first_stretch = stretches;

/// Without the first time, which is cold.
Series stretch_of(const Series& times, std::size_t which) {
    constexpr std::size_t most_samples = 256;
    if (times.size() < 2) return times;
    const std::size_t warm = times.size() - 1;
    if (which == first_stretch) return stats::slice(times, 1, std::min<std::size_t>(times.size(), 4));
    if (warm < 3 * stretches) return stats::slice(times, 1, times.size());
    Series samples;
    const std::size_t stride = warm / stretches / most_samples + 1;
    for (std::size_t i = warm * which / stretches; i < warm * (which + 1) / stretches; i += stride) {
        samples.push_back(times[i + 1]);
    }
    return samples;
}

std::size_t best_stretch(const Named<Series>& passes) {
    std::array<double, stretches + 1> backward_ms{};
    for (const auto& [name, times] : passes) {
        for (std::size_t which = 0; which <= first_stretch && name != pass::fwd; ++which) {
            backward_ms.at(which) += stats::median(stretch_of(times, which));
        }
    }
    backward_ms[first_stretch] *= 1.25;  // so few times must be faster by more than luck
    return static_cast<std::size_t>(std::ranges::min_element(backward_ms) - backward_ms.begin());
}

}  // namespace

void PassTimes::add(const std::string& layer, const std::string& pass, const std::vector<double>& times,
                    bool is_in_ms) {
    if (pass != pass::fwd && pass != both_passes && !pass.starts_with(pass::bwd)) return;
    (is_in_ms ? has_unit_ : lacks_unit_) = true;
    for (const double time : times) {
        if (std::isnormal(time) && time > 0) layers_[layer][pass].push_back(time);
    }
}

/// Where the backward pass is timed only together with the forward one, it is their difference.
void PassTimes::take_apart() {
    for (const auto& [layer, passes] : std::exchange(layers_, {})) {
        for (const auto& [name, times] : passes) {
            if (name != both_passes) {
                layers_[layer][name] = times;
            } else if (passes.size() == 2 && passes.contains(pass::fwd)) {
                const Series& forward = passes.at(pass::fwd);
                Series rest = stats::differences_of(
                    times,
                    forward.size() == times.size() ? forward : Series(times.size(), stats::median(forward)));
                std::erase_if(rest, std::not_fn(stats::is_a_time));
                if (!rest.empty()) layers_[layer][pass::bwd] = std::move(rest);
            }
        }
    }
}

std::vector<LoggedCase> PassTimes::take_cases(std::string& reading) {
    take_apart();
    std::vector<LoggedCase> cases;
    if (has_unit_ && lacks_unit_) return cases;
    // A program's own clock counts seconds, and whoever converts them wants figures above 1.
    const bool is_in_seconds = lacks_unit_ && std::ranges::all_of(layers_, [](const auto& layer) {
                                   const Series* forward = layer.second.find(pass::fwd);
                                   return forward == nullptr || stats::median(*forward) < 1;
                               });
    if (lacks_unit_ && !layers_.empty()) {
        reading += std::string("; the passes have no unit, and were taken to be in ") +
                   (is_in_seconds ? "seconds" : "ms");
    }
    for (const auto& [layer, passes] : layers_) {
        const bool is_whole = layer.empty() || layer.starts_with('(');
        LoggedCase& logged =
            cases.emplace_back(LoggedCase{.id = is_whole ? trimmed("step " + layer) : layer});
        const std::size_t which = best_stretch(passes);
        for (const auto& [name, times] : passes) {
            for (const double time : stretch_of(times, which)) {
                logged.passes[name].ms.push_back(time * (is_in_seconds ? 1000 : 1));
            }
        }
    }
    return cases;
}

std::vector<LoggedCase> PassTimes::take_pairs(std::string& reading) {
    take_apart();
    for (const auto& [layer, passes] : std::exchange(layers_, {})) {
        if (passes.size() > 1 && passes.contains(pass::fwd)) layers_[layer] = passes;
    }
    return take_cases(reading);
}

}  // namespace backlash::readers
