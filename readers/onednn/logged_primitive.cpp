#include "readers/onednn/logged_primitive.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "base/text.hpp"
#include "cases/case.hpp"
#include "readers/text/pattern.hpp"

namespace backlash::readers {
namespace {

std::optional<LayerKind> kind_of(std::string_view primitive) {
    if (primitive == "logsoftmax") return LayerKind::softmax;
    for (std::size_t kind = 0; kind < layer_kind_count; ++kind) {
        if (primitive == traits_of(static_cast<LayerKind>(kind)).primitive) {
            return static_cast<LayerKind>(kind);
        }
    }
    return from_name<LayerKind>(primitive);
}

std::string descriptor_of(std::optional<LayerKind> kind, std::string_view problem) {
    static Pattern old_groups(R"(^(mb\d+)_g(\d+)(.*))");
    std::string text(problem);
    if (kind == LayerKind::matmul) return text.substr(0, text.find(':', text.find(':') + 1));
    if (kind == LayerKind::binary || kind == LayerKind::concat) return text.substr(0, text.find(' '));
    if (old_groups.find_in(problem)) {
        text = fmt::format("g{}{}_{}", old_groups.group(2), old_groups.group(1), old_groups.group(3));
    }
    if (text.starts_with("g1mb")) text.erase(0, 2);
    for (const char* dense : {"dd0", "dh0", "dw0"}) {
        if (kind == LayerKind::pool && contains(text, dense)) text.erase(text.find(dense), 3);
    }
    return text;
}

void take_name(std::string name, LoggedTensor& tensor) {
    static const Named<std::string> usual{{"fsrc", "src"},  {"in", "src"},   {"data", "src"},
                                          {"fdata", "src"}, {"fdst", "dst"}, {"out", "dst"},
                                          {"fwei", "wei"},  {"fbia", "bia"}, {"bias", "bia"}};
    tensor.is_gradient = name.starts_with("diff_");
    if (tensor.is_gradient) name.erase(0, name.find('_') + 1);
    tensor.name = usual.value_or(name, name);
}

/// From fsrc:nChw8c, in:f32_nchw, src_f32::blocked:abcd:f0 or src:f32:a:blocked:acdb::f0. Nothing for one
/// that the primitive does not have.
std::optional<LoggedTensor> tensor_from(const std::string& text) {
    std::vector<std::string> parts = split(text, ':');
    LoggedTensor tensor;
    if (parts.size() == 2) {
        const std::size_t joint = parts[1].rfind('_');
        take_name(parts[0], tensor);
        tensor.tag = parts[1].substr(joint + 1);
        if (const std::string type = parts[1].substr(0, joint); from_name<DataType>(type)) tensor.type = type;
        return tensor.tag == "undef" ? std::nullopt : std::optional(tensor);
    }
    constexpr std::size_t format = 3;
    if (parts.size() <= format) return std::nullopt;
    if (!is_one_of(parts[format], {"blocked", "undef", "any", "rnn_packed", "wino", "opaque"}) ||
        is_one_of(parts[format - 1], {"undef", "any"})) {
        // The types f8_e5m2 and the like have a joint of their own.
        const std::size_t joint =
            std::min({parts[0].rfind('_'), parts[0].find("_f8_"), parts[0].find("_f4_")});
        parts.insert(parts.begin() + 1, parts[0].substr(joint + 1));
        parts[0] = parts[0].substr(0, joint);
    }
    if (parts[1] == "undef" || parts.size() <= format + 1) return std::nullopt;
    take_name(parts[0], tensor);
    tensor.type = parts[1];
    tensor.was_chosen = contains(parts[2], "a") || parts[format] != "blocked";
    tensor.tag = parts[format + 1];
    for (const std::string& part : std::span(parts).subspan(format + 2)) {
        if (contains(part, "x")) {
            tensor.strides = part;
        } else if (part != "f0") {
            tensor.extra += part;
        }
    }
    return tensor;
}

Named<std::string> details_in(std::string_view text) {
    static const Pattern decimal_comma(R"((?<=\d),(?=\d))");
    static const Pattern between_old_post_ops(R"(;(?=[^']*+'(?:;|,|$)))");
    static const Named<std::string> older_names{
        {"post_ops", "attr-post-ops"},          {"oscale", "attr-oscale"},
        {"scratchpad_mode", "attr-scratchpad"}, {"scales", "attr-scales"},
        {"zero_points", "attr-zero-points"},    {"attr-acc", "attr-acc-mode"}};
    std::string plain = decimal_comma.replaced_in(text, ".");
    if (contains(plain, "'")) plain = between_old_post_ops.replaced_in(plain, "+");
    Named<std::string> details;
    for (const std::string& word : words(plain, " ,;")) {
        const std::size_t colon = word.find(':');
        const std::string key = word.substr(0, colon);
        if (colon != std::string::npos) {
            details[older_names.value_or(key, key)] = join(words(word.substr(colon + 1), "+'"), "+");
        }
    }
    return details;
}

}  // namespace

LoggedPrimitive::LoggedPrimitive(const Primitive& fields)
    : name(fields.kind.substr(0, fields.kind.rfind("_v2"))),
      kind(kind_of(name)),
      engine(fields.engine),
      propagation(fields.pass),
      descriptor(descriptor_of(kind, fields.problem)),
      details(details_in(fields.details)) {
    for (const std::string& text : words(fields.tensors)) {
        if (auto one = tensor_from(text)) tensors.push_back(std::move(*one));
    }
    if (name == "logsoftmax") details["alg"] = "softmax_log";
    if (contains(detail("flags"), "S")) details["flags"].replace(detail("flags").find('S'), 1, "CH");
}

const LoggedTensor* LoggedPrimitive::tensor(std::string_view wanted) const {
    const auto found = std::ranges::find(tensors, wanted, &LoggedTensor::name);
    return found != tensors.end() ? &*found : nullptr;
}

std::vector<LoggedTensor> LoggedPrimitive::activations() const {
    std::vector<LoggedTensor> found = tensors;
    std::erase_if(found, [](const LoggedTensor& one) {
        return !one.name.starts_with("src") && !one.name.starts_with("dst");
    });
    return found;
}

std::string LoggedPrimitive::pass() const {
    if (!propagation.starts_with("backward")) return pass::fwd;
    if (!kind || !traits_of(*kind).splits_backward) return pass::bwd;
    return propagation == "backward_data" ? pass::bwd_data : pass::bwd_weights;
}

}  // namespace backlash::readers
