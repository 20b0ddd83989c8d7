#pragma once

#include "analyzers/drift/watch/part_growth.hpp"
#include "analyzers/drift/watch/sampled_job.hpp"

namespace backlash::analyzers {

/// The parts of a job that grew against the rest.
struct GrownCode {
    PartGrowth growth;
    Place largest;             // the part that the growth is of
    std::vector<Place> where;  // the largest first
    GainedTime gained;
    Track course;
};

/// Nothing where none surely did, or where threads that were kept waiting could have made it seem so.
std::optional<GrownCode> find_grown_code(const SampledJob& job, const Record& record);

/// Whether the step has parts enough for one to be held against another.
bool has_several_parts(const SampledSteps& steps);

}  // namespace backlash::analyzers
