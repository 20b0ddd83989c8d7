#pragma once

#include <vector>

#include "kernels/team.hpp"
#include "probes/machine/vector_loops.hpp"

namespace backlash::kernels {

/// Two small kernels whose work never changes, one bound by arithmetic and one by memory. When they slow
/// down, the machine has. Each thread times itself, so they tell the speed of a core and not the wait for it.
class Controls {
public:
    explicit Controls(const Team& team);

    void run();

    struct Times {
        double arithmetic_ms;
        double memory_ms;
    };

    /// The medians of the runs since the last call, on the slowest thread. There must have been one.
    Times take();

private:
    struct Lane {
        std::vector<float> memory;
        std::vector<double> arithmetic_ms;
        std::vector<double> memory_ms;
    };

    probes::ArithmeticLoop loop_;
    std::vector<Lane> lanes_;
    std::size_t runs_ = 0;
};

}  // namespace backlash::kernels
