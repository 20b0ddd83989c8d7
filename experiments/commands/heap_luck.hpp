#pragma once

#include <array>

namespace backlash::experiments {

/// What a side did in some steps, with its allocator left alone.
struct HeapUse {
    double large_bytes = 0;
    double page_faults = 0;
};

/// Whether malloc gives a step's tensors back to the kernel, and faults them in again, depends on which small
/// block happens to lie above them. That is most of what makes two processes of one script differ. It can be
/// switched off, but only where that hides nothing of the change.
class HeapLuck {
public:
    /// Where only one side has had the faults, fresh processes may show that it was luck.
    enum class Advice { keep_heap, leave_it, draw_again };

    /// Takes in one more pair.
    Advice advice_after(const HeapUse& base, const HeapUse& changed);

private:
    std::array<double, 2> most_faults_{};
    int draws_ = 0;
};

}  // namespace backlash::experiments
