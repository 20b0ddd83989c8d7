#include "analyzers/tuning/remedies/remedies.hpp"

namespace backlash::analyzers::remedies {

JobRemedies bf16(const TunedJob& job) {
    if (!job.has_torch || !job.may_change_arithmetic) return {};
    return {
        {.name = "bf16",
         .summary = "compute in bfloat16 where autocast allows it",
         .model_code =
             R"(model.forward = torch.autocast("cpu", torch.bfloat16)(model.forward)  # changes the results)",
         .changes_arithmetic = true}};
}

}  // namespace backlash::analyzers::remedies
