#pragma once

// The one table of what `tune` can try.

#include "records/results/report.hpp"

namespace backlash::analyzers {

/// All that is known of a job when its remedies are chosen.
struct TunedJob {
    const ProfileReport& profile;
    const std::vector<Finding>& findings;
    bool has_python = false;
    bool has_torch = false;  // and takes its steps
    int cpus = 1;
    Named<std::string> allocators;   // that are installed, with their files
    Named<std::string> environment;  // the user's own, of the variables that remedies add to
    bool has_huge_pages = false;     // for those who ask
    bool may_change_arithmetic = false;

    double share_of(Phase phase) const {
        return profile.phase_shares ? profile.phase_shares->value_or(name_of(phase), 0) : 0;
    }
    /// Of OpenMP's threads.
    bool runs_a_team() const { return profile.idle_share > 0 && (cpus > 1 || profile.idle_share > 0.05); }
    /// Those that have a gap, the dearest first.
    std::vector<const LayerProfile*> slow_layers() const;
};

/// Nothing unless it is a Conv2d that oneDNN ran.
std::optional<WeightedShape> convolution_in(const LayerProfile& layer);

using JobRemedies = std::vector<JobRemedy>;

// Each is a file of this folder, and gives what the job's profile suggests. They are tried in this order, the
// likeliest first. malloc's settings also take most of the luck out of the later pairs.
// clang-format off
#define BACKLASH_JOB_REMEDIES(each) \
    each(malloc_settings)           \
    each(loader_workers)            \
    each(channels_last)             \
    each(fused_optimiser)           \
    each(depthwise_gradient)        \
    each(expanded_broadcast)        \
    each(thread_count)              \
    each(lazy_collector)            \
    each(primitive_cache)           \
    each(without_onednn)            \
    each(bf16)                      \
    each(other_allocators)          \
    each(huge_pages)                \
    each(wait_policy)               \
    each(pinning)                   \
    each(flushed_denormals)         \
    each(compiled)
// clang-format on

namespace remedies {

/// A fused update takes its tensors to lie alike, and a state that was loaded may not.
inline constexpr const char* matching_layouts = R"(
from torch.optim.optimizer import register_optimizer_step_post_hook, register_optimizer_step_pre_hook

def match_layouts(optimizer, *_):  # for a checkpoint that was saved in another one
    for weight, state in optimizer.state.items():
        for value in state.values() if torch.is_tensor(weight) and weight.dim() == 4 else ():
            if torch.is_tensor(value) and value.shape == weight.shape and value.stride() != weight.stride():
                value.data = torch.empty_like(weight, dtype=value.dtype).copy_(value)

register_optimizer_step_pre_hook(match_layouts)
)";

#define BACKLASH_DECLARE_REMEDY(name) JobRemedies name(const TunedJob& job);
BACKLASH_JOB_REMEDIES(BACKLASH_DECLARE_REMEDY)
#undef BACKLASH_DECLARE_REMEDY
}  // namespace remedies

JobRemedies remedies_for(const TunedJob& job);

/// What to paste for all of them, which is also what is tried.
std::string code_of(const JobRemedies& remedies);
Named<std::string> environment_of(const JobRemedies& remedies);

/// Those of that name, in their order in `all`.
JobRemedies named_in(const JobRemedies& all, const std::vector<std::string>& names);

}  // namespace backlash::analyzers
