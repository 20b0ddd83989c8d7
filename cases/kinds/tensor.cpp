// Layers whose output has the shape of their input: normalisations, eltwise, softmax and reorder.

#include <fmt/core.h>

#include "base/text.hpp"
#include "cases/kinds/kinds.hpp"
#include "cases/kinds/window.hpp"

namespace backlash::inline cases {
namespace {

/// benchdnn's default, which its descriptors assume.
constexpr float default_epsilon = 1.0F / 16;

/// For one element of the tensor.
struct Cost {
    double flops;
    double accesses;
    std::string benchdnn;
};

void describe_passes(Case& layer, const TensorShape& shape, const Cost& forward, const Cost& backward) {
    const double elements = element_count(shape.dims);
    const auto work = [&](const Cost& cost) {
        return Work{cost.flops * elements, cost.accesses * elements * layer.problem.element_bytes(),
                    cost.benchdnn};
    };
    layer.problem.shape = shape;
    layer.problem.batch = shape.dims.front();
    layer.tensor_bytes = 4 * elements * layer.problem.element_bytes();
    layer.passes = {{pass::fwd, work(forward)}, {pass::bwd, work(backward)}};
}

TensorShape read_tensor(CaseReader& reader) {
    TensorShape shape{.dims = reader.read_shapes(1, 1, "32x128x768").front()};
    shape.dims.front() = reader.count("mb").value_or(shape.dims.front());
    return shape;
}

/// Reads `via`, and gives benchdnn's tag for the layout that the passes compute in.
std::string read_working_tag(CaseReader& reader, Variant& variant) {
    variant.via = reader.layout("via");
    return benchdnn_tag(variant.working_layout());
}

TensorShape read_batch_norm(CaseReader& reader) {
    reader.read_keys({"mb", "ic", "id", "ih", "iw", "eps"});
    return {.dims = concatenated({reader.batch(), reader.size("ic")}, read_spatial_sizes(reader)),
            .epsilon = static_cast<float>(reader.real_key("eps").value_or(default_epsilon))};
}

TensorShape read_layer_norm(CaseReader& reader) {
    TensorShape shape = read_tensor(reader);
    if (shape.dims.size() < 2 || shape.dims.size() > 5) {
        reader.fail_descriptor("layer norm takes 2 to 5 sizes, as in lnorm:32x128x768");
    }
    shape.epsilon = default_epsilon;
    return shape;
}

TensorShape read_softmax(CaseReader& reader) {
    TensorShape shape = read_tensor(reader);
    const int rank = static_cast<int>(shape.dims.size());
    const auto axis = static_cast<int>(reader.count("axis", -rank).value_or(rank > 1 ? 1 : 0));
    if (axis >= rank) {
        reader.fail_degenerate("axis", fmt::format("the last axis is {}; use that or a lower one", rank - 1));
    }
    shape.axis = axis < 0 ? axis + rank : axis;
    return shape;
}

void state_shape(Statement& statement, const TensorShape& shape, double flops_for_each) {
    statement.shape = shape;
    statement.flops = flops_for_each * element_count(shape.dims);
    statement.op.axis = shape.axis;
    statement.op.epsilon = shape.epsilon;
}

/// The statistics, and the scale and shift that the flags ask for.
void state_norm(Statement& statement, const Dims& statistics, const std::string& tag, std::int64_t channels) {
    const std::string& flags = statement.op.flags;
    if (!contains(flags, "M")) statement.add(Arg::mean, statistics, DataType::f32, tag);
    statement.add(Arg::variance, statistics, DataType::f32, tag).range = {0.5, 1.5};
    if (contains(flags, "C")) statement.add(Arg::scale, {channels}, DataType::f32, "a").range = {0.5, 1.5};
    if (contains(flags, "H")) statement.add(Arg::shift, {channels}, DataType::f32, "a");
    if (statement.direction == Direction::bwd_dw) {
        for (const Arg tensor : {Arg::scale, Arg::shift}) statement.add_gradient(tensor);
    }
    statement.read_in_place();
}

}  // namespace

void describe_bnorm(CaseReader& reader, Case& layer) {
    const TensorShape shape = read_batch_norm(reader);
    const std::string rest =
        fmt::format("--flags=CH --tag={} --mb={} {}", read_working_tag(reader, layer.variant),
                    shape.dims.front(), layer.descriptor);
    // The statistics need the whole batch, so each pass reads its inputs again after them.
    describe_passes(layer, shape, {6, 3, "--dir=FWD_D " + rest}, {9, 5, "--dir=BWD_DW " + rest});
}

void describe_lnorm(CaseReader& reader, Case& layer) {
    const TensorShape shape = read_layer_norm(reader);
    const std::string rest =
        fmt::format("--flags=CH --tag={} {}", read_working_tag(reader, layer.variant), to_text(shape.dims));
    describe_passes(layer, shape, {6, 2, "--dir=FWD_D " + rest}, {12, 5, "--dir=BWD_DW " + rest});
}

void describe_eltwise(CaseReader& reader, Case& layer) {
    using enum Algorithm;
    TensorShape shape = read_tensor(reader);
    const Algorithm function = layer.problem.algorithm = reader.algorithm(
        {relu, gelu_erf, gelu_tanh, tanh, logistic, swish, elu, clip, exp, log, sqrt, square, abs, mish,
         linear},
        {{"gelu", "gelu_erf"}, {"sigmoid", "logistic"}, {"silu", "swish"}, {"relu6", "clip"}});
    // The defaults make each function the one that frameworks mean by its name.
    const bool scales = function == swish || function == elu || function == linear;
    shape.alpha = static_cast<float>(reader.number("alpha").value_or(scales ? 1 : 0));
    shape.beta = static_cast<float>(reader.number("beta").value_or(function == clip ? 6 : 0));
    if (function == clip && shape.alpha > shape.beta) {
        reader.fail_degenerate("alpha", "clip keeps values from alpha to beta; make alpha the smaller");
    }
    const std::string rest =
        fmt::format("--alg={} --alpha={} --beta={} --tag={} {}", name_of(function), shape.alpha, shape.beta,
                    read_working_tag(reader, layer.variant), to_text(shape.dims));
    describe_passes(layer, shape, {1, 2, "--dir=FWD_D " + rest}, {2, 3, "--dir=BWD_D " + rest});
}

void describe_softmax(CaseReader& reader, Case& layer) {
    const TensorShape shape = read_softmax(reader);
    layer.problem.algorithm = reader.algorithm({Algorithm::softmax, Algorithm::logsoftmax});
    const std::string rest =
        fmt::format("--alg={} --axis={} --stag={} {}",
                    layer.problem.algorithm == Algorithm::softmax ? "SOFTMAX" : "LOGSOFTMAX", shape.axis,
                    read_working_tag(reader, layer.variant), to_text(shape.dims));
    describe_passes(layer, shape, {4, 2, "--dir=FWD_D " + rest}, {4, 3, "--dir=BWD_D " + rest});
}

void describe_reorder(CaseReader& reader, Case& layer) {
    Layout& source = layer.variant.layout;
    source = reader.layout("from").value_or(source);
    if (source == Layout::any) source = traits_of(LayerKind::reorder).default_layout;
    TensorShape shape = read_tensor(reader);
    shape.target = reader.layout("to").value_or(Layout::any);
    if (shape.target == Layout::any) shape.target = source == Layout::nhwc ? Layout::nchw : Layout::nhwc;
    const auto arguments = [&](Layout from, Layout to) {
        return fmt::format("--stag={} --dtag={} {}", benchdnn_tag(from), benchdnn_tag(to),
                           to_text(shape.dims));
    };
    describe_passes(layer, shape, {0, 2, arguments(source, shape.target)},
                    {0, 2, arguments(shape.target, source)});
}

void state_bnorm(Statement& statement) {
    const TensorShape shape = read_batch_norm(statement.reader);
    const DataType type = statement.types("dt", 1).front();
    state_shape(statement, shape, statement.op.is_backward() ? 9 : 6);
    statement.op.flags = statement.letters("GCHRA");
    statement.add(Arg::src, shape.dims, type, statement.tag("tag", "abx"));
    if (contains(statement.op.flags, "A")) statement.add(Arg::src_1, shape.dims, type, "any");
    statement.add(Arg::dst, shape.dims, type, "any");
    for (const Arg tensor : {Arg::src, Arg::src_1, Arg::dst}) statement.add_gradient(tensor, "any");
    statement.read_strides({Arg::src, Arg::dst});
    state_norm(statement, {shape.dims[1]}, "a", shape.dims[1]);
}

void state_lnorm(Statement& statement) {
    TensorShape shape = read_layer_norm(statement.reader);
    shape.epsilon = static_cast<float>(statement.reader.number("eps").value_or(shape.epsilon));
    const std::vector<DataType> types = statement.types("dt", 2);
    const std::vector<std::string> tags = split(statement.reader.text("tag").value_or("abx") + ":any", ':');
    const std::string statistics = statement.tag("stat_tag", "any");
    state_shape(statement, shape, statement.op.is_backward() ? 12 : 6);
    statement.op.flags = statement.letters("GCHM");
    statement.add(Arg::src, shape.dims, types[0], tags[0]);
    statement.add(Arg::dst, shape.dims, types[1], tags[1]);
    for (const Arg tensor : {Arg::src, Arg::dst}) statement.add_gradient(tensor);
    state_norm(statement, {shape.dims.begin(), shape.dims.end() - 1},
               statistics == "undef" ? "any" : statistics, shape.dims.back());
}

void state_eltwise(Statement& statement) {
    CaseReader& reader = statement.reader;
    const TensorShape shape = read_tensor(reader);
    const DataType type = statement.types("dt", 1).front();
    const std::string name = reader.text("alg").value_or("relu");
    const auto algorithm = eltwise_algorithm(name);
    if (!algorithm) reader.lack("the function " + name);
    state_shape(statement, shape, statement.op.is_backward() ? 2 : 1);
    statement.op.algorithm = algorithm.value_or("");
    statement.op.alpha = static_cast<float>(reader.number("alpha").value_or(0));
    statement.op.beta = static_cast<float>(reader.number("beta").value_or(0));
    StatedTensor& src = statement.add(Arg::src, shape.dims, type, statement.tag("tag", "abx"));
    if (algorithm == "eltwise_log" || algorithm == "eltwise_pow" || contains(lowered(name), "sqrt")) {
        src.range = {1, 4, src.range.step};
    }
    statement.add(Arg::dst, shape.dims, type, statement.op.is_backward() ? src.tag : "any");
    for (const Arg tensor : {Arg::src, Arg::dst}) statement.add_gradient(tensor, "any");
    statement.read_in_place();
}

void state_softmax(Statement& statement) {
    const TensorShape shape = read_softmax(statement.reader);
    const Algorithm algorithm =
        statement.reader.algorithm({Algorithm::softmax, Algorithm::logsoftmax},
                                   {{"softmax_accurate", "softmax"}, {"softmax_log", "logsoftmax"}});
    state_shape(statement, shape, 4);
    statement.op.algorithm = onednn_algorithm(LayerKind::softmax, algorithm);
    const std::string source = statement.tag("stag", "abx");
    const std::string target = statement.tag("dtag", "any");
    statement.add(Arg::src, shape.dims, statement.types("sdt", 1).front(), source);
    statement.add(Arg::dst, shape.dims, statement.types("ddt", 1).front(),
                  target == "any" && statement.op.is_backward() ? source : target);
    for (const Arg tensor : {Arg::src, Arg::dst}) statement.add_gradient(tensor, "any");
    statement.read_in_place();
}

void state_reorder(Statement& statement) {
    const TensorShape shape = read_tensor(statement.reader);
    state_shape(statement, shape, 0);
    statement.add(Arg::src, shape.dims, statement.types("sdt", 1).front(), statement.tag("stag", "abx"));
    statement.add(Arg::dst, shape.dims, statement.types("ddt", 1).front(), statement.tag("dtag", "abx"));
    statement.read_strides({Arg::src, Arg::dst});
    const auto mask = static_cast<int>(statement.reader.count("runtime-dim-mask", 0).value_or(0));
    for (auto& [argument, tensor] : statement.primitive.tensors) tensor.runtime_axes = mask;
}

}  // namespace backlash::inline cases
