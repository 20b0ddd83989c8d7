#include "kernels/primitives/primitives.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "cases/primitives/tags.hpp"

namespace backlash::kernels {
namespace {

MemoryDesc desc_of(const StatedTensor& tensor, int runtime_axes) {
    Dims dims = tensor.dims;
    for (std::size_t axis = 0; axis < dims.size(); ++axis) {
        if ((runtime_axes >> axis & 1) != 0) dims[axis] = known_at_run_time;
    }
    if (!tensor.strides.empty()) return {dims, tensor.type, tensor.strides};
    const auto order = plain_order(tensor.tag);
    return order ? with_axis_order(dims, tensor.type, *order) : MemoryDesc(dims, tensor.type, tensor.tag);
}

/// Those that a descriptor does not tell of in every version.
bool is_as_stated(const Argument& argument) {
    using enum Argument::Part;
    return argument.part == scales || argument.part == zero_points ||
           (argument.part == of_post_op && argument.tensor == Arg::weights) ||
           argument.tensor == Arg::scale || argument.tensor == Arg::shift;
}

bool is_written(const Argument& argument, const OpDesc& op) {
    if (op.is_backward()) return argument.part == Argument::Part::gradient && !is_output(argument.tensor);
    if (argument == Arg::mean || argument == Arg::variance) return !contains(op.flags, "G");
    return argument.part == Argument::Part::itself && is_output(argument.tensor);
}

class PrimitiveBuilder {
public:
    PrimitiveBuilder(StepBuilder& builder, const StatedPrimitive& stated)
        : builder_(builder), stated_(stated), op_(stated.op) {
        for (const auto& [argument, tensor] : stated.tensors) {
            operands_[argument] = desc_of(tensor, tensor.runtime_axes);
        }
        if (library_facts().major >= 3) return;
        bias_divisors_ = fold_scales(op_, stated);
        // 2.x does not choose a second operand's layout, where 3.x takes the first one's.
        if (op_.kind == LayerKind::binary && stated.tensors.at(Arg::src_1).tag == "any") {
            StatedTensor second = stated.tensors.at(Arg::src_1);
            second.tag = stated.tensors.at(Arg::src).tag;
            operands_[Arg::src_1] = desc_of(second, 0);
        }
    }

    void build(const std::string& pass) {
        // The gradients of a convolution need nothing that its forward pass leaves.
        std::optional<Descriptor> forward;
        if (op_.is_backward() && !traits_of(op_.kind).splits_backward) forward = run_forward_once();
        builder_.begin(pass);
        const Descriptor descriptor =
            builder_.select(describe(op_, operands_, forward ? &*forward : nullptr));
        const Executable created(descriptor);
        builder_.end_creation();
        const Bindings bindings = bind(descriptor, op_, true);
        builder_.note_layout(bindings);
        builder_.run_in_rotation(descriptor, created, with_cold_copies(builder_, bindings));
    }

private:
    Descriptor run_forward_once() {
        OpDesc op = op_.as(Propagation::training);
        op.attributes = {};
        Descriptor forward = describe(op, operands_);
        const Bindings bindings = bind(forward, op, false);
        builder_.initialise(bound(Executable(forward), bindings));
        left_by_forward_ = {bindings.begin(), bindings.end()};
        return forward;
    }

    static MemoryDesc desc_in(const Descriptor& descriptor, const Argument& argument,
                              const StatedTensor& tensor) {
        return is_as_stated(argument) || tensor.runtime_axes != 0 ? desc_of(tensor, 0)
                                                                  : descriptor.argument(argument);
    }

    Bindings bind(const Descriptor& descriptor, const OpDesc& op, bool is_timed) {
        Bindings bindings;
        for (const bool writes : {false, true}) {
            for (const auto& [argument, tensor] : stated_.tensors) {
                if (is_written(argument, op) != writes ||
                    (argument.part == Argument::Part::gradient && !op.is_backward())) {
                    continue;
                }
                const MemoryDesc desc = desc_in(descriptor, argument, tensor);
                if (desc.bytes() == 0) continue;
                const Tensor made =
                    writes ? output(argument, desc, bindings, is_timed) : input(argument, desc);
                // 2.x has had their values already.
                if (argument.part != Argument::Part::scales || library_facts().major >= 3) {
                    bindings.emplace_back(argument, made);
                }
            }
        }
        for (const Arg own : {Arg::workspace, Arg::scratchpad}) {
            const MemoryDesc desc = descriptor.argument(own);
            if (desc.bytes() == 0) continue;
            bindings.emplace_back(own, left_by_forward_.contains(own) ? left_by_forward_.at(own)
                                                                      : builder_.scratch(name_of(own), desc));
        }
        return bindings;
    }

    Tensor converted(const Tensor& tensor, const MemoryDesc& desc, const Attributes& attributes = {}) {
        if (tensor.desc() == desc) return tensor;
        Tensor copy = builder_.scratch(tensor.name, desc);
        builder_.initialise(copier(tensor, copy, attributes));
        return copy;
    }

    Tensor input(const Argument& argument, const MemoryDesc& desc) {
        if (left_by_forward_.contains(argument)) return converted(left_by_forward_.at(argument), desc);
        const StatedTensor& stated = stated_.tensors.at(argument);
        if (op_.attributes.rnn && is_parameter(argument.tensor) && is_integer(stated.type)) {
            const Tensor exact =
                builder_.input(tensor_name(argument, op_.kind),
                               laid_out(stated.dims, DataType::f32, Layout::nchw), stated.range);
            return converted(exact, desc, {.rnn = op_.attributes.rnn});
        }
        Tensor tensor = builder_.input(tensor_name(argument, op_.kind), desc, stated.range);
        if (argument == Arg::bias && !bias_divisors_.empty()) {
            builder_.initialise([tensor, divisors = bias_divisors_] {
                const std::span<float> bias = tensor.floats();
                for (std::size_t i = 0; i < bias.size(); ++i) bias[i] /= divisors[i % divisors.size()];
            });
        }
        return tensor;
    }

    Tensor output(const Argument& argument, const MemoryDesc& desc, const Bindings& inputs, bool is_result) {
        const std::string name = tensor_name(argument, op_.kind);
        if (!is_result) return builder_.scratch(name, desc);
        const bool is_added_to =
            argument == Arg::dst &&
            std::ranges::count(op_.attributes.post_ops, PostOp::Kind::sum, &PostOp::kind) > 0;
        Tensor tensor;
        if (stated_.is_in_place && (argument == Arg::dst || argument == diff(Arg::src))) {
            const auto is_source = [&](const auto& one) {
                return op_.is_backward() ? one.first == diff(Arg::dst) : one.first.tensor == Arg::src;
            };
            tensor = std::ranges::find_if(inputs, is_source)->second;
            if (tensor.desc() != desc) {
                throw Refusal("in place, the output must have the type, size and layout of the input");
            }
        } else {
            tensor = is_added_to ? builder_.input("earlier_dst", desc, stated_.tensors.at(argument).range)
                                 : builder_.scratch(name, desc);
        }
        builder_.add_result({name, tensor.memory});
        return tensor;
    }

    StepBuilder& builder_;
    const StatedPrimitive& stated_;
    OpDesc op_;
    Operands operands_;
    std::vector<float> bias_divisors_;
    std::map<Argument, Tensor> left_by_forward_;
};

}  // namespace

void build_primitives(StepBuilder& builder) {
    for (const auto& [pass, stated] : builder.problem().primitives) {
        PrimitiveBuilder(builder, stated).build(pass);
    }
}

}  // namespace backlash::kernels
