#pragma once

#include <memory>

#include "experiments/compare/side_resolution.hpp"
#include "experiments/lab.hpp"

namespace backlash {

/// The passes of each case that a side has; empty if it takes any descriptor.
using Repertoire = Named<std::vector<std::string>>;

struct Bout {
    std::string id;
    std::vector<std::string> passes;  // those still undecided
    bool is_first = false;            // the first pair also compares results and reads the probes
    double allowance_ms = 0;
};

/// Where two live sides meet.
class Arena {
public:
    virtual ~Arena() = default;

    /// Starts a fresh process of each side and lets them take turns. Throws Unsupported if a side skips the
    /// case, and MeasurementError if one fails or their results differ.
    virtual Pair play(const Bout& bout) = 0;

    // Filled in when the arena is made.
    Context context;
    Contender base;
    Contender new_;
    Repertoire base_cases;
    Repertoire new_cases;
};

std::unique_ptr<Arena> worker_arena(const ResolvedSide& base, const ResolvedSide& changed,
                                    const LabSettings& settings);
std::unique_ptr<Arena> gbench_arena(const ResolvedSide& base, const ResolvedSide& changed,
                                    const LabSettings& settings);

}  // namespace backlash
