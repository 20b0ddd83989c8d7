// From a verbose log's primitives to cases, each under the id that `run` takes for it: a layer's where that
// is the same problem, and else the primitives' own.

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "cases/case.hpp"
#include "readers/onednn/logged_primitive.hpp"
#include "readers/onednn/verbose_reader.hpp"

namespace backlash::readers {
namespace {

std::optional<Layout> layout_of(const std::string& tag) {
    if (is_one_of(tag, {"abc", "abcd", "abcde", "ncw", "nchw", "ncdhw"})) return Layout::nchw;
    if (is_one_of(tag, {"acb", "acdb", "acdeb", "nwc", "nhwc", "ndhwc"})) return Layout::nhwc;
    if (is_one_of(tag, {"aBc8b", "aBcd8b", "aBcde8b", "nCw8c", "nChw8c", "nCdhw8c"})) return Layout::blocked8;
    const bool is_by_16 = is_one_of(tag, {"aBc16b", "aBcd16b", "aBcde16b", "nCw16c", "nChw16c", "nCdhw16c"});
    return is_by_16 ? std::optional(Layout::blocked16) : std::nullopt;
}

/// The algorithm as a layer spells it, which need not be one that a layer has.
std::string layer_algorithm(const LoggedPrimitive& primitive) {
    std::string full = primitive.detail("alg");
    const std::string algorithm = full.substr(full.find('_') + 1);
    if (primitive.kind == LayerKind::softmax) return algorithm == "log" ? "logsoftmax" : "";
    if (full == "vanilla_rnn") {
        return "rnn_" + (primitive.detail("activation").empty()
                             ? "relu"
                             : split(primitive.detail("activation"), '_').back());
    }
    if (full.starts_with("lbr")) return full;
    if (primitive.kind == LayerKind::pool && algorithm.starts_with("avg")) {
        return contains(algorithm, "include") ? "avg_p" : "avg_np";
    }
    // A convolution may take another algorithm for each pass, and an eltwise its output for the gradient.
    if (primitive.kind == LayerKind::conv || primitive.kind == LayerKind::deconv) return "";
    return algorithm.substr(0, algorithm.find("_use_dst"));
}

bool is_transposed(const LoggedTensor& matrix) {
    return matrix.tag.size() >= 2 && matrix.tag.back() < matrix.tag[matrix.tag.size() - 2];
}

/// In row-major order, but for the last two axes.
bool is_plain_matrix(LoggedTensor matrix) {
    if (is_transposed(matrix)) std::swap(matrix.tag.back(), matrix.tag[matrix.tag.size() - 2]);
    return std::ranges::is_sorted(matrix.tag) && lowered(matrix.tag) == matrix.tag;
}

/// Backward passes may give their gradients in f32 where the layer computes in a narrower type.
std::optional<std::string> layer_type(const LoggedPrimitive& primitive) {
    std::set<std::string> types;
    for (const LoggedTensor& tensor : primitive.tensors) {
        if (is_one_of(tensor.name, {"src", "dst", "wei", "src_layer", "dst_layer"})) {
            types.insert(tensor.type);
        }
    }
    if (types.size() > 1 && primitive.pass() != pass::fwd) types.erase("f32");
    if (types.empty()) return "f32";
    return types.size() == 1 && is_one_of(*types.begin(), {"f32", "bf16", "f16"})
               ? std::optional(*types.begin())
               : std::nullopt;
}

/// Whether a layer's training step has this very primitive.
bool is_of_a_layer(const LoggedPrimitive& primitive) {
    using enum LayerKind;
    if (!primitive.kind) return true;  // no case has it, and it is named as a layer would be
    const LayerKind kind = *primitive.kind;
    const auto is_attribute = [](const auto& detail) {
        return (detail.first.starts_with("attr-") && detail.first != "attr-scratchpad" &&
                !detail.second.empty()) ||
               detail.first.starts_with("runtime");
    };
    const auto is_special = [](const LoggedTensor& tensor) {
        return !tensor.strides.empty() || is_one_of(tensor.name, {"wei_peephole", "wei_proj"});
    };
    const std::string algorithm = layer_algorithm(primitive);
    if (kind == reorder || kind == sum || kind == concat || primitive.propagation == "forward_inference" ||
        !layer_type(primitive) || std::ranges::any_of(primitive.details, is_attribute) ||
        std::ranges::any_of(primitive.tensors, is_special) ||
        (!algorithm.empty() && !from_name<Algorithm>(algorithm))) {
        return false;
    }
    if (kind == matmul) {
        return primitive.tensor("bia") == nullptr &&
               std::ranges::all_of(primitive.tensors, is_plain_matrix) &&
               (primitive.tensor("dst") == nullptr || !is_transposed(*primitive.tensor("dst")));
    }
    // The oldest versions give the flags as a number.
    const std::string flags = primitive.details.value_or("flags", "CH");
    return (kind != bnorm && kind != lnorm) || flags == "CH" || flags == "2";
}

std::string parameters_of_function(const LoggedPrimitive& primitive, const std::string& function) {
    const std::string alpha = is_one_of(function, {"swish", "elu", "linear"}) ? "1" : "0";
    const std::string beta = function == "clip" ? "6" : "0";
    std::string options;
    for (const auto& [name, usual] : {std::pair("alpha", alpha), std::pair("beta", beta)}) {
        if (const std::string value = primitive.details.value_or(name, usual); value != usual) {
            options += fmt::format(",{}={}", name, value);
        }
    }
    return options;
}

std::string layer_id(const LoggedPrimitive& primitive) {
    std::string id = primitive.problem();
    const auto add = [&](const char* option, const std::string& value) {
        if (!value.empty()) id += fmt::format(",{}={}", option, value);
    };
    const std::string algorithm = layer_algorithm(primitive);
    add("alg", algorithm);
    if (primitive.kind == LayerKind::softmax) add("axis", primitive.detail("axis"));
    if (primitive.kind == LayerKind::rnn) add("direction", split(primitive.detail("direction"), '_').back());
    if (primitive.kind == LayerKind::eltwise) id += parameters_of_function(primitive, algorithm);
    if (primitive.kind == LayerKind::matmul) {
        const auto letter = [&](const char* name, const char* mark) {
            return std::string(
                primitive.tensor(name) != nullptr && is_transposed(*primitive.tensor(name)) ? mark : "");
        };
        add("transpose", letter("src", "a") + letter("wei", "b"));
    }
    const std::string type =
        layer_type(primitive).value_or(primitive.tensors.empty() ? "" : primitive.tensors.front().type);
    if (type != "f32") add("dt", type);
    if (primitive.engine != "cpu") add("engine", primitive.engine);
    return id;
}

void note_extras(LoggedCase& layer, const LoggedPrimitive& primitive) {
    const std::string extra = "the absence of a bias";
    const bool lacks_bias = primitive.tensor("wei") != nullptr && primitive.tensor("bia") == nullptr &&
                            primitive.kind != LayerKind::matmul && primitive.pass() != pass::bwd_data;
    if (lacks_bias && !is_one_of(extra, layer.extras)) layer.extras.push_back(extra);
}

/// The layout of all activations, if they have one that the program and not oneDNN chose, or a plain one.
Layout common_layout(const std::vector<LoggedTensor>& activations) {
    const auto layout = activations.empty() ? std::nullopt : layout_of(activations.front().tag);
    const auto is_kept = [&](const LoggedTensor& tensor) {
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

/// Of several primitives for one pass, that which took longest speaks for all.
struct Speaker {
    double ms = -1;
    Layout layout = Layout::any;
    std::string direction;
};

struct Gathered {
    LoggedCase logged;
    std::optional<std::string> exact_options;  // where it is no layer
    std::optional<std::string> fuses;          // the layer whose forward pass it is, but for its post-ops
    Named<Speaker> speakers;

    void complete_id() {
        if (exact_options) {
            std::vector<std::string> directions;
            for (const char* pass : {pass::fwd, pass::bwd, pass::bwd_data, pass::bwd_weights}) {
                if (speakers.contains(pass)) directions.push_back(speakers.at(pass).direction);
            }
            logged.id += ",dir=" + join(directions, "+") + *exact_options;
            return;
        }
        const std::optional<LayerKind> kind = logged.kind();
        std::set<Layout> layouts;
        for (const auto& [pass, speaker] : speakers) {
            if (speaker.ms >= 0) layouts.insert(speaker.layout);
        }
        if (layouts.size() != 1 || (kind && !traits_of(*kind).has_shared_layout)) return;
        const Layout layout = *layouts.begin();
        const bool is_default = kind && layout == Layout::nchw && layout == traits_of(*kind).default_layout;
        if (layout != Layout::any && !is_default) logged.id += ",layout=" + name_of(layout);
    }
};

/// Backward passes have no post-ops. A fused forward pass can only be slower than theirs would be, so it is a
/// safe baseline for them. Its executions stay its own.
void lend_forward(const LoggedCase& fused, LoggedCase& layer) {
    if (layer.passes.contains(pass::fwd)) return;
    const LoggedPass& forward = fused.passes.at(pass::fwd);
    layer.passes[pass::fwd] = {.impl = forward.impl,
                               .layout = forward.layout,
                               .ms = forward.ms,
                               .is_first_run = forward.is_first_run};
    layer.extras.emplace_back("the forward pass's post-ops");
}

class Gatherer {
public:
    /// The passes of one problem come together, unless they are the same pass in two ways.
    Gathered& case_for(const LoggedPrimitive& primitive) {
        if (is_of_a_layer(primitive)) {
            const std::string id = layer_id(primitive);
            return under(id, id, {});
        }
        const std::string options = primitive.options();
        const std::string direction = primitive.direction();
        if (direction != "FWD_I") {
            Gathered& joined = under(primitive.problem() + ",dir" + options, primitive.problem(), options);
            LoggedPrimitive plain = primitive;
            plain.details["attr-post-ops"].clear();
            if (primitive.pass() == pass::fwd && is_of_a_layer(plain)) joined.fuses = layer_id(plain);
            const Speaker* speaker = joined.speakers.find(primitive.pass());
            if (speaker == nullptr || speaker->direction == direction) return joined;
        }
        return under(primitive.problem() + ",dir=" + direction + options, primitive.problem(), options);
    }

    std::vector<LoggedCase> finish() {
        std::vector<LoggedCase> cases;
        cases.reserve(all_.size());
        for (const Gathered& one : all_) {
            if (one.fuses && index_of_.contains(*one.fuses)) {
                lend_forward(one.logged, all_[index_of_.at(*one.fuses)].logged);
            }
        }
        for (Gathered& one : all_) {
            one.complete_id();
            cases.push_back(std::move(one.logged));
        }
        return cases;
    }

private:
    Gathered& under(const std::string& key, std::string id, std::optional<std::string> options) {
        const auto [place, is_new] = index_of_.try_emplace(key, all_.size());
        if (is_new) all_.push_back({{.id = std::move(id)}, std::move(options)});
        return all_[place->second];
    }

    std::deque<Gathered> all_;
    std::unordered_map<std::string, std::size_t> index_of_;
};

}  // namespace

std::vector<LoggedCase> logged_cases(const std::deque<Tally>& tallies, std::optional<double> start_ms,
                                     bool saw_start) {
    Gatherer gatherer;
    for (const Tally& tally : tallies) {
        const Primitive fields = primitive_in(tally.text, tally.has_engine);
        const LoggedPrimitive primitive(fields);
        Gathered& gathered = gatherer.case_for(primitive);
        LoggedPass& pass = gathered.logged.passes[primitive.pass()];
        Speaker& speaker = gathered.speakers[primitive.pass()];
        speaker.direction = primitive.direction();
        pass.executions += tally.executions;
        pass.total_ms += tally.total_ms;
        pass.create_ms += tally.create_ms;
        if (tally.executions == 0) continue;

        if (!gathered.exact_options) note_extras(gathered.logged, primitive);
        if (tally.total_ms <= speaker.ms) continue;
        const std::vector<LoggedTensor> activations = primitive.activations();
        speaker.ms = tally.total_ms;
        speaker.layout = common_layout(activations);
        pass.impl = fields.impl;
        if (!activations.empty()) pass.layout = activations.front().tag;
        fill_samples(pass, tally, start_ms, saw_start);
    }
    return gatherer.finish();
}

}  // namespace backlash::readers
