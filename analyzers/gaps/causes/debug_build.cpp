#include "analyzers/gaps/causes/causes.hpp"

namespace backlash::analyzers {

std::optional<Cause> judge_debug_build(const GapInquiry& inquiry) {
    if (inquiry.context.worker.library.optimised.value_or(true)) return std::nullopt;
    return judged(Status::suspected, {seen::GapRemark::library_unoptimised});
}

}  // namespace backlash::analyzers
