#include "stats/warmup.hpp"

#include <algorithm>

namespace backlash::stats {

std::size_t warmup_length(const Series& ms, double tolerance) {
    if (ms.size() < fewest_for_warmup) return 0;
    const std::size_t half = ms.size() / 2;
    const Series late = slice(ms, half, ms.size());
    const double limit = median(late) * (1 + std::max(tolerance, 2 * relative_spread(late)));
    std::size_t length = 0;
    while (length < half && ms[length] > limit) ++length;
    return length;
}

bool is_still_warming(const Series& ms) {
    const std::size_t third = ms.size() / 3;
    return warmup_length(slice(ms, ms.size() - 2 * third, ms.size())) > third / 2;
}

}  // namespace backlash::stats
