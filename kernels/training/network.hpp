#pragma once

#include <deque>

#include "cases/training/models.hpp"
#include "kernels/training/layer_memory.hpp"

namespace backlash::kernels {

/// One stage for each pass of a step, with its reorders.
std::vector<Stage> stages_of(const Step& step, const std::string& name, const std::string& id);

/// A model's layers, each reading what earlier ones wrote.
class Network {
public:
    /// Throws Unsupported if it does not fit in memory.
    Network(const Model& model, const Geometry& largest);

    /// Creates the primitives for a batch up to the largest, unless they are those in use.
    void set_batch(std::int64_t batch);

    // The same parts for every batch. Their code holds until the next `set_batch`.
    const std::vector<Stage>& forward() const { return forward_; }
    const std::vector<Stage>& backward() const { return backward_; }

    Floats images() const { return memories_.front().source().value.floats(); }
    /// One row of scores for each image.
    const Flow& scores() const { return flows_.back(); }
    const std::vector<Flow>& flows() const { return flows_; }
    std::vector<Parameter> parameters() const;
    /// In logical order, and by layer: a bias in front of a batch norm has a gradient of pure rounding.
    Named<std::vector<float>> gradients() const;

private:
    void add_layer(const std::vector<ModelLayer>& layers, std::vector<std::vector<Stage>>& backward);

    const Model& model_;
    Geometry geometry_;
    Tensor images_;
    std::deque<LayerMemory> memories_;
    std::vector<std::unique_ptr<Step>> steps_;
    std::vector<Flow> flows_;
    std::vector<Stage> forward_;
    std::vector<Stage> backward_;
};

}  // namespace backlash::kernels
