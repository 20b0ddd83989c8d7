#pragma once

#include "cases/training/job.hpp"

namespace backlash::inline records {

/// A part of a step, or of a job's code, that is behind a finding.
struct Place {
    std::optional<std::string> layer;
    std::optional<Phase> phase;
    std::optional<std::string> pass;
    double share = 0;  // of the effect
    std::optional<std::string> function;
    std::optional<std::string> file;
    std::optional<int> line;
    BACKLASH_FIELDS(function, file, line, layer, phase, pass, share)
};

struct FoldedStack {
    std::vector<std::string> frames;  // the outermost first
    double ms = 0;
    double gained_ms = 0;  // of that, since the base of a comparison
};

/// A C++ function's name without its template arguments. One that wraps a lambda is named after the function
/// in which that was written, which is what a reader knows. Any other name stays as it is.
std::string brief_name(std::string_view function);

}  // namespace backlash::inline records
