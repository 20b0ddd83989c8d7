#pragma once

#include <string>

#include "cases/case.hpp"
#include "records/samples/entries.hpp"

namespace backlash::analyzers {

/// The least time in which the machine could do a pass.
struct Roof {
    double ms = 0;
    std::string bound_by;  // "arithmetic", or a level of memory
};

/// With the bandwidth of the nearest cache that holds the layer's tensors.
Roof roof_of(const Case& layer, const std::string& pass, const Limits& limits);

/// With the bandwidth of main memory. A pass is only called slow against this roof, the lower one, since a
/// cache may be shared with other work.
Roof cautious_roof_of(const Case& layer, const std::string& pass, const Limits& limits);

/// How much further from that roof a healthy pass may be than on two threads with vectors: a short one cannot
/// feed many threads, nor every one AMX's tiles.
double slack_for(const Case& layer, const Roof& roof, const Limits& limits);

/// Raises the peak to the rate of any pass that beat it: the machine was slow while the peak was measured, or
/// the kernel has units that the peak's loop does not use.
void raise_peak(Limits& limits, const Case& layer, const Samples& side);

}  // namespace backlash::analyzers
