// From a verbose log's primitives to layers, each under the id that `run` takes for it.

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "cases/case.hpp"
#include "readers/onednn/verbose_reader.hpp"
#include "readers/text/pattern.hpp"

namespace backlash::readers {
namespace {

struct Tensor {
    std::string type;
    std::string tag;
    bool was_chosen = false;  // by oneDNN, for format_tag::any
    bool has_strides = false;
};

/// From fsrc:nChw8c, src_f32::blocked:abcd:f0 or src:f32:a:blocked:acdb::f0.
Tensor tensor_from(const std::string& text) {
    const std::vector<std::string> parts = split(text, ':');
    if (parts.size() == 2) return {.tag = parts[1].substr(parts[1].rfind('_') + 1)};
    const auto format = std::ranges::find(parts, "blocked");
    if (format - parts.begin() < 2 || parts.end() - format < 2) return {};
    return {format[-2].substr(format[-2].rfind('_') + 1), format[1], contains(format[-1], "a"),
            parts.end() - format > 2 && contains(format[2], "x")};
}

/// The input and the output, or their gradients.
std::vector<Tensor> activations_in(std::string_view tensors) {
    std::vector<Tensor> found;
    for (const std::string& text : words(tensors)) {
        const auto is_named = [&](const char* name) { return text.starts_with(name); };
        if (std::ranges::any_of(std::array{"src", "dst", "data", "fsrc", "fdst", "fdata", "in:", "out:"},
                                is_named)) {
            found.push_back(tensor_from(text));
        }
    }
    return found;
}

std::optional<Layout> layout_of(const std::string& tag) {
    if (is_one_of(tag, {"abc", "abcd", "abcde", "ncw", "nchw", "ncdhw"})) return Layout::nchw;
    if (is_one_of(tag, {"acb", "acdb", "acdeb", "nwc", "nhwc", "ndhwc"})) return Layout::nhwc;
    if (is_one_of(tag, {"aBc8b", "aBcd8b", "aBcde8b", "nCw8c", "nChw8c", "nCdhw8c"})) return Layout::blocked8;
    const bool is_by_16 = is_one_of(tag, {"aBc16b", "aBcd16b", "aBcde16b", "nCw16c", "nChw16c", "nCdhw16c"});
    return is_by_16 ? std::optional(Layout::blocked16) : std::nullopt;
}

std::optional<LayerKind> kind_of(std::string_view primitive) {
    if (primitive == "logsoftmax") return LayerKind::softmax;
    for (std::size_t kind = 0; kind < layer_kind_count; ++kind) {
        if (primitive == traits_of(static_cast<LayerKind>(kind)).primitive) {
            return static_cast<LayerKind>(kind);
        }
    }
    return from_name<LayerKind>(primitive);
}

std::string pass_of(std::optional<LayerKind> kind, std::string_view propagation) {
    if (!propagation.starts_with("backward")) return pass::fwd;
    if (!kind || !traits_of(*kind).splits_backward) return pass::bwd;
    return propagation == "backward_data" ? pass::bwd_data : pass::bwd_weights;
}

/// What follows "key:" among the attributes and the auxiliary field.
std::string detail(const Primitive& primitive, std::string_view key) {
    for (const std::string& word : words(primitive.details, " ,")) {
        if (word.starts_with(key)) return word.substr(key.size());
    }
    return "";
}

std::string algorithm_options(std::optional<LayerKind> kind, const Primitive& primitive) {
    const std::string full = detail(primitive, "alg:");
    std::string algorithm = full.substr(full.find('_') + 1);
    if (kind == LayerKind::softmax) {
        const bool is_log = algorithm == "log" || primitive.kind == "logsoftmax";
        const std::string axis = detail(primitive, "axis:");
        return (is_log ? ",alg=logsoftmax" : "") + (axis.empty() ? "" : ",axis=" + axis);
    }
    if (kind == LayerKind::rnn) {
        if (full == "vanilla_rnn") {
            algorithm = contains(detail(primitive, "activation:"), "tanh") ? "rnn_tanh" : "rnn_relu";
        }
        const std::string direction = detail(primitive, "direction:");
        return ",alg=" + (full.starts_with("lbr") ? full : algorithm) +
               (direction.empty() ? "" : ",direction=" + direction.substr(direction.find('_') + 1));
    }
    if (kind == LayerKind::pool && algorithm.starts_with("avg")) {
        algorithm = contains(algorithm, "include") ? "avg_p" : "avg_np";
    }
    // A convolution may take another algorithm for each pass, and an eltwise its output for the gradient.
    if (algorithm.empty() || kind == LayerKind::conv || kind == LayerKind::deconv) return "";
    return ",alg=" + algorithm.substr(0, algorithm.find("_use_dst"));
}

std::string transposition_of(std::string_view tensors) {
    const std::vector<std::string> operands = words(tensors);
    std::string transposed;
    for (std::size_t i = 0; i < std::min<std::size_t>(operands.size(), 2); ++i) {
        const std::string tag = tensor_from(operands[i]).tag;
        const bool is_plain = std::ranges::all_of(tag, [](char one) { return one >= 'a'; });
        if (is_plain && tag.size() >= 2 && tag.back() < tag[tag.size() - 2]) transposed += "ab"[i];
    }
    return transposed.empty() ? "" : ",transpose=" + transposed;
}

class Namer {
public:
    /// Spelled alike for every version, so that two logs can be compared.
    std::string id_of(const Primitive& primitive, const std::vector<Tensor>& activations) {
        const std::string_view name = primitive.kind.substr(0, primitive.kind.rfind("_v2"));
        const std::optional<LayerKind> kind = kind_of(name);
        std::string id = (kind ? name_of(*kind) : std::string(name)) + ":" +
                         descriptor_of(kind, primitive.problem) + algorithm_options(kind, primitive);
        if (kind == LayerKind::matmul) id += transposition_of(primitive.tensors);
        if (kind == LayerKind::reorder && activations.size() == 2) {
            id += fmt::format(",from={},to={}", activations[0].tag, activations[1].tag);
        }
        // Backward data may give its gradient in f32 where the layer computes in a narrower type.
        for (const Tensor& tensor : activations) {
            if (tensor.type.empty() || tensor.type == "f32") continue;
            id += ",dt=" + tensor.type;
            break;
        }
        return primitive.engine == "cpu" ? id : fmt::format("{},engine={}", id, primitive.engine);
    }

private:
    std::string descriptor_of(std::optional<LayerKind> kind, std::string_view problem) {
        std::string text(problem);
        if (kind == LayerKind::matmul) return text.substr(0, text.find(':', text.find(':') + 1));
        if (kind == LayerKind::binary) return text.substr(0, text.find(' '));
        if (old_groups_.find_in(problem)) {
            text = fmt::format("g{}{}_{}", old_groups_.group(2), old_groups_.group(1), old_groups_.group(3));
        }
        if (text.starts_with("g1mb")) text.erase(0, 2);
        for (const char* dense : {"dd0", "dh0", "dw0"}) {
            if (kind == LayerKind::pool && contains(text, dense)) text.erase(text.find(dense), 3);
        }
        return text;
    }

