#include <fmt/core.h>

#include "analyzers/tuning/remedies/remedies.hpp"

namespace backlash::analyzers::remedies {
namespace {

constexpr const char* native_lstm = R"(
class NativeLSTM(torch.nn.LSTM):
    def forward(self, *inputs, **options):
        with torch.backends.mkldnn.flags(enabled=False):
            return super().forward(*inputs, **options)
)";

/// Its backward pass chooses a library anew.
constexpr const char* native_convolution = R"(
class NativeConv2d(torch.nn.Conv2d):
    def forward(self, inputs):
        outputs = super().forward(inputs)
        if outputs.grad_fn is not None:
            outputs.grad_fn.register_prehook(lambda *_: setattr(torch.backends.mkldnn, "enabled", False))
            outputs.grad_fn.register_hook(lambda *_: setattr(torch.backends.mkldnn, "enabled", True))
        return outputs
)";

}  // namespace

JobRemedies without_onednn(const TunedJob& job) {
    JobRemedies all;
    if (std::ranges::any_of(job.profile.layers,
                            [](const LayerProfile& one) { return one.type == "LSTM" && one.share >= 0.1; })) {
        all.push_back({.name = "lstm_without_onednn",
                       .summary = "run the LSTM on PyTorch's own kernels",
                       .code = {native_lstm},
                       .model_code = "for layer in model.modules():\n"
                                     "    if type(layer) is torch.nn.LSTM:\n"
                                     "        layer.__class__ = NativeLSTM"});
    }
    for (const LayerProfile* layer : job.slow_layers()) {
        const std::optional<WeightedShape> shape = convolution_in(*layer);
        if (!shape) continue;
        const std::string weight =
            fmt::format("({}, {}, {}, {})", shape->out_channels, shape->in_channels / shape->groups,
                        shape->window[0].kernel, shape->window[1].kernel);
        all.push_back(
            {.name = "convolution_without_onednn",
             .summary =
                 "run the backward pass of convolutions with a weight of " + weight + " without oneDNN",
             .code = {native_convolution},
             .model_code = fmt::format("for layer in model.modules():\n"
                                       "    if type(layer) is torch.nn.Conv2d and layer.weight.shape == {}:\n"
                                       "        layer.__class__ = NativeConv2d",
                                       weight)});
        break;
    }
    return all;
}

}  // namespace backlash::analyzers::remedies
