#include "experiments/commands/heap_luck.hpp"

#include <algorithm>

namespace backlash::experiments {

HeapLuck::Advice HeapLuck::advice_after(const HeapUse& base, const HeapUse& changed) {
    constexpr double same_demand = 1.03;
    // A side that never has many has settings of its own, or another allocator.
    constexpr double far_fewer = 0.25;
    constexpr double hardly_any = 100;
    constexpr int most_draws = 3;
    most_faults_ = {std::max(most_faults_[0], base.page_faults),
                    std::max(most_faults_[1], changed.page_faults)};
    const auto [less, more] = std::minmax(base.large_bytes, changed.large_bytes);
    if (more == 0 || more > same_demand * less) return Advice::leave_it;
    const auto [fewer, most] = std::ranges::minmax(most_faults_);
    if (fewer >= far_fewer * most || most < hardly_any) return Advice::keep_heap;
    return ++draws_ <= most_draws ? Advice::draw_again : Advice::leave_it;
}

}  // namespace backlash::experiments
