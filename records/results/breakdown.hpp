#pragma once

#include <cstdint>
#include <optional>

#include "base/fields.hpp"

namespace backlash::inline records {

/// Where the time of all threads goes in one pass. The five shares add up to 1.
struct Breakdown {
    double generated = 0;  // in JIT kernels that compute
    double packing = 0;    // copies, transpositions and reorders, generated or not
    double library = 0;    // other compiled code
    double system = 0;     // mostly page faults
    double barriers = 0;
    std::optional<double> balance;  // the mean thread's work over the busiest one's
    double generated_bytes = 0;
    double page_faults = 0;  // in one execution
    std::optional<double> ipc;
    std::int64_t samples = 0;
    BACKLASH_FIELDS(generated, packing, library, system, barriers, balance, generated_bytes, page_faults, ipc,
                    samples)
};

}  // namespace backlash::inline records
