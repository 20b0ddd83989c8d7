#include "kernels/training/layer_memory.hpp"

#include <numbers>

#include "base/text.hpp"

namespace backlash::kernels {
namespace {

/// A dense tensor of another shape is only renamed, as when an image is flattened.
Tensor reshaped(const Tensor& tensor, const MemoryDesc& desc) {
    return tensor.dims() == desc.dims() ? tensor : tensor.viewed_as(desc);
}

}  // namespace

void LayerMemory::connect(Flow source, std::optional<Flow> operand) {
    source_ = std::move(source);
    operand_ = std::move(operand);
    scratches_ = 0;
    gatherers_.clear();
}

Tensor LayerMemory::pooled(const std::string& name, const MemoryDesc& desc) {
    Memory& buffer = buffers_[name];
    if (buffer.desc().bytes() < desc.bytes()) {
        buffer = Memory(desc);
        clear({name, buffer});
    }
    return views_[name] = Tensor{name, buffer}.viewed_as(desc);
}

Tensor LayerMemory::parameter(const std::string& name, const MemoryDesc& desc, ValueRange range) {
    if (!parameters_.contains(name)) {
        // A case's weights lie within 1 / sqrt(fan in). Widened, they keep the variance from layer to layer.
        const float spread = name.starts_with("weights") ? range.high * std::numbers::sqrt3_v<float> : 0;
        const float centre = name == "scale" ? 1 : 0;
        const Parameter made{pooled(layer_ + "." + name, desc), pooled(layer_ + ".diff_" + name, desc)};
        fill(made.value, {centre - spread, centre + spread});
        parameters_[name] = made;
    }
    return parameters_.at(name).value;
}

Tensor LayerMemory::input(const std::string& name, const MemoryDesc& desc, ValueRange range) {
    if (name == "src") return reshaped(source_.value, desc);
    if (name == "weights" && operand_) return operand_->value.viewed_as(desc);
    if (name.starts_with("weights") || is_one_of(name, {"bias", "scale", "shift"})) {
        return parameter(name, desc, range);
    }
    return pooled(name, desc);
}

Tensor LayerMemory::result(const std::string& name, const MemoryDesc& desc) {
    if (name == "diff_src" && source_.gradient) return reshaped(*source_.gradient, desc);
    if (name == "diff_weights" && operand_) return operand_->gradient.value().viewed_as(desc);
    constexpr std::string_view of_gradient = "diff_";
    const Parameter* own =
        name.starts_with(of_gradient) ? parameters_.find(name.substr(of_gradient.size())) : nullptr;
    if (own != nullptr && own->gradient.desc() == desc) return own->gradient;
    Tensor written = pooled(name, desc);
    if (own != nullptr) gatherers_.push_back(copier(written, own->gradient));
    return written;
}

Tensor LayerMemory::scratch(const MemoryDesc& desc) {
    return pooled("scratch" + std::to_string(scratches_++), desc);
}

Flow LayerMemory::flow(const std::string& name) const {
    return {views_.at(name), views_.at("diff_" + name)};
}

void LayerMemory::gather_gradients() const {
    for (const auto& gather : gatherers_) gather();
}

}  // namespace backlash::kernels
