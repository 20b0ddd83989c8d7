// Layers whose output has the shape of their input: normalisations, eltwise, softmax and reorder.

#include <fmt/core.h>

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

}  // namespace

void describe_bnorm(CaseReader& reader, Case& layer) {
    reader.read_keys({"mb", "ic", "id", "ih", "iw", "eps"});
    const TensorShape shape{
        .dims = concatenated({reader.batch(), reader.size("ic")}, read_spatial_sizes(reader)),
        .epsilon = static_cast<float>(reader.real_key("eps").value_or(default_epsilon))};
    const std::string rest =
        fmt::format("--flags=CH --tag={} --mb={} {}", read_working_tag(reader, layer.variant),
                    shape.dims.front(), layer.descriptor);
    // The statistics need the whole batch, so each pass reads its inputs again after them.
    describe_passes(layer, shape, {6, 3, "--dir=FWD_D " + rest}, {9, 5, "--dir=BWD_DW " + rest});
}

void describe_lnorm(CaseReader& reader, Case& layer) {
    TensorShape shape = read_tensor(reader);
    if (shape.dims.size() < 2 || shape.dims.size() > 5) {
        reader.fail_descriptor("layer norm takes 2 to 5 sizes, as in lnorm:32x128x768");
    }
    shape.epsilon = default_epsilon;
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
    TensorShape shape = read_tensor(reader);
    const int rank = static_cast<int>(shape.dims.size());
    const auto axis = static_cast<int>(reader.count("axis", -rank).value_or(rank > 1 ? 1 : 0));
    if (axis >= rank) {
        reader.fail_degenerate("axis", fmt::format("the last axis is {}; use that or a lower one", rank - 1));
    }
    shape.axis = axis < 0 ? axis + rank : axis;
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

}  // namespace backlash::inline cases
