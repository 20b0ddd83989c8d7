#include "experiments/run/candidates.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/errors.hpp"
#include "base/figures.hpp"
#include "base/text.hpp"

namespace backlash::experiments {
namespace {

bool is_valid(const Case& layer, const Named<std::string>& options) {
    try {
        layer.with(options);
        return true;
    } catch (const InputError&) {
        return false;
    }
}

/// Gathers the options that a case could take, and does not have yet.
struct Candidates {
    const Case& layer;
    std::vector<std::string> slow_passes;
    std::vector<Change> changes;

    void add(const std::string& option, const std::string& value, std::string summary) {
        if (layer.options.value_or(option, "") == value || !is_valid(layer, {{option, value}})) return;
        changes.push_back({.options = {{option, value}}, .summary = std::move(summary)});
    }

    template <class KindOfShape>
    const KindOfShape* shape() const {
        return std::get_if<KindOfShape>(&layer.problem.shape);
    }
};

void offer_algorithms(Candidates& found) {
    if (found.layer.problem.kind != LayerKind::conv) return;
    for (const std::string& pass : found.slow_passes) {
        const bool is_direct = found.layer.variant.passes.at(pass).algorithm == ConvAlgorithm::direct;
        const std::string other = name_of(is_direct ? ConvAlgorithm::winograd : ConvAlgorithm::direct);
        found.add(pass + ".alg", other,
                  fmt::format("use the {} algorithm for {}", other, pass::in_words(pass)));
    }
}

void offer_layouts(Candidates& found) {
    const auto offer = [&](const std::string& option, const std::string& subject) {
        using enum Layout;
        for (const Layout other : {nhwc, nchw, any, blocked16, blocked8}) {
            if (other == found.layer.variant.layout) continue;
            found.add(option, name_of(other),
                      fmt::format("compute {} in {}", subject,
                                  other == any ? "the layout that oneDNN chooses" : name_of(other)));
        }
    };
    const auto* weighted = found.shape<WeightedShape>();
    const auto* tensor = found.shape<TensorShape>();
    // Without a spatial axis, the layouts are one.
    if ((weighted != nullptr && !weighted->window.empty()) ||
        (tensor != nullptr && tensor->dims.size() > 2) ||
        (found.shape<PoolShape>() != nullptr && !found.layer.variant.pools_by_loop)) {
        offer("via", "this layer");
    }
    if (weighted == nullptr) return;
    // Its passes share nothing but their tensors.
    for (const std::string& pass : found.slow_passes) offer(pass + ".via", pass::in_words(pass));
}

void offer_operand_copies(Candidates& found) {
    if (found.layer.problem.kind != LayerKind::matmul) return;
    for (const std::string& pass : found.slow_passes) {
        const std::string copy = fmt::format("copy the operands of {} into ", pass::in_words(pass));
        found.add(pass + ".via", "nchw", copy + "row-major order");
        found.add(pass + ".via", "any", copy + "the layout that oneDNN chooses");
    }
}

void offer_padding(Candidates& found) {
    const auto* shape = found.shape<WeightedShape>();
    if (shape == nullptr) return;
    std::vector<Dims> seen{shape->weights()};
    for (const std::int64_t multiple : {16, 8}) {
        const WeightedShape wider = shape->padded(multiple);
        if (std::ranges::count(seen, wider.weights()) > 0) continue;
        seen.push_back(wider.weights());
        found.add("pad", std::to_string(multiple),
                  fmt::format("pad the channels with zeros to {} in and {} out", wider.in_channels,
                              wider.out_channels));
    }
}

/// Each kernel column's gradient is independent of the others, and oneDNN has kernels for narrow filters
/// that it lacks for wide ones.
void offer_slices(Candidates& found) {
    if (found.layer.problem.kind != LayerKind::conv || !is_one_of(pass::bwd_weights, found.slow_passes)) {
        return;
    }
    const std::int64_t columns = found.shape<WeightedShape>()->window.back().kernel;
    for (const std::int64_t width : {3, 1}) {
        if (width >= columns) continue;
        found.add("bwd_weights.slice", std::to_string(width),
                  fmt::format("compute the weight gradient as {} narrower convolutions of kernel width {}",
                              (columns + width - 1) / width, width));
    }
}

void offer_broadcasts(Candidates& found) {
    const auto* shape = found.shape<BinaryShape>();
    if (shape == nullptr || shape->left == shape->right) return;
    found.add("expand", "yes", fmt::format("expand the broadcast inputs to {} first", to_text(shape->dst)));
    if (is_one_of(pass::bwd, found.slow_passes)) {
        found.add("sum", "matmul", "sum the gradients by a matmul with a vector of ones");
    }
}

}  // namespace

std::vector<Change> changes_to_try(const Case& layer, const std::vector<Gap>& gaps,
                                   const Named<std::vector<std::string>>& later_implementations,
                                   int threads) {
    Candidates found{layer};
    for (const Gap& gap : gaps) found.slow_passes.push_back(gap.pass);
    for (const auto offer : {offer_algorithms, offer_layouts, offer_operand_copies, offer_padding,
                             offer_slices, offer_broadcasts}) {
        offer(found);
    }
    for (const std::string& pass : found.slow_passes) {
        for (const std::string& impl : later_implementations.value_or(pass, {})) {
            found.add(pass + ".impl", impl,
                      fmt::format("call next_impl() for {} until it is {}", pass::in_words(pass), impl));
        }
    }
    for (int fewer = threads / 2; fewer >= 1; fewer = fewer > 4 ? fewer / 4 : fewer / 2) {
        found.changes.push_back(
            {.threads = fewer, .summary = "run this layer on " + counted(fewer, "thread")});
    }
    return found.changes;
}

std::optional<Change> combined(const Case& layer, const std::vector<Change>& changes) {
    Change all;
    std::vector<std::string> summaries;
    for (const Change& change : changes) {
        for (const auto& [option, value] : change.options) {
            if (all.options.contains(option) && all.options.at(option) != value) return std::nullopt;
            all.options[option] = value;
        }
        if (all.threads && change.threads && all.threads != change.threads) return std::nullopt;
        if (change.threads) all.threads = change.threads;
        summaries.push_back(change.summary);
    }
    all.summary = join(summaries, ", and ");
    return is_valid(layer, all.options) ? std::optional(all) : std::nullopt;
}

}  // namespace backlash::experiments
