// From a verbose line to the options with which benchdnn states the same primitive.

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "cases/primitives/tags.hpp"
#include "readers/onednn/logged_primitive.hpp"

namespace backlash::readers {
namespace {

bool has_bias_by_direction(const LoggedPrimitive& primitive) {
    const LoggedTensor* bias = primitive.tensor("bia");
    return bias != nullptr && bias->type == "f32" && primitive.kind != LayerKind::rnn &&
           is_one_of(primitive.propagation, {"forward_training", "backward_weights"});
}

/// Leaves out what is benchdnn's default.
struct OptionWriter {
    const LoggedPrimitive& primitive;
    std::string text;

    void add(const std::string& option, const std::string& value, const std::string& usual = "") {
        if (!value.empty() && value != usual) text += fmt::format(",{}={}", option, value);
    }

    /// One value where all are alike.
    void add_each(const std::string& option, const std::vector<std::string>& values,
                  const std::string& usual) {
        if (values.empty()) return;
        add(option,
            std::ranges::count(values, values.front()) == std::ssize(values) ? values.front()
                                                                             : join(values, ":"),
            usual);
    }

    /// A layer with one descriptor for both has no dst in the log.
    LoggedTensor of(const std::string& name) const {
        const LoggedTensor* found = primitive.tensor(name);
        if (found == nullptr && name == "dst" && primitive.tensor("src") != nullptr) {
            return {.type = of("src").type};
        }
        return found != nullptr ? *found : LoggedTensor{};
    }

    /// Only oneDNN can add the compensation that some weights carry.
    std::string tag_of(const LoggedTensor& tensor, const std::string& usual) const {
        if (tensor.tag.empty() && !tensor.was_chosen) return usual;
        const bool is_any = tensor.was_chosen || !tensor.strides.empty() || !tensor.extra.empty();
        return is_any && primitive.kind != LayerKind::reorder ? "any" : tensor.tag;
    }

    void add_tag(const char* option, const LoggedTensor& tensor, const std::string& usual) {
        const std::string tag = tag_of(tensor, usual);
        const auto order = plain_order(tag);
        add(option,
            usual == "abx" && tag.starts_with('a') && order && std::ranges::is_sorted(*order) ? usual : tag,
            usual);
    }

    void add_strides(const std::vector<LoggedTensor>& tensors) {
        std::vector<std::string> lists;
        lists.reserve(tensors.size());
        for (const LoggedTensor& tensor : tensors) lists.push_back(tensor.strides);
        if (!join(lists, "").empty()) add("strides", join(lists, ":"));
    }

    void write_weighted() {
        add_each("dt", {of("src").type, of("wei").type, of("dst").type}, "f32");
        if (const LoggedTensor* bias = primitive.tensor("bia");
            bias != nullptr && !has_bias_by_direction(primitive)) {
            add("bia-dt", bias->type);
            if (const std::size_t mask = bias->extra.find("mask"); mask != std::string::npos) {
                add("bia_mask", bias->extra.substr(mask + 4), "2");
            }
        }
        add_tag("stag", of("src"), "any");
        add_tag("wtag", of("wei"), "any");
        add_tag("dtag", of("dst"), "any");
        add_strides({of("src"), of("wei"), of("dst")});
    }

    void write_sources_and_dst() {
        const bool is_plain_by_default = primitive.kind == LayerKind::reorder;
        std::vector<LoggedTensor> sources = primitive.tensors;
        std::erase_if(
            sources, [](const LoggedTensor& one) { return !one.name.starts_with("src") || one.is_gradient; });
        if (sources.empty()) sources = {primitive.tensor("src") != nullptr ? of("src") : of("dst")};
        std::vector<std::string> types;
        std::vector<std::string> tags;
        for (const LoggedTensor& source : sources) {
            types.push_back(source.type);
            tags.push_back(tag_of(source, "abx"));
        }
        // Only its types tell how many sources a sum has.
        primitive.kind == LayerKind::sum ? add("sdt", join(types, ":")) : add_each("sdt", types, "f32");
        add("ddt", of("dst").type, "f32");
        add_each("stag", tags, primitive.kind == LayerKind::binary ? "" : "abx");
        add_tag("dtag", of("dst"), is_plain_by_default ? "abx" : "");
        sources.push_back(of("dst"));
        add_strides(sources);
        if (is_plain_by_default) add("oflag", of("dst").extra);
    }

