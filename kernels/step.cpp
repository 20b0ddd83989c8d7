#include "kernels/step.hpp"

#include <algorithm>
#include <map>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "kernels/layers/layers.hpp"
#include "kernels/primitives/primitives.hpp"
#include "kernels/team.hpp"
#include "probes/process/float_mode.hpp"
#include "records/samples/sketch.hpp"

namespace backlash::kernels {
namespace {

void build(StepBuilder& builder) {
    using enum LayerKind;
    if (!builder.problem().primitives.empty()) return build_primitives(builder);
    static const std::map<LayerKind, void (*)(StepBuilder&)> kinds{
        {conv, build_weighted}, {deconv, build_weighted}, {ip, build_weighted},     {matmul, build_matmul},
        {rnn, build_rnn},       {binary, build_binary},   {pool, build_pool},       {bnorm, build_bnorm},
        {lnorm, build_lnorm},   {eltwise, build_eltwise}, {softmax, build_softmax}, {reorder, build_reorder}};
    kinds.at(builder.problem().kind)(builder);
}

void append(std::vector<std::function<void()>>& list, const BuiltPass& pass,
            std::initializer_list<Role> roles) {
    for (const Operation& operation : pass.operations) {
        if (std::ranges::count(roles, operation.role) > 0) list.push_back(operation.run);
    }
}

}  // namespace

void Routine::prepare() const {
    for (const auto& operation : untimed) operation();
}

void Routine::execute() const {
    for (const auto& operation : timed) operation();
}

double Routine::time() const {
    prepare();
    const Stopwatch watch;
    execute();
    return watch.ms();
}

Step::Step(const Case& layer, Surroundings* surroundings) {
    if (layer.is_layer()) require_data_type(layer.problem.type);
    start_library();
    StepBuilder builder(layer, surroundings);
    try {
        build(builder);
        parts_ = builder.finish();
    } catch (const Refusal& refusal) {
        throw Unsupported(
            "oneDNN {} cannot run it {}: {}", loaded_library().version,
            layer.is_layer() ? "in " + name_of(layer.problem.type) : "on " + library_facts().isa,
            refusal.what());
    }
    // As benchdnn does. Executions in place would otherwise shrink the values into denormals.
    has_set_flushing_ = !layer.is_layer() && !probes::flushes_denormals();
    if (has_set_flushing_) set_flushing_on_every_thread(true);
}

Step::~Step() {
    if (has_set_flushing_) set_flushing_on_every_thread(false);
}

Named<PassPlan> Step::plan() const {
    Named<PassPlan> plans;
    for (const BuiltPass& pass : parts_->passes) plans[pass.name] = pass.plan;
    return plans;
}

Named<double> Step::first_run() {
    Named<double> ms;
    for (const BuiltPass& pass : parts_->passes) {
        for (const Operation& operation : pass.operations) {
            if (operation.role == Role::replay) continue;
            const Stopwatch watch;
            operation.run();
            if (operation.role == Role::kernel) ms[pass.name] += watch.ms();
        }
    }
    return ms;
}

Routine Step::routine(const std::string& name) const {
    Routine routine;
    for (const BuiltPass& pass : parts_->passes) {
        if (name == timed::step) append(routine.timed, pass, {Role::kernel, Role::reorder, Role::upkeep});
        if (name == timed::reorders_of(pass.name)) append(routine.timed, pass, {Role::reorder});
        if (name != pass.name) continue;
        append(routine.untimed, pass, {Role::replay, Role::upkeep});
        append(routine.timed, pass, {Role::kernel});
    }
    if (routine.timed.empty()) throw InputError("this case has no '" + name + "' to time");
    return routine;
}

Routine Step::whole_pass(const std::string& name) const {
    Routine routine;
    append(routine.timed, *std::ranges::find(parts_->passes, name, &BuiltPass::name),
           {Role::kernel, Role::reorder, Role::upkeep});
    return routine;
}

void Step::run_from_the_start() {  // NOLINT(readability-make-member-function-const): it writes the tensors
    for (const auto& initialiser : parts_->initialisers) initialiser();
    routine(timed::step).execute();
}

Outputs Step::digest() {
    run_from_the_start();
    Outputs outputs;
    for (const Tensor& tensor : parts_->results) outputs[tensor.name] = sketch(read_values(tensor));
    return outputs;
}

Named<std::vector<std::string>> Step::later_implementations() {
    Named<std::vector<std::string>> names;
    for (BuiltPass& pass : parts_->passes) {
        // The list can be walked only once.
        if (auto descriptor = std::exchange(pass.selected, std::nullopt)) {
            const std::string in_use = descriptor->impl();
            while (descriptor->next_impl()) {
                const std::string impl = descriptor->impl();
                if (impl != in_use && !is_one_of(impl, pass.later_implementations)) {
                    pass.later_implementations.push_back(impl);
                }
            }
        }
        names[pass.name] = pass.later_implementations;
    }
    return names;
}

Named<std::vector<float>> Step::inputs() const {
    Named<std::vector<float>> values;
    for (const auto& [tensor, range] : parts_->inputs) {
        // Made again, since the tensor itself may be written over, or in a layout that cannot be read.
        const Tensor plain{tensor.name, Memory(laid_out(tensor.dims(), tensor.type(), Layout::nchw))};
        fill(plain, range);
        values[tensor.name] = read_values(plain);
    }
    return values;
}

Named<std::vector<float>> Step::results() const {
    Named<std::vector<float>> values;
    for (const Tensor& tensor : parts_->results) values[tensor.name] = read_values(tensor);
    return values;
}

}  // namespace backlash::kernels
