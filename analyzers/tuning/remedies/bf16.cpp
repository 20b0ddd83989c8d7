#include "analyzers/tuning/remedies/remedies.hpp"

namespace backlash::analyzers::remedies {

JobRemedies bf16(const TunedJob& job) {
    if (!job.has_torch || !job.may_change_arithmetic) return {};
    return {{.name = "bf16",
             .summary = "compute in bfloat16 where autocast allows it",
             .code = {R"(
bf16 = torch.autocast("cpu", torch.bfloat16)  # This changes the results.

def enter_bf16(*_):
    bf16.__enter__()

def leave_bf16(model, inputs, outputs):
    bf16.__exit__(None, None, None)
    widen = lambda tensor: tensor.float() if tensor.dtype == torch.bfloat16 else tensor
    return torch.utils._pytree.tree_map_only(torch.Tensor, widen, outputs)
)"},
             .model_code = "model.register_forward_pre_hook(enter_bf16)\n"
                           "model.register_forward_hook(leave_bf16, always_call=True)",
             .changes_arithmetic = true}};
}

}  // namespace backlash::analyzers::remedies