    void write_rnn() {
        const std::string data = of("src_layer").type;
        const std::string state = primitive.tensor("src_iter") != nullptr ? of("src_iter").type : data;
        const std::string of_floats = data == "f32" || of("bia").type != "f32" ? data : data + "f32";
        add("cfg", of("wei_layer").type == "s8" ? state + data + state + of("dst_layer").type : of_floats,
            "f32");
        add_each("tag", {tag_of(of("src_layer"), "any"), "any", tag_of(of("dst_layer"), "any")}, "any");
        if (primitive.tensor("wei_peephole") != nullptr) add("with-peephole", "true");
        if (primitive.tensor("wei_proj") != nullptr) add("with-projection", "true");
    }

    void write_tensors() {
        using enum LayerKind;
        const LayerKind kind = primitive.kind.value();
        if (traits_of(kind).splits_backward) return write_weighted();
        if (kind == rnn) return write_rnn();
        if (kind != pool && kind != bnorm && kind != lnorm && kind != eltwise) return write_sources_and_dst();
        // The gradient of some functions reads only the output.
        const LoggedTensor input = of(primitive.tensor("src") != nullptr ? "src" : "dst");
        add_each("dt", {input.type, kind == pool || kind == lnorm ? of("dst").type : input.type}, "f32");
        LoggedTensor fixed = input;
        fixed.was_chosen = false;
        add_tag("tag", fixed, "abx");
        add_strides({input, of("dst")});
    }

    /// In 2.x, those of the output stand for the weights' or the source's.
    void add_output_scales(const std::string& mask_and_value) {
        const std::string mask = split(mask_and_value, ':').front();
        const bool has_weights = primitive.tensor("wei") != nullptr;
        add("attr-scales",
            has_weights ? (mask == "0" ? "wei:" + mask_and_value : "wei:per_oc") : "src:" + mask_and_value);
    }

    void write_details() {
        for (const auto& [key, value] : primitive.details) {
            if (key == "attr-oscale") {
                add_output_scales(value);
            } else if (key == "alg") {
                const bool has_prefix =
                    primitive.kind == LayerKind::eltwise || primitive.kind == LayerKind::binary;
                if (!value.ends_with("_direct")) {
                    add(key, has_prefix ? value.substr(value.find('_') + 1) : value);
                }
            } else if (key == "direction") {
                add(key, value.substr(value.find('_') + 1));
            } else if (key == "activation") {
                if (primitive.detail("alg") == "vanilla_rnn") add(key, value);
            } else if (is_one_of(key, {"alpha", "beta", "flags"})) {
                add(key, value, "0");
            } else if (key.starts_with("attr-") ||
                       is_one_of(key, {"axis", "runtime_dims_masks", "runtime-dim-mask"})) {
                add(key, value);
            }
        }
    }
};

}  // namespace

std::string LoggedPrimitive::direction() const {
    const bool has_usual_bias = has_bias_by_direction(*this);
    if (propagation == "forward_training") return has_usual_bias ? "FWD_B" : "FWD_D";
    if (propagation == "backward_weights") return has_usual_bias ? "BWD_WB" : "BWD_W";
    if (propagation == "backward_data") return "BWD_D";
    return propagation == "backward" ? "BWD_DW" : "FWD_I";
}

std::string LoggedPrimitive::options() const {
    OptionWriter writer{*this};
    writer.write_tensors();
    writer.write_details();
    writer.add("engine", engine, "cpu");
    return writer.text;
}

}  // namespace backlash::readers
