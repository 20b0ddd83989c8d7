#pragma once

#include "records/samples/record.hpp"

namespace backlash::analyzers {

/// Throws InputError unless the record holds to what the analyzers take for granted. One that was edited may
/// not.
void check_soundness(const Record& record);

}  // namespace backlash::analyzers