    Pattern old_groups_{R"(^(mb\d+)_g(\d+)(.*))"};
};

void add_extra(LoggedCase& layer, const std::string& extra) {
    if (!is_one_of(extra, layer.extras)) layer.extras.push_back(extra);
}

void note_extras(LoggedCase& layer, const Primitive& primitive, const std::vector<Tensor>& activations) {
    if (contains(primitive.details, "post-ops") || contains(primitive.details, "post_ops")) {
        add_extra(layer, "post-ops");
    }
    if (contains(primitive.details, "scale") || contains(primitive.details, "zero-points")) {
        add_extra(layer, "scales");
    }
    if (contains(primitive.details, "fpmath")) add_extra(layer, "its floating-point mode");
    if (std::ranges::any_of(activations, &Tensor::has_strides)) add_extra(layer, "strides");
}

/// The layout of all activations, if they have one that the program and not oneDNN chose, or a plain one.
Layout common_layout(const std::vector<Tensor>& activations) {
    const auto layout = activations.empty() ? std::nullopt : layout_of(activations.front().tag);
    const auto is_kept = [&](const Tensor& tensor) {
        // An inner product's output has no spatial axes to order.
        return (layout_of(tensor.tag) == layout || tensor.tag.size() <= 2) &&
               !(tensor.was_chosen && layout > Layout::nhwc);
    };
    return layout && std::ranges::all_of(activations, is_kept) ? *layout : Layout::any;
}

void fill_samples(LoggedPass& pass, const Tally& tally, std::optional<double> start_ms, bool saw_start) {
    // A clock that is too coarse for a small primitive reads 0, which no ratio can take.
    constexpr double least_ms = 1e-6;
    pass.ms.clear();
    pass.seconds.clear();
    pass.is_first_run = tally.samples.empty() && (saw_start || tally.creations > 0);
    for (const Tally::Sample& sample : tally.samples.empty() ? std::vector{tally.first} : tally.samples) {
        pass.ms.push_back(std::max(sample.ms, least_ms));
        if (start_ms && std::isfinite(sample.timestamp_ms)) {
            pass.seconds.push_back(std::round((sample.timestamp_ms - *start_ms) * 1e3) / 1e6);
        }
    }
    if (pass.seconds.size() != pass.ms.size()) pass.seconds.clear();
}

/// Of several primitives for one pass, that of training which took longest speaks for all.
struct Speaker {
    std::pair<bool, double> merit{false, -1};
    Layout layout = Layout::any;
};

}  // namespace

std::vector<LoggedCase> logged_cases(const std::deque<Tally>& tallies, std::optional<double> start_ms,
                                     bool saw_start) {
    Namer namer;
    std::vector<LoggedCase> cases;
    std::vector<Named<Speaker>> speakers;
    std::unordered_map<std::string, std::size_t> index_of;
    for (const Tally& tally : tallies) {
        const Primitive primitive = primitive_in(tally.text, tally.has_engine);
        const std::vector<Tensor> activations = activations_in(primitive.tensors);
        const auto [place, is_new] = index_of.try_emplace(namer.id_of(primitive, activations), cases.size());
        if (is_new) {
            cases.push_back({.id = place->first});
            speakers.emplace_back();
        }
        LoggedCase& layer = cases[place->second];
        const std::string name = pass_of(layer.kind(), primitive.pass);
        LoggedPass& pass = layer.passes[name];
        pass.executions += tally.executions;
        pass.total_ms += tally.total_ms;
        pass.create_ms += tally.create_ms;
        if (tally.executions == 0) continue;

        note_extras(layer, primitive, activations);
        Speaker& speaker = speakers[place->second][name];
        const std::pair merit(primitive.pass != "forward_inference", tally.total_ms);
        if (merit <= speaker.merit) continue;
        speaker = {merit, common_layout(activations)};
        pass.impl = primitive.impl;
        if (!activations.empty()) pass.layout = activations.front().tag;
        fill_samples(pass, tally, start_ms, saw_start);
    }

    for (std::size_t i = 0; i < cases.size(); ++i) {
        const std::optional<LayerKind> kind = cases[i].kind();
        if (speakers[i].empty() || (kind && !traits_of(*kind).has_shared_layout)) continue;
        const Layout layout = speakers[i].begin()->second.layout;
        const bool is_shared =
            std::ranges::all_of(speakers[i], [&](const auto& item) { return item.second.layout == layout; });
        const bool is_default = kind && layout == Layout::nchw && layout == traits_of(*kind).default_layout;
        if (is_shared && layout != Layout::any && !is_default) cases[i].id += ",layout=" + name_of(layout);
    }
    return cases;
}

}  // namespace backlash::readers
