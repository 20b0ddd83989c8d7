#pragma once

// How the calling thread treats denormals. Nothing on a processor whose registers are not known here.

#include <optional>

namespace backlash {

/// Whether an instruction has read a denormal since the last call.
std::optional<bool> take_denormal_flag();

std::optional<bool> flushes_denormals();

/// For both results and inputs. False if that cannot be done.
bool set_flushing(bool on);

}  // namespace backlash
