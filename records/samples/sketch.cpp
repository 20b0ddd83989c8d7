#include "records/samples/sketch.hpp"

#include <algorithm>
#include <cmath>

#include "base/fingerprint.hpp"

namespace backlash::inline records {

std::vector<double> sketch(std::span<const float> values) {
    constexpr std::size_t buckets = 64;
    std::vector<double> sums(buckets);
    for (std::size_t i = 0; i < values.size(); ++i) {
        const std::uint64_t bits = scramble(i + 1);
        const double sign = 1 - 2 * static_cast<double>(bits >> 63);
        sums[bits % buckets] += sign * values[i];
    }
    return sums;
}

std::optional<double> relative_difference(const Outputs& one, const Outputs& other) {
    if (one.empty() || one.size() != other.size()) return std::nullopt;
    double largest = 0;
    for (const auto& [name, ours] : one) {
        const std::vector<double>* theirs = other.find(name);
        if (theirs == nullptr || theirs->size() != ours.size()) return std::nullopt;
        double distance = 0;
        double size = 0;
        for (std::size_t i = 0; i < ours.size(); ++i) {
            distance = std::hypot(distance, ours[i] - (*theirs)[i]);
            size = std::hypot(size, std::max(std::abs(ours[i]), std::abs((*theirs)[i])));
        }
        if (!std::isfinite(distance)) return std::nullopt;
        if (size > 0) largest = std::max(largest, distance / size);
    }
    return largest;
}

}  // namespace backlash::inline records
