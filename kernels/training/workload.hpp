#pragma once

#include <functional>
#include <memory>
#include <span>

#include "cases/training/job.hpp"

namespace backlash::kernels {

using Floats = std::span<float>;

/// A part of a step, and the code that does it.
struct Stage {
    Part part;
    std::function<void()> run;
};

/// What a soak repeats. Only a model has more than stages.
class Workload {
public:
    virtual ~Workload() = default;

    /// One step, in order.
    virtual const std::vector<Stage>& stages() const = 0;

    virtual std::optional<std::int64_t> examples() const { return std::nullopt; }
    /// For the steps from now on.
    virtual void set_batch(std::int64_t /*batch*/) {}
    /// Multiplies the loss's gradient from now on. It is part of the state.
    virtual void scale_loss(float /*factor*/) {}
    /// That of the last step.
    virtual std::optional<double> loss() const { return std::nullopt; }
    /// Likewise, by name: what two libraries must agree on.
    virtual Named<std::vector<float>> results() const { return {}; }
    virtual std::optional<double> test_accuracy() { return std::nullopt; }
    /// All that the next steps depend on.
    virtual std::vector<std::span<std::byte>> state() { return {}; }
    /// Weights, activations and so on.
    virtual Named<std::vector<Floats>> tensor_groups() { return {}; }
};

std::unique_ptr<Workload> model_loop(const Job& job);
std::unique_ptr<Workload> case_loop(const Job& job);

}  // namespace backlash::kernels
