#pragma once

#include "records/samples/turns.hpp"

namespace backlash::probes {

/// Times the arithmetic of an Adam update on `normal` and on `denormal` state, in alternation.
Named<Turns> time_denormal_update(int rounds);

}  // namespace backlash::probes
