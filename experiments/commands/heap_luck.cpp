#include "experiments/commands/heap_luck.hpp"

#include <algorithm>

namespace backlash::experiments {

bool HeapLuck::is_all_that_differs(const HeapUse& base, const HeapUse& changed) {
    constexpr double same_demand = 1.03;
    // A side that never has many has settings of its own, or another allocator.
    constexpr double far_fewer = 0.25;
    most_faults_ = {std::max(most_faults_[0], base.page_faults),
                    std::max(most_faults_[1], changed.page_faults)};
    const auto [less, more] = std::minmax(base.large_bytes, changed.large_bytes);
    return more > 0 && more <= same_demand * less &&
           std::ranges::min(most_faults_) >= far_fewer * std::ranges::max(most_faults_);
}

}  // namespace backlash::experiments
