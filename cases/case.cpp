#include "cases/case.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/figures.hpp"
#include "base/text.hpp"
#include "cases/primitives/statement.hpp"

namespace backlash::inline cases {
namespace {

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

void describe_layer(CaseReader& reader, Case& layer) {
    using enum DataType;
    const KindTraits& traits = traits_of(layer.problem.kind);
    layer.problem.type = reader.choice<DataType>("dt", {}, {f32, bf16, f16}).value_or(f32);
    const Layout layout = reader.layout("layout").value_or(Layout::any);
    layer.variant.layout = layout == Layout::any ? traits.default_layout : layout;
    traits.describe(reader, layer);
}

/// Its options are benchdnn's own.
std::string command_for_primitive(const Case& layer, std::string_view pass) {
    const KindTraits& traits = traits_of(layer.problem.kind);
    std::vector<std::string> arguments{"benchdnn", fmt::format("--{}", traits.name), "--mode=P"};
    if (words(traits.directions).size() > 1) {
        arguments.push_back((layer.problem.kind == LayerKind::rnn ? "--prop=" : "--dir=") +
                            layer.passes.at(pass).benchdnn);
    }
    for (auto [option, value] : layer.options) {
        if (option == "dir" || (option.ends_with(".impl") && option != fmt::format("{}.impl", pass))) {
            continue;
        }
        if (option.ends_with("impl")) std::ranges::replace(value, '/', ',');
        arguments.push_back(fmt::format("--{}={}", option.substr(option.find('.') + 1), value));
    }
    arguments.push_back(layer.descriptor);
    return shell_line(arguments);
}

}  // namespace

std::string pass::in_words(std::string_view name) {
    if (name.starts_with(creation)) return "creating " + in_words(name.substr(creation.size()));
    if (name == fwd) return "forward";
    if (name == bwd) return "backward";
    if (name == bwd_data) return "backward data";
    if (name == bwd_weights) return "backward weights";
    return std::string(name);
}

std::string pass::as_subject(std::string_view name) {
    return name == "time" ? "it" : in_words(name);
}

Case Case::with(const Named<std::string>& changes) const {
    Named<std::string> merged = options;
    for (const auto& [key, value] : changes) merged[key] = value;
    std::string text = name_of(problem.kind) + ":" + descriptor;
    for (const auto& [key, value] : merged) text += fmt::format(",{}={}", key, value);
    return parse_case(text);
}

Case parse_case(std::string_view text) {
    CaseReader reader(text);
    const auto kind = from_name<LayerKind>(reader.kind());
    if (!kind) {
        reader.fail(
            0, fmt::format("'{}' is no kind of layer; use {}", reader.kind(), either(names_of<LayerKind>())));
    }

    Case layer{.id = std::string(text), .descriptor = reader.descriptor(), .name = reader.name()};
    take_repeats_from_name(layer);
    layer.problem.kind = *kind;
    if (traits_of(*kind).describe == nullptr || reader.text("dir")) {
        state_primitives(reader, layer);
    } else {
        describe_layer(reader, layer);
    }
    for (const auto& [pass, work] : layer.passes) {
        layer.variant.passes[pass].impl = reader.text(pass + ".impl");
    }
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

std::optional<std::string> obstacle_to(std::string_view text) {
    try {
        const CaseReader reader(text);
        if (!from_name<LayerKind>(reader.kind())) return "backlash has no kind " + printable(reader.kind());
        try {
            parse_case(text);
            return std::nullopt;
        } catch (const InputError& error) {
            const std::string first = split(error.what(), '\n').front();
            const std::string lacks = reader.lacks().value_or("");
            return first.starts_with("column") && !lacks.empty() ? first + "; and " + lacks : first;
        }
    } catch (const InputError& error) {
        return split(error.what(), '\n').front();
    }
}

const Case& LazyCase::get(const std::string& id) const {
    if (!value_) value_ = std::make_shared<const Case>(parse_case(id));
    return *value_;
}

const Case* LazyCase::try_get(const std::string& id) const {
    try {
        return is_refused_ ? nullptr : &get(id);
    } catch (const InputError&) {
        is_refused_ = true;
        return nullptr;
    }
}

Named<std::string> descriptor_keys(std::string_view descriptor) {
    const std::vector<std::string> keys = words(descriptor, "_.-+0123456789");
    const std::vector<std::string> values = words(descriptor, "_abcdefghijklmnopqrstuvwxyz");
    Named<std::string> found;
    if (keys.size() != values.size() || contains(descriptor, "x")) return found;
    for (std::size_t i = 0; i < keys.size(); ++i) found[keys[i]] = values[i];
    return found;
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
    if (!layer.is_layer()) return command_for_primitive(layer, pass);
    const Work& work = layer.passes.at(pass);
    const KindTraits& traits = traits_of(layer.problem.kind);
    std::string command = fmt::format("benchdnn --{} --mode=P ",
                                      work.other_driver != nullptr ? work.other_driver : traits.name);
    if (layer.problem.type == DataType::f32) return command + work.benchdnn;

    // The drivers that stand in for a missing pass take their types as reorder does.
    const auto& flags = (work.other_driver != nullptr ? traits_of(LayerKind::reorder) : traits).type_flags;
    const std::string type = name_of(layer.problem.type);
    command += fmt::format(fmt::runtime(major_version >= 3 ? flags.since_v3 : flags.before_v3), type,
                           layer.problem.type == DataType::f16 ? type : type + type + type);
    return command + " " + work.benchdnn;
}

}  // namespace backlash::inline cases
