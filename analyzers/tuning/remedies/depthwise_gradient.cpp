#include "analyzers/tuning/remedies/remedies.hpp"

namespace backlash::analyzers::remedies {
namespace {

/// oneDNN has a forward kernel for filters of any width.
constexpr const char* by_convolution = R"(
def depthwise_weight_gradient(inputs, gradient, weight, stride, padding):
    planes = gradient.flatten(0, 1)
    sums = torch.conv2d(inputs.flatten(0, 1)[None], planes[:, None], None, 1, padding, stride, len(planes))
    return sums[..., :weight.shape[2], :weight.shape[3]].reshape(-1, *weight.shape).sum(0)
)";

/// And one for the gradient of three columns.
constexpr const char* by_slices = R"(
def depthwise_weight_gradient(inputs, gradient, weight, stride, padding):
    padded = torch.nn.functional.pad(inputs, (padding[1], padding[1]))
    reach = padded.shape[3] - weight.shape[3]
    return torch.cat([torch.nn.grad.conv2d_weight(padded[..., 3 * number:3 * number + reach + part.shape[3]],
                                                  part.shape, gradient, stride, (padding[0], 0), 1, len(weight))
                      for number, part in enumerate(weight.split(3, 3))], 3)
)";

constexpr const char* depthwise_module = R"(
class DepthwiseConvolution(torch.autograd.Function):
    @staticmethod
    def forward(context, inputs, weight, bias, stride, padding):
        context.save_for_backward(inputs, weight)
        context.stride, context.padding, context.has_bias = stride, padding, bias is not None
        return torch.conv2d(inputs, weight, bias, stride, padding, 1, len(weight))

    @staticmethod
    def backward(context, gradient):
        inputs, weight = (tensor.to(gradient.dtype) for tensor in context.saved_tensors)
        stride, padding = context.stride, context.padding
        of_inputs = torch.ops.aten.convolution_backward(gradient, inputs, weight, None, stride, padding, (1, 1),
                                                        False, (0, 0), len(weight), (True, False, False))[0]
        return (of_inputs, depthwise_weight_gradient(inputs, gradient, weight, stride, padding),
                gradient.sum((0, 2, 3)) if context.has_bias else None, None, None)

class DepthwiseConv2d(torch.nn.Conv2d):  # Its state_dict is that of a Conv2d.
    def suits(self):
        return (self.groups == self.in_channels == self.out_channels > 1 and self.kernel_size[1] > 3
                and self.dilation == (1, 1) and self.padding_mode == "zeros" and type(self.padding) is tuple)

    def _conv_forward(self, inputs, weight, bias):
        return DepthwiseConvolution.apply(inputs, weight, bias, self.stride, self.padding)
)";

bool is_wide_depthwise(const LayerProfile& layer) {
    const std::optional<WeightedShape> shape = convolution_in(layer);
    return shape && shape->is_depthwise() && shape->window.back().kernel > 3;
}

}  // namespace

JobRemedies depthwise_gradient(const TunedJob& job) {
    constexpr double notable_share = 0.03;
    double share = 0;
    for (const LayerProfile& layer : job.profile.layers) share += is_wide_depthwise(layer) ? layer.share : 0;
    if (share < notable_share) return {};
    const auto remedy = [](const char* name, const char* way, const char* function) {
        return JobRemedy{.name = name,
                         .summary = std::string("compute wide depthwise layers' weight gradient ") + way,
                         .instead = "depthwise",
                         .code = {function, depthwise_module},
                         .model_code =
                             "for layer in model.modules():\n"
                             "    if type(layer) is torch.nn.Conv2d and DepthwiseConv2d.suits(layer):\n"
                             "        layer.__class__ = DepthwiseConv2d"};
    };
    return {remedy("convolved_gradient", "by a forward pass", by_convolution),
            remedy("sliced_gradient", "in slices", by_slices)};
}

}  // namespace backlash::analyzers::remedies
