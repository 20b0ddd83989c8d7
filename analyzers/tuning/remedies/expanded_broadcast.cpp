#include <fmt/core.h>

#include <set>

#include "analyzers/tuning/remedies/remedies.hpp"
#include "base/text.hpp"

namespace backlash::analyzers::remedies {
namespace {

/// It goes into code.
bool is_a_name(const std::string& text) {
    return std::ranges::all_of(
        text, [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; });
}

}  // namespace

JobRemedies expanded_broadcast(const TunedJob& job) {
    std::set<std::string> types;
    for (const LayerProfile* layer : job.slow_layers()) {
        if (layer->inputs.size() == 2 && layer->inputs[0] != layer->inputs[1] && layer->outputs.size() == 1 &&
            layer->inputs[0].size() == layer->outputs[0].size() && is_a_name(layer->type)) {
            types.insert('"' + layer->type + "\",");
        }
    }
    if (types.empty()) return {};
    return {{.name = "expanded_broadcast",
             .summary = "expand the inputs of layers that broadcast them",
             .code = {R"(
def expand_inputs(layer, inputs):
    return tuple(tensor.contiguous() for tensor in torch.broadcast_tensors(*inputs))
)"},
             .model_code = fmt::format(R"(
for layer in model.modules():
    if type(layer).__name__ in ({}):
        layer.register_forward_pre_hook(expand_inputs)
)",
                                       join({types.begin(), types.end()}, " "))}};
}

}  // namespace backlash::analyzers::remedies
