#include "kernels/training/network.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "kernels/team.hpp"
#include "probes/machine/system.hpp"
#include "probes/machine/vector_loops.hpp"

namespace backlash::kernels {
namespace {

MemoryDesc image_desc(const Geometry& geometry) {
    return laid_out({geometry.batch, 1, geometry.rows, geometry.columns}, DataType::f32, Layout::nhwc);
}

Stage addition(std::string name, Phase phase, const Tensor& sums, const Tensor& terms) {
    if (sums.desc() != terms.desc()) throw std::logic_error("a shortcut joins tensors of two layouts");
    return {{std::move(name), phase}, [sums = sums.floats(), terms = terms.floats()] {
                on_every_thread(
                    [&](std::size_t /*thread*/) { probes::add_into(own_share(sums), own_share(terms)); });
            }};
}

}  // namespace

std::vector<Stage> stages_of(const Step& step, const std::string& name, const std::string& id) {
    std::vector<Stage> stages;
    for (const auto& [pass, plan] : step.plan()) {
        stages.push_back({{name, phase_of(pass), id, pass, plan.impl},
                          [routine = step.whole_pass(pass)] { routine.execute(); }});
    }
    return stages;
}

Network::Network(const Model& model, const Geometry& largest) : model_(model), geometry_(largest) {
    double bytes = 0;
    for (const ModelLayer& layer : model.layers(largest)) {
        bytes += layer.case_.tensor_bytes;
        memories_.emplace_back(layer.name);
    }
    if (const auto obstacle = memory_obstacle(bytes, probes::available_memory())) {
        throw Unsupported(*obstacle);
    }
    images_ = {"images", Memory(image_desc(largest))};
    clear(images_);
    set_batch(largest.batch);
}

void Network::set_batch(std::int64_t batch) {
    if (std::exchange(geometry_.batch, batch) == batch && !steps_.empty()) return;
    forward_.clear();
    backward_.clear();
    flows_.clear();
    steps_.clear();
    std::vector<std::vector<Stage>> backward;
    const std::vector<ModelLayer> layers = model_.layers(geometry_);
    while (steps_.size() < layers.size()) add_layer(layers, backward);
    for (; !backward.empty(); backward.pop_back()) {
        backward_.insert(backward_.end(), backward.back().begin(), backward.back().end());
    }
}

void Network::add_layer(const std::vector<ModelLayer>& layers, std::vector<std::vector<Stage>>& backward) {
    const std::size_t place = steps_.size();
    const ModelLayer& layer = layers[place];
    LayerMemory& memory = memories_[place];
    const std::size_t from = layer.source.value_or(place - 1);
    const Flow shared = place == 0 ? Flow{images_.viewed_as(image_desc(geometry_))} : flows_[from];
    const bool is_read_later =
        std::ranges::count(std::span(layers).subspan(place + 1), from, &ModelLayer::source) > 0;
    const Flow source =
        is_read_later ? Flow{shared.value, memory.own_gradient_like(shared.gradient.value())} : shared;
    memory.connect(source, layer.operand ? std::optional(flows_[*layer.operand]) : std::nullopt);
    steps_.push_back(std::make_unique<Step>(layer.case_, &memory));
    const Flow& output = flows_.emplace_back(memory.flow(layer.output));

    const std::vector<Stage> passes = stages_of(*steps_.back(), layer.name, layer.case_.id);
    forward_.push_back(passes.front());
    Stage& last = backward.emplace_back(passes.begin() + 1, passes.end()).back();
    last.run = [pass = last.run, &memory] {
        pass();
        memory.gather_gradients();
    };
    if (is_read_later) {
        backward.back().push_back(
            addition("branch to " + layer.name, Phase::backward, *shared.gradient, *source.gradient));
    }
    if (!layer.shortcut) return;
    const Flow& skipped = memories_[*layer.shortcut].source();
    const std::string name = "shortcut to " + layer.name;
    forward_.push_back(addition(name, Phase::forward, output.value, skipped.value));
    backward[*layer.shortcut].push_back(addition(name, Phase::backward, *skipped.gradient, *output.gradient));
}

std::vector<Parameter> Network::parameters() const {
    std::vector<Parameter> all;
    for (const LayerMemory& memory : memories_) {
        for (const auto& [name, parameter] : memory.parameters()) all.push_back(parameter);
    }
    return all;
}

Named<std::vector<float>> Network::gradients() const {
    Named<std::vector<float>> by_layer;
    for (const LayerMemory& memory : memories_) {
        for (const auto& [name, parameter] : memory.parameters()) {
            std::ranges::copy(read_values(parameter.gradient), std::back_inserter(by_layer[memory.layer()]));
        }
    }
    return by_layer;
}

}  // namespace backlash::kernels
