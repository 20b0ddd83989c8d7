#include "stats/warmup.hpp"

#include <algorithm>

namespace backlash::stats {
namespace {

constexpr double negligible = 0.03;

}  // namespace

std::size_t warmup_length(const Series& ms) {
    if (ms.size() < 4) return 0;
    const std::size_t half = ms.size() / 2;
    const Series late = slice(ms, half, ms.size());
    const double limit = median(late) * (1 + std::max(negligible, 2 * relative_spread(late)));
    std::size_t length = 0;
    while (length < half && ms[length] > limit) ++length;
    return length;
}

bool is_still_warming(const Series& ms) {
    const std::size_t third = ms.size() / 3;
    if (third < 2) return false;
    const Series middle = slice(ms, ms.size() - 2 * third, ms.size() - third);
    const Series last = slice(ms, ms.size() - third, ms.size());
    return quantile(last, 0.75) < quantile(middle, 0.25) && median(last) < median(middle) * (1 - negligible);
}

}  // namespace backlash::stats
