#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "cases/primitives/statement.hpp"

namespace backlash::inline cases {
namespace {

std::string without_prefix(const std::string& text, std::string_view prefix) {
    return text.starts_with(prefix) ? text.substr(prefix.size()) : text;
}

/// One of those that an option joins with +, such as add:f32:per_oc.
struct Entry {
    const Statement& statement;
    std::string option;
    std::vector<std::string> fields;

    std::string field(std::size_t place) const { return place < fields.size() ? fields[place] : ""; }

    [[noreturn]] void fail(const std::string& fix) const {
        statement.reader.fail_at(option,
                                 fmt::format("{} cannot have '{}'; {}", option, join(fields, ":"), fix));
    }

    float number(std::size_t place, float usual) const {
        constexpr double largest = 1e38;
        // In 2.x, a star marks what is given at run time.
        if (field(place).empty() || field(place) == "*") return usual;
        const auto value = to_number(field(place).substr(0, field(place).find('*')));
        if (!value || std::abs(*value) > largest) fail(fmt::format("'{}' must be a number", field(place)));
        return static_cast<float>(*value);
    }

    /// `of_channels` is what per_oc means for this tensor.
    int mask(std::size_t place, const Dims& dims, int of_channels) const {
        const std::string policy = lowered(field(place));
        const int all = (1 << dims.size()) - 1;
        if (policy.empty() || policy == "common") return 0;
        if (policy == "per_oc") return of_channels & all;
        if (policy == "per_ocic") return (dims.size() > 1 ? 3 << (dims.size() - 2) : 1);
        if (policy == "per_tensor") return all;
        if (const auto number = to_integer(policy); number >= 0) return static_cast<int>(*number & all);
        const std::string axes = without_prefix(policy, "per_dim_");
        if (axes.empty() || axes.find_first_not_of("0123456789") != std::string::npos) {
            fail("use common, per_oc, per_ocic, per_dim_N, per_tensor or a mask");
        }
        int bits = 0;
        for (const char axis : axes) bits |= 1 << (axis - '0');
        return bits & all;
    }
};

void read_post_op(Statement& statement, const Entry& entry) {
    std::vector<PostOp>& all = statement.op.attributes.post_ops;
    const std::string name = lowered(entry.field(0));
    const Dims dst = statement.primitive.tensors.at(Arg::dst).dims;
    const int channels = 1 << (statement.op.kind == LayerKind::lnorm ? dst.size() - 1 : 1);
    PostOp post_op;
    if (name == "sum") {
        constexpr float widest = 1e9;
        post_op = {.alpha = entry.number(1, 1),
                   .zero_point = static_cast<int>(std::clamp(entry.number(2, 0), -widest, widest))};
        if (!entry.field(3).empty()) post_op.type = statement.type_named(entry.option, entry.field(3));
    } else if (const auto function = eltwise_algorithm(name)) {
        post_op = {PostOp::Kind::eltwise, *function, entry.number(1, 0), entry.number(2, 0)};
    } else if (const auto operation = binary_algorithm(name)) {
        post_op = {
            .kind = PostOp::Kind::binary, .algorithm = *operation, .mask = entry.mask(2, dst, channels)};
        StatedTensor& operand = statement.add(post_op.operand(all.size()), masked(dst, post_op.mask),
                                              statement.type_named(entry.option, entry.field(1)),
                                              entry.field(3).empty() ? "any" : entry.field(3));
        if (*operation == "binary_div") operand.range = {1, 4, operand.range.step};
        if (!entry.field(4).empty()) statement.reader.lack("the strides of a post-op");
    } else if (name == "prelu") {
        post_op = {.kind = PostOp::Kind::prelu, .mask = entry.mask(1, dst, channels)};
        statement.add(post_op.operand(all.size()), masked(dst, post_op.mask), DataType::f32, "axb");
    } else {
        return statement.reader.lack("the post-op " + name);
    }
    all.push_back(post_op);
}

std::optional<Argument> tensor_named(const std::string& name) {
    static const Named<Arg> names{{"src", Arg::src},
                                  {"src0", Arg::src},
                                  {"src1", Arg::src_1},
                                  {"wei", Arg::weights},
                                  {"dst", Arg::dst}};
    if (const Arg* found = names.find(name)) return *found;
    const auto index = name.starts_with("msrc") ? to_integer(name.substr(4)) : std::nullopt;
    return index >= 0 && index < 1000 ? std::optional(nth_src(*index)) : std::nullopt;
}

int mask_of_channels(const Statement& statement, const Argument& of, const Dims& dims) {
    if (statement.op.kind == LayerKind::matmul) return 1 << (dims.size() - 1);
    if (of.tensor != Arg::weights) return 2;
    return std::get<WeightedShape>(statement.shape).grouped ? 3 : 1;
}

void read_quantisation(Statement& statement, const Entry& entry, Argument::Part part) {
    const std::optional<Argument> of = tensor_named(lowered(entry.field(0)));
    if (!of || is_one_of(entry.field(1), {"host_scalar", "mx", "dynamic_fp"})) {
        return statement.reader.lack(
            fmt::format("{}:{} in {}", entry.field(0), entry.field(1), entry.option));
    }
    if (!statement.primitive.tensors.contains(*of)) entry.fail("this kind has no such tensor");
    const Dims dims = statement.primitive.tensors.at(*of).dims;
    const bool are_scales = part == Argument::Part::scales;
    Quantisation found{.argument = {of->tensor, part, of->index},
                       .mask = entry.mask(1, dims, mask_of_channels(statement, *of, dims)),
                       .type = are_scales ? DataType::f32 : DataType::s32};
    ValueRange range = are_scales ? ValueRange{0.25, 1, 0.25} : ValueRange{0, 2, 1};
    for (std::size_t place = 2; place < entry.fields.size(); ++place) {
        const std::string& field = entry.fields[place];
        if (const auto type = from_name<DataType>(field)) {
            found.type = *type;
        } else if (contains(field, "x")) {
            for (const std::string& size : split(field, 'x')) {
                found.groups.push_back(to_integer(size).value_or(0));
            }
        } else if (const float value = entry.number(place, 1); found.mask == 0) {
            range = {value, value};
        }
    }
    if (found.groups.size() > dims.size() ||
        std::ranges::any_of(found.groups, [](std::int64_t size) { return size < 1; })) {
        entry.fail("groups are sizes of the last axes, as in 32x1");
    }
    Dims counts = masked(dims, found.mask);
    std::transform(found.groups.rbegin(), found.groups.rend(), counts.rbegin(), counts.rbegin(),
                   [](std::int64_t group, std::int64_t size) { return (size - 1) / group + 1; });
    constexpr double most = 0x1p62;
    statement
        .add(found.argument, {static_cast<std::int64_t>(std::min(element_count(counts), most))}, found.type,
             "a")
        .range = range;
    statement.op.attributes.quantisations.push_back(found);
}

}  // namespace

std::optional<std::string> eltwise_algorithm(const std::string& name) {
    std::string plain = without_prefix(lowered(name), "eltwise_");
    plain = plain.substr(0, plain.find("_use_dst")) + (contains(plain, "_use_dst") ? "_dst" : "");
    if (plain == "srelu") plain = "soft_relu";
    if (is_one_of(plain, {"relu_dst", "tanh_dst", "elu_dst", "sqrt_dst", "logistic_dst", "exp_dst",
                          "clip_v2_dst"})) {
        return fmt::format("eltwise_{}_use_dst_for_bwd", plain.substr(0, plain.rfind('_')));
    }
    const bool is_known = is_one_of(
        plain,
        words(
            "abs clip clip_v2 elu exp gelu_erf gelu_tanh hardsigmoid hardswish linear log logistic mish pow "
            "relu round soft_relu sqrt square swish tanh"));
    return is_known ? std::optional("eltwise_" + plain) : std::nullopt;
}

std::optional<std::string> binary_algorithm(const std::string& name) {
    const std::string plain = without_prefix(lowered(name), "binary_");
    return is_one_of(plain, words("add sub mul div max min eq ne ge gt le lt"))
               ? std::optional("binary_" + plain)
               : std::nullopt;
}

void read_attributes(Statement& statement) {
    CaseReader& reader = statement.reader;
    Attributes& attributes = statement.op.attributes;
    for (const std::string& entry : words(reader.text("attr-post-ops").value_or(""), "+")) {
        read_post_op(statement, {statement, "attr-post-ops", split(entry, ':')});
    }
    for (const auto& [option, part] : {std::pair("attr-scales", Argument::Part::scales),
                                       std::pair("attr-zero-points", Argument::Part::zero_points)}) {
        for (const std::string& entry : words(reader.text(option).value_or(""), "+")) {
            read_quantisation(statement, {statement, option, split(entry, ':')}, part);
        }
    }
    const Entry fpmath{statement, "attr-fpmath",
                       split(lowered(reader.text("attr-fpmath").value_or("strict")), ':')};
    attributes.fpmath = fpmath.fields.front();
    attributes.fpmath_for_integers = is_one_of(fpmath.field(1), {"true", "1"});
    if (!is_one_of(attributes.fpmath, {"strict", "bf16", "f16", "tf32", "any"})) {
        fpmath.fail("use strict, bf16, f16, tf32 or any");
    }
    attributes.accumulation = reader.word("attr-acc-mode", {"strict", "relaxed", "any", "f32", "f16", "s32"});
    attributes.is_deterministic = statement.flag("attr-deterministic");
    attributes.has_users_scratchpad = reader.word("attr-scratchpad", {"library", "user"}) == "user";
}

}  // namespace backlash::inline cases
