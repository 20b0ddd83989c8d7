#include "cases/case.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/figures.hpp"
#include "base/text.hpp"
#include "cases/kinds/kinds.hpp"

namespace backlash::inline cases {
namespace {

struct LayerKind {
    std::string_view name;
    void (*describe)(CaseReader&, Case&);
};

constexpr std::array kinds{
    LayerKind{"conv", describe_conv},       LayerKind{"deconv", describe_deconv},
    LayerKind{"ip", describe_ip},           LayerKind{"matmul", describe_matmul},
    LayerKind{"rnn", describe_rnn},         LayerKind{"binary", describe_binary},
    LayerKind{"pool", describe_pool},       LayerKind{"bnorm", describe_bnorm},
    LayerKind{"lnorm", describe_lnorm},     LayerKind{"eltwise", describe_eltwise},
    LayerKind{"softmax", describe_softmax}, LayerKind{"reorder", describe_reorder},
};

/// Far beyond any memory, and low enough that byte counts fit in 64 bits.
constexpr double most_tensor_bytes = 0x1p60;

/// benchdnn's suites end a name with "*4" for a layer that the network has four times.
void take_repeats_from_name(Case& layer) {
    const std::size_t star = layer.name.rfind('*');
    if (star == std::string::npos) return;
    const auto count = to_integer(std::string_view(layer.name).substr(star + 1));
    if (!count || *count < 1) return;
    layer.repeats = *count;
    layer.name.resize(star);
}

std::string benchdnn_type_flags(const Case& layer, std::string_view arguments, int major_version) {
    if (layer.type == DataType::f32) return "";
    const std::string type = name_of(layer.type);
    const std::string driver = words(arguments).front();
    if (driver == "--rnn") return " --cfg=" + (major_version >= 3 ? type + "f32" : type);
    if (driver == "--binary") return fmt::format(" --sdt={0}:{0} --ddt={0}", type);
    if (is_one_of(driver, {"--reorder", "--reduction", "--softmax"})) {
        return fmt::format(" --sdt={0} --ddt={0}", type);
    }
    if (major_version >= 3 || is_one_of(driver, {"--bnorm", "--lnorm", "--eltwise"})) return " --dt=" + type;
    return " --cfg=" + (driver == "--pool" || layer.type == DataType::f16 ? type : type + type + type);
}

}  // namespace

std::string pass::in_words(std::string_view name) {
    if (name == fwd) return "forward";
    if (name == bwd) return "backward";
    if (name == bwd_data) return "backward data";
    if (name == bwd_weights) return "backward weights";
    return std::string(name);
}

std::string pass::as_subject(std::string_view name) {
    return name == "time" ? "it" : in_words(name);
}

std::optional<std::string> Case::option(std::string_view pass, std::string_view key) const {
    const std::string* value = options.find(fmt::format("{}.{}", pass, key));
    if (value == nullptr) value = options.find(key);
    if (value == nullptr) return std::nullopt;
    return *value;
}

std::optional<Layout> Case::via(std::string_view pass) const {
    return from_name<Layout>(option(pass, "via").value_or(""));
}

std::string Case::with(const Named<std::string>& changes) const {
    Named<std::string> merged = options;
    for (const auto& [key, value] : changes) merged[key] = value;
    std::string text = kind + ":" + descriptor;
    for (const auto& [key, value] : merged) text += fmt::format(",{}={}", key, value);
    return text;
}

Case parse_case(std::string_view text) {
    CaseReader reader(text);
    const auto* kind = std::ranges::find(kinds, reader.kind(), &LayerKind::name);
    if (kind == kinds.end()) {
        reader.fail(0, fmt::format("'{}' is no kind of layer; use {}", reader.kind(), either(layer_kinds())));
    }

    Case layer{.id = std::string(text), .kind = reader.kind(), .descriptor = reader.descriptor()};
    layer.name = reader.name();
    take_repeats_from_name(layer);
    layer.type = reader.choice("dt", DataType::f32);
    layer.layout = reader.layout("layout").value_or(Layout::any);
    kind->describe(reader, layer);
    for (const std::string& pass : layer.passes.names()) reader.text(pass + ".impl");
    layer.options = reader.finish();

    if (layer.tensor_bytes > most_tensor_bytes) {
        reader.fail_descriptor(
            "its sizes multiply to more than a 64-bit machine can address; make them smaller");
    }
    return layer;
}

std::optional<Case> try_parse_case(std::string_view text) {
    try {
        return parse_case(text);
    } catch (const InputError&) {
        return std::nullopt;
    }
}

std::vector<std::string> layer_kinds() {
    std::vector<std::string> names;
    names.reserve(kinds.size());
    for (const LayerKind& kind : kinds) names.emplace_back(kind.name);
    return names;
}

std::optional<std::string> memory_obstacle(double needed_bytes, std::optional<double> available_bytes) {
    if (!available_bytes || needed_bytes <= *available_bytes) return std::nullopt;
    return fmt::format("it needs at least {} of memory and {} is free; make the batch smaller",
                       byte_size(needed_bytes), byte_size(*available_bytes));
}

bool is_memory_obstacle(std::string_view reason) {
    return contains(reason, " of memory and ");
}

std::string benchdnn_command(const Case& layer, std::string_view pass, int major_version) {
    const std::string& arguments = layer.passes.at(pass).benchdnn;
    const std::size_t driver_end = arguments.find(' ');
    return fmt::format("benchdnn {} --mode=P{}{}", arguments.substr(0, driver_end),
                       benchdnn_type_flags(layer, arguments, major_version), arguments.substr(driver_end));
}

}  // namespace backlash::inline cases
