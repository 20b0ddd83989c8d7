#include "analyzers/changes/bisect/effect.hpp"

#include <cmath>

namespace backlash::analyzers {

Effect::Effect(Metric of, const PassChange& ratio) : metric(of), change(ratio), size(std::log(ratio.ratio)) {
    if (ratio.low) interval = {std::log(*ratio.low), std::log(*ratio.high)};
}

Effect::Effect(const MemoryChange& memory) : metric(Metric::memory), change(memory) {
    if (memory.verdict == MemoryVerdict::same) interval = {0, 0};
    if (!differs()) return;
    // A side that does not leak adds nothing, however its memory swings.
    const auto margin_of = [](const SideMemory& side) {
        return side.leak() > 0 ? (side.high - side.low) / 2 : 0;
    };
    const double margin = margin_of(memory.base) + margin_of(memory.new_);
    size = memory.new_.leak() - memory.base.leak();
    interval = {size - margin, size + margin};
}

const std::string& Effect::case_id() const {
    return std::visit([](const auto& row) -> const std::string& { return row.case_; }, change);
}

Verdict Effect::verdict() const {
    return std::visit([](const auto& row) { return static_cast<Verdict>(row.verdict); }, change);
}

Verdict Effect::verdict_beyond(double least) const {
    const auto* ratio = std::get_if<PassChange>(&change);
    return ratio != nullptr ? verdict_for(ratio->size(), least) : verdict();
}

bool Effect::is_precise(double beside) const {
    // Such an interval around either end stays clear of the middle.
    constexpr double precise_width = 2.0 / 3;
    return interval && interval->high - interval->low <= precise_width * std::abs(beside);
}

Effect Effect::scaled_by(double factor) const {
    Effect scaled = *this;
    scaled.size *= factor;
    if (interval) scaled.interval = {interval->low * factor, interval->high * factor};
    return scaled;
}

Effect pooled_drift(const Effect& earlier, const Effect& later) {
    if (!earlier.interval || !later.interval) return later;
    const auto weight_of = [](const Effect& one) {
        return std::pow((one.interval->high - one.interval->low) / 2, -2);
    };
    const auto log_ratio = [](const Effect& one) { return (one.interval->high + one.interval->low) / 2; };
    const double weight = weight_of(earlier) + weight_of(later);
    const Ratio size = stats::ratio_from_log(
        (weight_of(earlier) * log_ratio(earlier) + weight_of(later) * log_ratio(later)) / weight,
        1 / std::sqrt(weight));
    PassChange change = std::get<PassChange>(later.change);
    set_size(size, change);
    return {Metric::drift, change};
}

}  // namespace backlash::analyzers
