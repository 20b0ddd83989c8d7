#pragma once

#include "records/results/place.hpp"
#include "records/results/seen/kinds.hpp"

namespace backlash::inline records {

namespace seen {

enum class ProfileRemark {
    no_samples,
    no_python,
    python_not_reached,
    no_probe,
    no_torch,
    no_steps,
    no_optimizer,
    compiled,
    old_torch,
    short_of_steps,
    needs_network,
    needs_own_files
};

struct Hotspot {
    Place place;
    double share;  // of the step, or else of the time
    bool has_steps;
    bool waits;
};

struct LoaderWait {
    double share;
    bool has_workers;
};

struct Unnamed {
    double share;
    std::vector<std::string> libraries;
};

struct ModuleFault {
    std::string error;
};

struct LostSamples {
    std::int64_t count;
};

using ProfileKinds = Kinds<ProfileRemark, Hotspot, LoaderWait, Unnamed, ModuleFault, LostSamples>;

}  // namespace seen

}  // namespace backlash::inline records
