// The control register is used directly, since <cfenv> knows nothing of denormals.

#include "probes/process/float_mode.hpp"

#include <ucontext.h>

#if defined(__x86_64__)
#include <xmmintrin.h>
#else
#include <asm/sigcontext.h>
#include <fpu_control.h>
#endif

namespace backlash::probes {
namespace {

#if defined(__x86_64__)

constexpr unsigned denormal_flag = 1U << 1;
constexpr unsigned flush_bits = 1U << 6 | 1U << 15;  // DAZ and FTZ, in MXCSR

unsigned float_control() {
    return _mm_getcsr();
}

void set_float_control(unsigned bits) {
    _mm_setcsr(bits);
}

unsigned& float_control_in(mcontext_t& context) {
    return context.fpregs->mxcsr;
}

#else

constexpr unsigned denormal_flag = 0;
constexpr unsigned flush_bits = 1U << 24;  // FZ, in FPCR

unsigned float_control() {
    fpu_control_t bits = 0;
    _FPU_GETCW(bits);
    return bits;
}

void set_float_control(unsigned bits) {
    _FPU_SETCW(bits);
}

unsigned& float_control_in(mcontext_t& context) {
    // The kernel always puts this record first.
    return static_cast<fpsimd_context*>(static_cast<void*>(context.__reserved))->fpcr;
}

#endif

bool flushes_with(unsigned bits) {
    return (bits & flush_bits) == flush_bits;
}

unsigned with_flushing(unsigned bits, bool on) {
    return on ? bits | flush_bits : bits & ~flush_bits;
}

}  // namespace

std::optional<bool> take_denormal_flag() {
    if (!has_denormal_flag) return std::nullopt;
    const unsigned bits = float_control();
    set_float_control(bits & ~denormal_flag);
    return (bits & denormal_flag) != 0;
}

bool flushes_denormals() {
    return flushes_with(float_control());
}

void set_flushing(bool on) {
    set_float_control(with_flushing(float_control(), on));
}

FloatState take_interrupted_state(void* context, std::optional<bool> flush) {
    unsigned& saved = float_control_in(static_cast<ucontext_t*>(context)->uc_mcontext);
    const FloatState state{(saved & denormal_flag) != 0, flushes_with(saved)};
    saved &= ~denormal_flag;
    if (flush && *flush != state.flushes) saved = with_flushing(saved, *flush);
    return state;
}

}  // namespace backlash::probes
