#pragma once

#include <cstddef>

#include "cases/training/job.hpp"

namespace backlash::kernels {

/// Really misuses the heap, a little at every step.
class HeapFault {
public:
    HeapFault(Fault fault, double bytes_per_step) : fault_(fault), bytes_per_step_(bytes_per_step) {}

    void step();

private:
    void fragment();

    Fault fault_;
    double bytes_per_step_;
    double owed_bytes_ = 0;
    std::size_t block_bytes_ = 16 << 10;
};

}  // namespace backlash::kernels
