#include "analyzers/tuning/remedies/remedies.hpp"

namespace backlash::analyzers::remedies {

JobRemedies flushed_denormals(const TunedJob& job) {
    if (job.has_python && !job.has_torch) return {};
#if defined(__x86_64__)
    const char* in_c =
        "#include <pmmintrin.h>\n"
        "// First in main(), so that all threads inherit it:\n"
        "_mm_setcsr(_mm_getcsr() | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON);";
#else
    const char* in_c =
        "#include <fpu_control.h>\n"
        "// First in main(), so that all threads inherit it:\n"
        "{ fpu_control_t mode; _FPU_GETCW(mode); _FPU_SETCW(mode | 1U << 24); }";
#endif
    return {{.name = "flushed_denormals",
             .summary = "take denormals for zero",
             .code = {job.has_torch ? "torch.set_flush_denormal(True)" : in_c},
             .needs_our_flush = !job.has_torch}};
}

}  // namespace backlash::analyzers::remedies
