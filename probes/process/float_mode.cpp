#include "probes/process/float_mode.hpp"

#if defined(__x86_64__)
#include <ucontext.h>
#include <xmmintrin.h>
#endif

namespace backlash::probes {

#if defined(__x86_64__)

// MXCSR is used directly, since <cfenv> neither shows nor clears the denormal flag.
namespace {

constexpr unsigned denormal_flag = 1U << 1;
constexpr unsigned flush_bits = 1U << 6 | 1U << 15;

}  // namespace

std::optional<bool> take_denormal_flag() {
    const unsigned state = _mm_getcsr();
    _mm_setcsr(state & ~denormal_flag);
    return (state & denormal_flag) != 0;
}

std::optional<bool> flushes_denormals() {
    return (_mm_getcsr() & flush_bits) == flush_bits;
}

bool set_flushing(bool on) {
    _mm_setcsr(on ? _mm_getcsr() | flush_bits : _mm_getcsr() & ~flush_bits);
    return true;
}

std::optional<FloatState> take_interrupted_state(void* context, std::optional<bool> flush) {
    unsigned& saved = static_cast<ucontext_t*>(context)->uc_mcontext.fpregs->mxcsr;
    const FloatState state{(saved & denormal_flag) != 0, (saved & flush_bits) == flush_bits};
    saved &= ~denormal_flag;
    if (flush && *flush != state.flushes) saved = *flush ? saved | flush_bits : saved & ~flush_bits;
    return state;
}

#else

std::optional<bool> take_denormal_flag() {
    return std::nullopt;
}

std::optional<bool> flushes_denormals() {
    return std::nullopt;
}

bool set_flushing(bool /*on*/) {
    return false;
}

std::optional<FloatState> take_interrupted_state(void* /*context*/, std::optional<bool> /*flush*/) {
    return std::nullopt;
}

#endif

}  // namespace backlash::probes
