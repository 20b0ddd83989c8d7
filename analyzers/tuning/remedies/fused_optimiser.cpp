#include <fmt/core.h>

#include "analyzers/tuning/remedies/remedies.hpp"

namespace backlash::analyzers::remedies {

JobRemedies fused_optimiser(const TunedJob& job) {
    constexpr double notable_share = 0.02;
    if (job.share_of(Phase::update) < notable_share) return {};
    JobRemedies both;
    for (const std::string option : {"fused", "foreach"}) {
        both.push_back({.name = option + "_optimiser",
                        .summary = fmt::format("give the optimiser {}=True", option),
                        .instead = "optimiser",
                        .code = {matching_layouts, fmt::format(R"(
{0}_groups = []

def begin_{0}(optimizer, *_):  # as {0}=True would, but no checkpoint gets that flag
    for group in optimizer.param_groups:
        have_state = {{weight in optimizer.state for weight in group["params"] if weight.grad is not None}}
        if group.get("{0}", True) is None and not group.get("fused") and len(have_state) < 2:
            group["{0}"] = True
            {0}_groups.append(group)

def end_{0}(*_):
    while {0}_groups:
        {0}_groups.pop()["{0}"] = None

register_optimizer_step_pre_hook(begin_{0})
register_optimizer_step_post_hook(end_{0})
)",
                                                               option)}});
    }
    return both;
}

}  // namespace backlash::analyzers::remedies
