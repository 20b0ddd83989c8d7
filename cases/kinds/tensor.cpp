// Layers whose output has the shape of their input: normalisations, eltwise, softmax and reorder.

#include <fmt/core.h>

#include "cases/kinds/kinds.hpp"
#include "cases/kinds/layouts.hpp"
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
        return Work{cost.flops * elements, cost.accesses * elements * layer.element_bytes(), cost.benchdnn};
    };
    layer.shape = shape;
    layer.batch = shape.dims.front();
    layer.tensor_bytes = 4 * elements * layer.element_bytes();
    layer.passes = {{pass::fwd, work(forward)}, {pass::bwd, work(backward)}};
}

TensorShape read_tensor(CaseReader& reader, Case& layer) {
    TensorShape shape{.dims = reader.read_shapes(1, 1, "32x128x768").front()};
    apply_batch(reader, layer, shape.dims);
    settle_layout(layer, Layout::nchw);
    return shape;
}

/// Offers the other layouts, and gives benchdnn's tag for the one that the passes compute in.
std::string tag_of_movable(CaseReader& reader, Case& layer, const TensorShape& shape) {
    offer_layouts(layer, shape.dims.size());
    return benchdnn_tag(working_layout(reader, layer));
}

}  // namespace

void describe_bnorm(CaseReader& reader, Case& layer) {
    reader.read_keys({"mb", "ic", "id", "ih", "iw", "eps"});
    const TensorShape shape{
        .dims = concatenated({reader.batch(), reader.size("ic")}, read_spatial_sizes(reader)),
        .epsilon = static_cast<float>(reader.real_key("eps").value_or(default_epsilon))};
    settle_layout(layer, Layout::nhwc);
    const std::string rest =
        fmt::format("--flags=CH --tag={} --mb={} {}", tag_of_movable(reader, layer, shape),
                    shape.dims.front(), layer.descriptor);
    // The statistics need the whole batch, so each pass reads its inputs again after them.
    describe_passes(layer, shape, {6, 3, "--bnorm --dir=FWD_D " + rest},
                    {9, 5, "--bnorm --dir=BWD_DW " + rest});
}

void describe_lnorm(CaseReader& reader, Case& layer) {
    TensorShape shape = read_tensor(reader, layer);
    if (shape.dims.size() < 2 || shape.dims.size() > 5) {
        reader.fail_descriptor("layer norm takes 2 to 5 sizes, as in lnorm:32x128x768");
    }
    shape.epsilon = default_epsilon;
    const std::string rest =
        fmt::format("--flags=CH --tag={} {}", tag_of_movable(reader, layer, shape), to_text(shape.dims));
    describe_passes(layer, shape, {6, 2, "--lnorm --dir=FWD_D " + rest},
                    {12, 5, "--lnorm --dir=BWD_DW " + rest});
}

void describe_eltwise(CaseReader& reader, Case& layer) {
    // The alpha and beta that make each function the one that frameworks mean by its name.
    static const Named<std::pair<double, double>> functions{
        {"relu", {0, 0}},     {"gelu_erf", {0, 0}}, {"gelu_tanh", {0, 0}}, {"tanh", {0, 0}},
        {"logistic", {0, 0}}, {"swish", {1, 0}},    {"elu", {1, 0}},       {"clip", {0, 6}},
        {"exp", {0, 0}},      {"log", {0, 0}},      {"sqrt", {0, 0}},      {"square", {0, 0}},
        {"abs", {0, 0}},      {"mish", {0, 0}},     {"linear", {1, 0}}};
    TensorShape shape = read_tensor(reader, layer);
    layer.algorithm =
        reader.choice("alg", functions.names(),
                      {{"gelu", "gelu_erf"}, {"sigmoid", "logistic"}, {"silu", "swish"}, {"relu6", "clip"}});
    shape.alpha = static_cast<float>(reader.number("alpha").value_or(functions.at(layer.algorithm).first));
    shape.beta = static_cast<float>(reader.number("beta").value_or(functions.at(layer.algorithm).second));
    if (layer.algorithm == "clip" && shape.alpha > shape.beta) {
        reader.fail_degenerate("alpha", "clip keeps values from alpha to beta; make alpha the smaller");
    }
    const std::string rest =
        fmt::format("--alg={} --alpha={} --beta={} --tag={} {}", layer.algorithm, shape.alpha, shape.beta,
                    tag_of_movable(reader, layer, shape), to_text(shape.dims));
    describe_passes(layer, shape, {1, 2, "--eltwise --dir=FWD_D " + rest},
                    {2, 3, "--eltwise --dir=BWD_D " + rest});
}

void describe_softmax(CaseReader& reader, Case& layer) {
    TensorShape shape = read_tensor(reader, layer);
    const int rank = static_cast<int>(shape.dims.size());
    const auto axis = static_cast<int>(reader.count("axis", -rank).value_or(rank > 1 ? 1 : 0));
    if (axis >= rank) {
        reader.fail_degenerate("axis", fmt::format("the last axis is {}; use that or a lower one", rank - 1));
    }
    shape.axis = axis < 0 ? axis + rank : axis;
    layer.algorithm = reader.choice("alg", {"softmax", "logsoftmax"});
    const std::string rest = fmt::format("--alg={} --axis={} --stag={} {}",
                                         layer.algorithm == "softmax" ? "SOFTMAX" : "LOGSOFTMAX", shape.axis,
                                         tag_of_movable(reader, layer, shape), to_text(shape.dims));
    describe_passes(layer, shape, {4, 2, "--softmax --dir=FWD_D " + rest},
                    {4, 3, "--softmax --dir=BWD_D " + rest});
}

void describe_reorder(CaseReader& reader, Case& layer) {
    layer.layout = reader.layout("from").value_or(layer.layout);
    TensorShape shape = read_tensor(reader, layer);
    shape.target = reader.layout("to").value_or(Layout::any);
    if (shape.target == Layout::any) {
        shape.target = layer.layout == Layout::nhwc ? Layout::nchw : Layout::nhwc;
    }
    const auto arguments = [&](Layout from, Layout to) {
        return fmt::format("--reorder --stag={} --dtag={} {}", benchdnn_tag(from), benchdnn_tag(to),
                           to_text(shape.dims));
    };
    describe_passes(layer, shape, {0, 2, arguments(layer.layout, shape.target)},
                    {0, 2, arguments(shape.target, layer.layout)});
}

}  // namespace backlash::inline cases
