#pragma once

// How the calling thread treats denormals.

#include <optional>

namespace backlash::probes {

/// Arm flags a denormal input only when it flushes it.
#if defined(__x86_64__)
inline constexpr bool has_denormal_flag = true;
#else
inline constexpr bool has_denormal_flag = false;
#endif

/// Whether an instruction has read a denormal since the last call.
std::optional<bool> take_denormal_flag();

bool flushes_denormals();

/// For both results and inputs.
void set_flushing(bool on);

struct FloatState {
    bool met_denormal = false;
    bool flushes = false;
};

/// In a signal handler, which has registers of its own: the state of the code that it interrupted. That
/// code's flag is cleared, and it goes on with flushing as `flush` says, if that says anything.
FloatState take_interrupted_state(void* context, std::optional<bool> flush);

}  // namespace backlash::probes
