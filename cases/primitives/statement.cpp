#include "cases/primitives/statement.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "cases/primitives/tags.hpp"

namespace backlash::inline cases {
namespace {

/// Integers are small, so that sums of products stay exact. Weights are even, since oneDNN halves them for
/// processors without VNNI.
ValueRange range_for(const Argument& argument, DataType type) {
    if (!is_integer(type)) return {};
    const bool is_unsigned = type == DataType::u8 || type == DataType::u4;
    return {is_unsigned ? 0.0F : -4.0F, is_unsigned ? 8.0F : 4.0F,
            argument.tensor == Arg::weights ? 2.0F : 1.0F};
}

Direction direction_named(const CaseReader& reader, const std::string& typed, const KindTraits& traits) {
    const std::vector<std::string> allowed = words(traits.directions);
    for (const std::string& name : allowed) {
        if (lowered(name) == lowered(typed)) return from_name<Direction>(name).value();
    }
    reader.fail_at("dir",
                   fmt::format("the dir of {} cannot be '{}'; use {}", traits.name, typed, either(allowed)));
}

std::string pass_of(const OpDesc& op, const KindTraits& traits) {
    if (!op.is_backward()) return pass::fwd;
    if (!traits.splits_backward) return pass::bwd;
    return op.propagation == Propagation::backward_data ? pass::bwd_data : pass::bwd_weights;
}

/// A pass of a convolution has three of its six tensors.
bool is_touched(const Argument& argument, const Statement& statement) {
    return !traits_of(statement.op.kind).splits_backward || argument.part != Argument::Part::itself ||
           !statement.primitive.tensors.contains(diff(argument.tensor));
}

void read_how_to_run(CaseReader& reader, Variant& variant) {
    variant.wanted_implementations = words(reader.text("impl").value_or(""), "/");
    variant.skipped_implementations = words(reader.text("skip-impl").value_or(""), "/");
    variant.cold = reader.choice<ColdTensors>("cold-cache").value_or(ColdTensors::none);
}

}  // namespace

std::string tensor_name(const Argument& argument, LayerKind kind) {
    using enum Argument::Part;
    const std::string number = argument.index ? std::to_string(*argument.index) : "";
    if (argument.part == of_post_op) return "post_op" + number;
    std::string tensor = name_of(argument.tensor) +
                         (kind == LayerKind::rnn && argument.tensor == Arg::weights ? "_layer" : number);
    if (argument.part == gradient) return "diff_" + tensor;
    if (argument.part == itself) return tensor;
    return tensor + (argument.part == scales ? "_scales" : "_zero_points");
}

Statement::Statement(CaseReader& case_reader, LayerKind kind, Direction chosen)
    : reader(case_reader), direction(chosen) {
    using enum Propagation;
    constexpr std::array propagations{training,         training,         inference, backward_data,
                                      backward_weights, backward_weights, backward};
    op = {.kind = kind, .propagation = propagations.at(static_cast<std::size_t>(direction))};
}

std::vector<std::string> Statement::each(const std::string& option, std::size_t count,
                                         const std::string& usual) {
    std::vector<std::string> values = split(reader.text(option).value_or(usual), ':');
    if (values.size() == 1) values.resize(count, values.front());
    if (values.size() != count) {
        reader.fail_at(option,
                       fmt::format("{} takes one value{}", option,
                                   count > 1 ? fmt::format(", or {} with colons between them", count) : ""));
    }
    return values;
}

DataType Statement::type_named(const std::string& option, const std::string& name) const {
    const auto found = from_name<DataType>(lowered(name));
    if (!found) {
        reader.fail_at(option,
                       fmt::format("'{}' is no data type; use {}", name, either(names_of<DataType>())));
    }
    return *found;
}

std::vector<DataType> Statement::types(const std::string& option, std::size_t count) {
    std::vector<DataType> found;
    for (const std::string& name : each(option, count, "f32")) found.push_back(type_named(option, name));
    return found;
}

std::optional<DataType> Statement::type(const std::string& option) {
    const std::string name = reader.text(option).value_or("undef");
    return name == "undef" ? std::nullopt : std::optional(type_named(option, name));
}

bool Statement::flag(const std::string& option, bool usual) {
    return reader.text(option)
               ? reader.word(option, {"false", "true"}, {{"0", "false"}, {"1", "true"}}) == "true"
               : usual;
}

std::string Statement::letters(std::string_view allowed) {
    std::string given = reader.text("flags").value_or("");
    if (given.find_first_not_of(allowed) != std::string::npos) {
        reader.fail_at("flags", fmt::format("flags takes some of the letters {}", allowed));
    }
    return given;
}

StatedTensor& Statement::add(Argument argument, const Dims& dims, DataType type, const std::string& tag) {
    const auto letters = tag_for_rank(tag, dims.size());
    if (!letters) {
        reader.fail_at(
            reader.option_with(tag),
            fmt::format("'{}' is no tag for the {} axes of {}; use one such as abx, axb, aBx16b or any", tag,
                        dims.size(), tensor_name(argument)));
    }
    return primitive.tensors[argument] = {
               .dims = dims, .type = type, .tag = *letters, .range = range_for(argument, type)};
}

void Statement::add_gradient(Arg of, const std::optional<std::string>& tag) {
    if (!op.is_backward() || !primitive.tensors.contains(of)) return;
    const StatedTensor& tensor = primitive.tensors.at(of);
    add(diff(of), tensor.dims, tensor.type, tag.value_or(tensor.tag));
}

void Statement::read_strides(const std::vector<Arg>& of) {
    const std::vector<std::string> lists = each("strides", of.size(), "");
    for (auto& [argument, tensor] : primitive.tensors) {
        const auto place = std::ranges::find(of, argument.tensor);
        if (place == of.end() || lists[place - of.begin()].empty()) continue;
        for (const std::string& stride : split(lists[place - of.begin()], 'x')) {
            tensor.strides.push_back(to_integer(stride).value_or(-1));
        }
        constexpr std::int64_t longest = std::int64_t{1} << 40;
        if (tensor.strides.size() != tensor.dims.size() || std::ranges::min(tensor.strides) < 0 ||
            std::ranges::max(tensor.strides) > longest) {
            reader.fail_at("strides", fmt::format("{} needs {} strides, with an x between them",
                                                  tensor_name(argument), tensor.dims.size()));
        }
    }
}

void state_primitives(CaseReader& reader, Case& layer) {
    Problem& problem = layer.problem;
    const KindTraits& traits = traits_of(problem.kind);
    for (const std::string& typed : split(reader.text("dir").value_or(usual_direction(problem.kind)), '+')) {
        Statement statement(reader, problem.kind, direction_named(reader, typed, traits));
        traits.state(statement);
        read_attributes(statement);
        const std::string pass = pass_of(statement.op, traits);
        if (layer.passes.contains(pass)) {
            reader.fail_at("dir", "dir has " + pass::in_words(pass) + " twice; keep one");
        }
        double bytes = 0;
        for (const auto& [argument, tensor] : statement.primitive.tensors) {
            if (!is_touched(argument, statement)) continue;
            bytes += tensor.bytes();
            if (tolerance_for(tensor.type) > tolerance_for(problem.type)) problem.type = tensor.type;
        }
        if (statement.op.attributes.fpmath != "strict" && problem.type == DataType::f32) {
            problem.type = DataType::bf16;
        }
        layer.passes[pass] = {statement.flops, bytes, name_of(statement.direction)};
        layer.tensor_bytes += bytes;
        problem.shape = statement.shape;
        problem.batch =
            statement.primitive.tensors.at(Arg::dst).dims.at(problem.kind == LayerKind::rnn ? 1 : 0);
        problem.primitives[pass] = std::move(statement.primitive);
    }
    read_how_to_run(reader, layer.variant);
}

}  // namespace backlash::inline cases
