#include <fmt/core.h>

#include "analyzers/tuning/remedies/remedies.hpp"

namespace backlash::analyzers::remedies {

JobRemedies fused_optimiser(const TunedJob& job) {
    constexpr double notable_share = 0.02;
    if (job.share_of(Phase::update) < notable_share) return {};
    JobRemedies both;
    for (const std::string option : {"fused", "foreach"}) {
        both.push_back(
            {.name = option + "_optimiser",
             .summary = fmt::format("give the optimiser {}=True", option),
             .instead = "optimiser",
             .code = fmt::format(R"(
from torch.optim.optimizer import register_optimizer_step_pre_hook

def use_{0}(optimizer, *_):
    for group in optimizer.param_groups:
        if not group.get("{0}", True) and not group.get("fused"):
            group.update({1})
            for weight in group["params"]:  # A state that was loaded must have its weight's layout.
                for value in optimizer.state.get(weight, {{}}).values():
                    if torch.is_tensor(value) and value.dim() > 1 and value.shape == weight.shape:
                        value.data = torch.empty_like(weight, dtype=value.dtype).copy_(value)

register_optimizer_step_pre_hook(use_{0})
)",
                                 option, option == "fused" ? "fused=True, foreach=None" : "foreach=True")});
    }
    return both;
}

}  // namespace backlash::analyzers::remedies
