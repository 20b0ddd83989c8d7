#pragma once

#include "kernels/step_builder.hpp"
#include "kernels/training/workload.hpp"

namespace backlash::kernels {

/// What passes from one layer to the next.
struct Flow {
    Tensor value;
    std::optional<Tensor> gradient;  // none for the data
};

/// Both have one layout, so an optimiser can treat them as plain arrays.
struct Parameter {
    Tensor value;
    Tensor gradient;
};

/// The tensors of one layer of a network. They outlive its primitives, so the layer can be built again for a
/// smaller batch with its weights kept and nothing allocated.
class LayerMemory : public Surroundings {
public:
    explicit LayerMemory(std::string layer) : layer_(std::move(layer)) {}

    /// Comes before each build. An operand takes the place of the weights.
    void connect(Flow source, std::optional<Flow> operand);
    /// For a source that a later layer reads too, and has written its gradient for.
    Tensor own_gradient_like(const Tensor& gradient) { return pooled("own_diff_src", gradient.desc()); }

    Tensor input(const std::string& name, const MemoryDesc& desc, ValueRange range) override;
    Tensor result(const std::string& name, const MemoryDesc& desc) override;
    Tensor scratch(const MemoryDesc& desc) override;
    bool needs_diff_src() const override { return source_.gradient.has_value(); }

    const std::string& layer() const { return layer_; }
    const Flow& source() const { return source_; }
    Flow flow(const std::string& name) const;
    const Named<Parameter>& parameters() const { return parameters_; }
    /// Brings gradients that the backward pass wrote in another layout into that of their parameter.
    void gather_gradients() const;

private:
    Tensor pooled(const std::string& name, const MemoryDesc& desc);
    Tensor parameter(const std::string& name, const MemoryDesc& desc, ValueRange range);

    std::string layer_;
    Flow source_;
    std::optional<Flow> operand_;
    Named<Memory> buffers_;
    Named<Tensor> views_;  // as the last build described the buffers
    Named<Parameter> parameters_;
    int scratches_ = 0;
    std::vector<std::function<void()>> gatherers_;
};

}  // namespace backlash::kernels
