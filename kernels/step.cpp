#include "kernels/step.hpp"

#include <algorithm>
#include <map>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "kernels/layers/layers.hpp"
#include "records/samples/sketch.hpp"

namespace backlash::kernels {
namespace {

void build(StepBuilder& builder) {
    using enum LayerKind;
    static const std::map<LayerKind, void (*)(StepBuilder&)> kinds{
        {conv, build_conv},   {deconv, build_deconv},   {ip, build_ip},           {matmul, build_matmul},
        {rnn, build_rnn},     {binary, build_binary},   {pool, build_pool},       {bnorm, build_bnorm},
        {lnorm, build_lnorm}, {eltwise, build_eltwise}, {softmax, build_softmax}, {reorder, build_reorder}};
    kinds.at(builder.problem().kind)(builder);
}

void append(std::vector<std::function<void()>>& list, const BuiltPass& pass,
            std::initializer_list<Role> roles) {
    for (const Operation& operation : pass.operations) {
        if (std::ranges::count(roles, operation.role) > 0) list.push_back(operation.run);
    }
}

Named<std::vector<float>> values_of(const std::vector<Tensor>& tensors) {
    Named<std::vector<float>> values;
    for (const Tensor& tensor : tensors) values[tensor.name] = read_values(tensor);
    return values;
}

}  // namespace

void Routine::prepare() const {
    for (const auto& operation : untimed) operation();
}

// With OpenMP, a primitive has finished when its call returns, so there is no stream to wait for.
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
    require_data_type(layer.problem.type);
    stream();  // made now, so that the first pass does not pay for it
    StepBuilder builder(layer, surroundings);
    try {
        build(builder);
    } catch (const dnnl::error& error) {
        if (error.status != dnnl_unimplemented && error.status != dnnl_invalid_arguments) throw;
        const std::string refusal = error.what();
        throw Unsupported("oneDNN {} cannot run it in {}: {}", loaded_library().version,
                          name_of(layer.problem.type), refusal.substr(0, refusal.find(". ")));
    }
    parts_ = builder.finish();
}

Step::~Step() = default;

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

Outputs Step::digest() {  // NOLINT(readability-make-member-function-const): it writes the tensors
    routine(timed::step).execute();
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
            while (descriptor->pd.next_impl()) {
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
    return values_of(parts_->inputs);
}

Named<std::vector<float>> Step::results() const {
    return values_of(parts_->results);
}

}  // namespace backlash::kernels
