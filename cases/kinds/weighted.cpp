// Convolution, deconvolution and inner product.

#include <fmt/core.h>

#include "cases/kinds/kinds.hpp"
#include "cases/kinds/window.hpp"

namespace backlash::inline cases {
namespace {

const Named<std::string>& benchdnn_directions() {
    static const Named<std::string> directions{
        {pass::fwd, "FWD_B"}, {pass::bwd_data, "BWD_D"}, {pass::bwd_weights, "BWD_WB"}};
    return directions;
}

WeightedShape read_channels(CaseReader& reader) {
    WeightedShape shape{.batch = reader.batch(),
                        .groups = reader.size("g", 1),
                        .in_channels = reader.size("ic"),
                        .out_channels = reader.size("oc"),
                        .grouped = reader.key("g").has_value()};
    for (const char* key : {"ic", "oc"}) {
        if (reader.size(key) % shape.groups == 0) continue;
        reader.fail_at(key,
                       fmt::format("{0} groups do not divide {1}{2}; {1} counts the channels of all groups, "
                                   "so make it a multiple of {0}",
                                   shape.groups, key, reader.size(key)));
    }
    return shape;
}

void read_padding(CaseReader& reader, Variant& variant, const WeightedShape& shape) {
    const auto multiple = reader.count("pad");
    if (multiple && shape.groups != 1 && !shape.is_depthwise()) {
        reader.fail_at("pad", "only a dense or a depthwise layer can be padded; leave pad out");
    }
    variant.channel_multiple = multiple.value_or(1);
}

void read_slices(CaseReader& reader, Case& layer, const WeightedShape& shape) {
    const std::string option = "bwd_weights.slice";
    const auto width = layer.variant.slice_width = reader.count(option);
    if (!width) return;
    const WindowAxis& axis = shape.window.back();
    if (*width > axis.kernel) {
        reader.fail_at(option,
                       fmt::format("the kernel has only {} columns; make the slice narrower", axis.kernel));
    }
    if (reader.text("pad")) reader.fail_at(option, "slices cannot be padded; keep one");
    // Each slice has its own copy of the input that it reads.
    const std::int64_t slices = (axis.kernel + *width - 1) / *width;
    layer.tensor_bytes += layer.problem.bytes_of(shape.src()) * element_count({slices, axis.output}) /
                          static_cast<double>(axis.input);
}

const Named<std::string>& algorithm_aliases() {
    static const Named<std::string> aliases{{"wino", "winograd"},
                                            {"convolution_direct", "direct"},
                                            {"deconvolution_direct", "direct"},
                                            {"convolution_winograd", "winograd"},
                                            {"convolution_auto", "auto"}};
    return aliases;
}

void read_algorithms(CaseReader& reader, Variant& variant) {
    const Named<std::string>& aliases = algorithm_aliases();
    const auto for_all = reader.choice<ConvAlgorithm>("alg", aliases).value_or(ConvAlgorithm::direct);
    for (const auto& [pass, direction] : benchdnn_directions()) {
        variant.passes[pass].algorithm =
            reader.choice<ConvAlgorithm>(pass + ".alg", aliases).value_or(for_all);
    }
}

std::string benchdnn_arguments(const Case& layer, const WeightedShape& shape, const std::string& pass) {
    constexpr std::array algorithms{"", " --alg=WINO", " --alg=AUTO"};
    const PassVariant& own = layer.variant.passes.at(pass);
    const Layout layout = own.via.value_or(layer.variant.layout);
    std::string text = "--dir=" + benchdnn_directions().at(pass);
    if (layout != Layout::any) text += " --stag=" + benchdnn_tag(layout);
    if (layout != Layout::any && !shape.flat) text += " --dtag=" + benchdnn_tag(layout);
    if (layer.variant.plain_weights) text += " --wtag=abx";
    return text + algorithms.at(static_cast<std::size_t>(own.algorithm));
}

double flops_of(const WeightedShape& shape, bool transposed) {
    return 2 * taps_on_data(shape.window, transposed) *
           element_count({shape.batch, shape.in_channels / shape.groups, shape.out_channels});
}

/// All three passes do the same multiplications on tensors of the same sizes.
void describe_passes(CaseReader& reader, Case& layer, const WeightedShape& shape, bool transposed) {
    Problem& problem = layer.problem;
    Variant& variant = layer.variant;
    problem.shape = shape;
    problem.batch = shape.batch;
    variant.via = reader.layout("via");
    for (const auto& [pass, direction] : benchdnn_directions()) {
        const auto own = reader.layout(pass + ".via");
        variant.passes[pass].via = own ? own : variant.via;
    }
    read_padding(reader, variant, shape);

    const double flops = flops_of(shape, transposed);
    const auto bytes_of = [&](const WeightedShape& sizes) {
        return problem.bytes_of(sizes.src()) + problem.bytes_of(sizes.weights()) +
               problem.bytes_of(sizes.dst());
    };
    layer.tensor_bytes = 2 * bytes_of(shape.padded(variant.channel_multiple));
    // A stride can step over input, but backward data must still write all of its gradient.
    const double unread = transposed ? 0 : problem.bytes_of(shape.src()) * (1 - share_read(shape.window));
    const std::string sizes =
        (reader.text("mb") ? fmt::format(" --mb={} ", shape.batch) : " ") + layer.descriptor;
    for (const auto& [pass, direction] : benchdnn_directions()) {
        layer.passes[pass] = {flops, bytes_of(shape) - (pass == pass::bwd_data ? 0 : unread),
                              benchdnn_arguments(layer, shape, pass) + sizes};
    }
}

WeightedShape read_convolution(CaseReader& reader, bool transposed) {
    reader.read_keys(with_window_keys({"g", "mb", "ic", "oc"}));
    WeightedShape shape = read_channels(reader);
    shape.window = read_window(reader, transposed);
    return shape;
}

WeightedShape read_inner_product(CaseReader& reader) {
    reader.read_keys({"mb", "ic", "oc", "id", "ih", "iw"});
    WeightedShape shape = read_channels(reader);
    shape.flat = true;
    for (const std::int64_t size : read_spatial_sizes(reader)) {
        shape.window.push_back({.input = size, .kernel = size});
    }
    return shape;
}

void state_weighted(Statement& statement, const WeightedShape& shape, bool transposed) {
    const std::vector<DataType> types = statement.types("dt", 3);
    statement.shape = shape;
    statement.op.window = shape.window;
    statement.flops = flops_of(shape, transposed);
    statement.add(Arg::src, shape.src(), types[0], statement.tag("stag", "any"));
    statement.add(Arg::weights, shape.weights(), types[1], statement.tag("wtag", "any"));
    statement.add(Arg::dst, shape.dst(), types[2], statement.tag("dtag", "any"));
    std::optional<DataType> bias = statement.type("bia-dt");
    if (statement.direction == Direction::fwd_b || statement.direction == Direction::bwd_wb) {
        bias = bias.value_or(DataType::f32);
    }
    if (statement.direction == Direction::bwd_d) {
        statement.add_gradient(Arg::src);
    } else {
        if (bias) statement.add(Arg::bias, {shape.out_channels}, *bias, "any");
        statement.add_gradient(Arg::weights);
        statement.add_gradient(Arg::bias);
    }
    statement.add_gradient(Arg::dst);
}

}  // namespace

void describe_conv(CaseReader& reader, Case& layer) {
    const WeightedShape shape = read_convolution(reader, false);
    read_algorithms(reader, layer.variant);
    describe_passes(reader, layer, shape, false);
    read_slices(reader, layer, shape);
}

void describe_deconv(CaseReader& reader, Case& layer) {
    describe_passes(reader, layer, read_convolution(reader, true), true);
}

void describe_ip(CaseReader& reader, Case& layer) {
    const WeightedShape shape = read_inner_product(reader);
    layer.variant.plain_weights = reader.word("weights", {"any", "plain"}) == "plain";
    describe_passes(reader, layer, shape, false);
}

void state_conv(Statement& statement) {
    const auto algorithm = statement.reader.choice<ConvAlgorithm>("alg", algorithm_aliases());
    statement.op.algorithm = "convolution_" + name_of(algorithm.value_or(ConvAlgorithm::direct));
    state_weighted(statement, read_convolution(statement.reader, false), false);
    statement.read_strides({Arg::src, Arg::weights, Arg::dst});
}

void state_deconv(Statement& statement) {
    const auto algorithm = statement.reader.choice<ConvAlgorithm>(
        "alg", algorithm_aliases(), {ConvAlgorithm::direct, ConvAlgorithm::winograd});
    statement.op.algorithm = "deconvolution_" + name_of(algorithm.value_or(ConvAlgorithm::direct));
    state_weighted(statement, read_convolution(statement.reader, true), true);
}

void state_ip(Statement& statement) {
    state_weighted(statement, read_inner_product(statement.reader), false);
}

}  // namespace backlash::inline cases
