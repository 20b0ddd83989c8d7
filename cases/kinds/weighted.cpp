// Convolution, deconvolution and inner product.

#include <fmt/core.h>

#include "cases/kinds/kinds.hpp"
#include "cases/kinds/layouts.hpp"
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

void offer_padding(CaseReader& reader, Case& layer, const WeightedShape& shape) {
    const bool can_pad = shape.groups == 1 || shape.is_depthwise();
    if (reader.count("pad") && !can_pad) {
        reader.fail_at("pad", "only a dense or a depthwise layer can be padded; leave pad out");
    }
    if (!can_pad) return;
    for (const std::int64_t multiple : {16, 8}) {
        const WeightedShape wider = shape.padded(multiple);
        const bool is_new = wider.weights() != shape.weights() &&
                            (multiple == 16 || wider.weights() != shape.padded(16).weights());
        if (!is_new) continue;
        layer.rewrites.push_back({.options = {{"pad", std::to_string(multiple)}},
                                  .summary = fmt::format("pad the channels with zeros to {} in and {} out",
                                                         wider.in_channels, wider.out_channels)});
    }
}

/// Each kernel column's gradient is independent of the others, and oneDNN has kernels for narrow filters
/// that it lacks for wide ones.
void offer_slices(CaseReader& reader, Case& layer, const WeightedShape& shape) {
    const std::string option = "bwd_weights.slice";
    const std::int64_t columns = shape.window.back().kernel;
    if (reader.count(option).value_or(0) > columns) {
        reader.fail_at(option,
                       fmt::format("the kernel has only {} columns; make the slice narrower", columns));
    }
    if (reader.text(option) && reader.text("pad")) {
        reader.fail_at(option, "slices cannot be padded; keep one");
    }
    if (const auto width = reader.count(option)) {
        // Each slice has its own copy of the input that it reads.
        const WindowAxis& axis = shape.window.back();
        const std::int64_t slices = (columns + *width - 1) / *width;
        layer.tensor_bytes += layer.element_bytes() * element_count(shape.src()) *
                              element_count({slices, axis.output}) / static_cast<double>(axis.input);
    }
    for (const std::int64_t width : {3, 1}) {
        if (width >= columns) continue;
        layer.rewrites.push_back(
            {.options = {{option, std::to_string(width)}},
             .summary =
                 fmt::format("compute the weight gradient as {} narrower convolutions of kernel width {}",
                             (columns + width - 1) / width, width),
             .helps = {pass::bwd_weights}});
    }
}

void offer_algorithms(CaseReader& reader, Case& layer) {
    const std::vector<std::string> algorithms{"direct", "winograd", "auto"};
    const Named<std::string> aliases{{"wino", "winograd"}};
    layer.algorithm = reader.choice("alg", algorithms, aliases);
    const std::string other = layer.algorithm == "direct" ? "winograd" : "direct";
    for (const std::string& pass : benchdnn_directions().names()) {
        reader.choice(pass + ".alg", algorithms, aliases);
        layer.rewrites.push_back(
            {.options = {{pass + ".alg", other}},
             .summary = fmt::format("use the {} algorithm for {}", other, pass::in_words(pass)),
             .helps = {pass}});
    }
}

std::string benchdnn_arguments(CaseReader& reader, const Case& layer, const std::string& pass) {
    std::string text = fmt::format("--{} --dir={}", layer.kind, benchdnn_directions().at(pass));
    const Layout layout = reader.layout(pass + ".via").value_or(reader.layout("via").value_or(layer.layout));
    if (layout != Layout::any) text += " --stag=" + benchdnn_tag(layout);
    if (layout != Layout::any && layer.kind != "ip") text += " --dtag=" + benchdnn_tag(layout);
    if (layer.kind == "ip" && reader.text("weights") == "plain") text += " --wtag=abx";
    if (layer.kind == "conv") {
        const std::string algorithm = reader.text(pass + ".alg").value_or(layer.algorithm);
        if (algorithm != "direct") text += algorithm == "auto" ? " --alg=AUTO" : " --alg=WINO";
    }
    if (reader.count("mb")) text += fmt::format(" --mb={}", layer.batch);
    return text + " " + layer.descriptor;
}

/// All three passes do the same multiplications on tensors of the same sizes.
void describe_passes(CaseReader& reader, Case& layer, const WeightedShape& shape, bool transposed) {
    layer.shape = shape;
    layer.batch = shape.batch;
    offer_layouts(layer, shape.src().size());
    offer_layouts_by_pass(reader, layer, benchdnn_directions().names());
    offer_padding(reader, layer, shape);

    const double flops = 2 * taps_on_data(shape.window, transposed) *
                         element_count({shape.batch, shape.in_channels / shape.groups, shape.out_channels});
    const auto bytes_of = [&](const WeightedShape& sizes) {
        return layer.element_bytes() *
               (element_count(sizes.src()) + element_count(sizes.weights()) + element_count(sizes.dst()));
    };
    layer.tensor_bytes = 2 * bytes_of(shape.padded(reader.count("pad").value_or(1)));
    // A stride can step over input, but backward data must still write all of its gradient.
    const double unread =
        transposed ? 0 : layer.element_bytes() * element_count(shape.src()) * (1 - share_read(shape.window));
    for (const std::string& pass : benchdnn_directions().names()) {
        layer.passes[pass] = {flops, bytes_of(shape) - (pass == pass::bwd_data ? 0 : unread),
                              benchdnn_arguments(reader, layer, pass)};
    }
}

WeightedShape read_convolution(CaseReader& reader, bool transposed) {
    reader.read_keys(with_window_keys({"g", "mb", "ic", "oc"}));
    WeightedShape shape = read_channels(reader);
    shape.window = read_window(reader, transposed);
    return shape;
}

}  // namespace

void describe_conv(CaseReader& reader, Case& layer) {
    const WeightedShape shape = read_convolution(reader, false);
    offer_algorithms(reader, layer);
    describe_passes(reader, layer, shape, false);
    offer_slices(reader, layer, shape);
}

void describe_deconv(CaseReader& reader, Case& layer) {
    describe_passes(reader, layer, read_convolution(reader, true), true);
}

void describe_ip(CaseReader& reader, Case& layer) {
    reader.read_keys({"mb", "ic", "oc", "id", "ih", "iw"});
    WeightedShape shape = read_channels(reader);
    shape.flat = true;
    shape.plain_weights = reader.choice("weights", {"any", "plain"}) == "plain";
    for (const std::int64_t size : read_spatial_sizes(reader)) {
        shape.window.push_back({.input = size, .kernel = size});
    }
    describe_passes(reader, layer, shape, false);
}

}  // namespace backlash::inline cases
