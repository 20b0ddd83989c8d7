#pragma once

#include <functional>
#include <optional>
#include <utility>

#include "base/stopwatch.hpp"
#include "kernels/step.hpp"
#include "kernels/tensor.hpp"

namespace backlash::kernels {

enum class Role {
    kernel,   // the pass itself
    reorder,  // timed apart
    upkeep,   // needed before each execution, and part of the step
    replay    // needed before each execution only when the pass is run by itself
};

struct Operation {
    Role role;
    std::function<void()> run;
};

struct BuiltPass {
    std::string name;
    PassPlan plan;
    std::vector<Operation> operations;
    std::optional<Descriptor> selected;
    std::vector<std::string> later_implementations;
};

struct Step::Parts {
    std::vector<Memory> buffers;
    std::vector<std::pair<Tensor, ValueRange>> inputs;
    std::vector<Tensor> results;
    std::vector<std::function<void()>> initialisers;  // kept where executions change what they read
    std::vector<BuiltPass> passes;
};

using Bindings = std::vector<std::pair<Argument, Tensor>>;

/// Gives what executes the primitive on those.
std::function<void()> bound(const Executable& executable, const Bindings& bindings);

/// Gives a step its tensors when it is one layer of a network. A tensor may come in another layout than the
/// one asked for.
class Surroundings {
public:
    virtual ~Surroundings() = default;

    virtual Tensor input(const std::string& name, const MemoryDesc& desc, ValueRange range) = 0;
    virtual Tensor result(const std::string& name, const MemoryDesc& desc) = 0;
    virtual Tensor scratch(const MemoryDesc& desc) = 0;
    virtual bool needs_diff_src() const = 0;
};

/// By all steps of this process, from oneDNN's cache or not.
std::int64_t primitives_created();

/// What a layer's file builds its step with. A layer names the tensors that the network keeps, and says which
/// primitive reads and writes which; the builder adds a reorder wherever a primitive wants another layout.
class StepBuilder {
public:
    /// Without surroundings, the step gets tensors of its own, filled with random values.
    StepBuilder(const Case& layer, Surroundings* surroundings);

    const Problem& problem() const { return layer_.problem; }
    const Variant& variant() const { return layer_.variant; }
    template <class KindOfShape>
    const KindOfShape& shape() const {
        return std::get<KindOfShape>(problem().shape);
    }
    bool needs_diff_src() const { return surroundings_ == nullptr || surroundings_->needs_diff_src(); }

    Tensor input(const std::string& name, const MemoryDesc& desc, ValueRange range = {});
    Tensor result(const std::string& name, const MemoryDesc& desc);
    /// Starts as zeros.
    Tensor scratch(const std::string& name, const MemoryDesc& desc);
    Tensor constant(const std::string& name, const MemoryDesc& desc, float value);
    /// For a tensor that is read and then written.
    void add_result(const Tensor& tensor) { parts_->results.push_back(tensor); }
    /// Something to do before the first execution, after all that was asked for so far.
    void initialise(std::function<void()> initialiser) {
        parts_->initialisers.push_back(std::move(initialiser));
    }

    /// Everything up to the next `begin` belongs to this pass.
    void begin(const std::string& pass);
    /// What follows is no part of the time that the pass takes to create. `begin` and `finish` imply it.
    void end_creation();
    /// Marks the pass's main primitive, and moves it to the implementation that the case asks for.
    Descriptor select(Descriptor descriptor);
    void run(const Descriptor& descriptor, const Bindings& reads, const Bindings& writes);
    /// With the tensors as they are. Each execution takes the next set of them.
    void run_in_rotation(const Descriptor& descriptor, const Executable& executable,
                         const std::vector<Bindings>& sets, Role role = Role::kernel);
    /// The pass's layout is that of the first tensor that its first primitive reads.
    void note_layout(const Bindings& bindings);
    /// A copy between two tensors of one shape, as a reorder or as the kernel itself.
    void copy(const Tensor& from, const Tensor& to, Role role);
    void add(Role role, std::function<void()> operation);
    void add_own_kernel(std::function<void()> operation);
    void add_reorder(const std::string& description, std::function<void()> operation);
    /// For a backward pass that uses up what its forward pass left.
    void replay_forward();

    /// Fills the tensors; no page of them is touched before, so a step that is too large costs no memory.
    std::unique_ptr<Step::Parts> finish();

private:
    struct Conversion {
        Tensor kept;
        Tensor converted;
    };

    BuiltPass& current() { return parts_->passes.back(); }
    void reserve(double bytes);
    Tensor allocate(const std::string& name, const MemoryDesc& desc);
    Tensor staged_for_reading(const Tensor& kept, const MemoryDesc& wanted);
    Tensor staged_for_writing(const Tensor& kept, const MemoryDesc& wanted);

    const Case& layer_;
    Surroundings* surroundings_;
    std::unique_ptr<Step::Parts> parts_ = std::make_unique<Step::Parts>();
    std::optional<double> available_bytes_;
    double reserved_bytes_ = 0;
    double most_elements_ = 0;
    std::optional<Stopwatch> creation_;
    std::vector<Conversion> conversions_;
    std::vector<std::pair<Tensor, Tensor>> pending_copies_;
};

}  // namespace backlash::kernels
