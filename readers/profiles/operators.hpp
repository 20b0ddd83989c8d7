#pragma once

#include "readers/reading.hpp"

namespace backlash::readers {

/// All the calls of one operator, with the operators that they call.
struct OperatorTotal {
    std::string name;
    std::string shapes;  // of its inputs, as in [[8, 3], [], [3]]; empty if they were not recorded
    double calls = 0;
    double total_ms = 0;
    double self_ms = 0;
};

/// Pairs each backward operator of PyTorch with its forward one.
class OperatorPairs {
public:
    /// A table, or one step of a trace, which gives each pair one sample.
    void add_profile(const std::vector<OperatorTotal>& operators, double whole_ms);

    /// Adds a case for each pair that matters to the whole, and gives which operators those were.
    std::vector<std::string> finish(Reading& reading) const;

private:
    struct Paired {
        LoggedCase layer;
        std::string how;
        bool computes = false;
    };

    Named<Paired> pairs_;
    Named<double> unpaired_ms_;
    double whole_ms_ = 0;
};

/// Such as aten::convolution_backward and ConvolutionBackward0.
bool is_backward_operator(std::string_view name);

/// The autograd engine's own event around each of those, which also sums gradients.
bool is_engine_event(std::string_view name);

}  // namespace backlash::readers
