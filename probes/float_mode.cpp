#include "probes/float_mode.hpp"

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

namespace backlash {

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

#endif

}  // namespace backlash
