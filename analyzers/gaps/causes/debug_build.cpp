#include "analyzers/gaps/causes/causes.hpp"

namespace backlash::analyzers {

std::optional<Cause> judge_debug_build(const Evidence& evidence) {
    if (evidence.context.worker.library.optimised.value_or(true)) return std::nullopt;
    return Cause{Suspect::debug_build, Status::suspected,
                 "the library is not optimised, which slows its C++ loops many times and its generated "
                 "kernels little"};
}

}  // namespace backlash::analyzers
