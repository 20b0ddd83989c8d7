#include "analyzers/tuning/remedies/remedies.hpp"
#include "base/text.hpp"

namespace backlash::analyzers::remedies {

JobRemedies channels_last(const TunedJob& job) {
    const auto has_images = [](const LayerProfile& layer) {
        return contains(layer.type, "Conv") && !layer.inputs.empty() && layer.inputs.front().size() == 4;
    };
    // A model that is compiled shows no layers.
    if (!job.has_torch ||
        (!job.profile.layers.empty() && std::ranges::none_of(job.profile.layers, has_images))) {
        return {};
    }
    return {
        {.name = "channels_last",
         .summary = "keep the model in channels_last",
         .code = {matching_layouts},
         .model_code =
             "model.to(memory_format=torch.channels_last)  # safetensors then needs weight.contiguous()"}};
}

}  // namespace backlash::analyzers::remedies
