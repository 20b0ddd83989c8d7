#pragma once

// How the calling thread treats denormals. Nothing on a processor whose registers are not known here.

#include <optional>

namespace backlash::probes {

/// Whether an instruction has read a denormal since the last call.
std::optional<bool> take_denormal_flag();

std::optional<bool> flushes_denormals();

/// For both results and inputs. False if that cannot be done.
bool set_flushing(bool on);

struct FloatState {
    bool met_denormal = false;
    bool flushes = false;
};

/// In a signal handler, which has registers of its own: the state of the code that it interrupted. That
/// code's flag is cleared, and it goes on with flushing as `flush` says, if that says anything.
std::optional<FloatState> take_interrupted_state(void* context, std::optional<bool> flush);

}  // namespace backlash::probes
