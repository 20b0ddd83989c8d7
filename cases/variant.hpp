#pragma once

#include <optional>

#include "base/fields.hpp"
#include "cases/shapes.hpp"

namespace backlash::inline cases {

enum class ConvAlgorithm { direct, winograd, automatic };
constexpr auto spellings(ConvAlgorithm) {
    return std::array{"direct", "winograd", "auto"};
}

/// Those that are out of the caches at each execution.
enum class ColdTensors { none, weights, all };
constexpr auto spellings(ColdTensors) {
    return std::array{"none", "wei", "all"};
}

/// What the case says for one pass, or else for the whole layer.
struct PassVariant {
    std::optional<Layout> via;
    ConvAlgorithm algorithm = ConvAlgorithm::direct;
    std::optional<std::string> impl;
};

/// How a problem is computed. A remedy changes only this.
struct Variant {
    Layout layout = Layout::any;  // in which the network keeps the activations
    std::optional<Layout> via;    // in which this layer computes, where that is another
    Named<PassVariant> passes;
    std::int64_t channel_multiple = 1;        // to which channels are padded with zeros
    std::optional<std::int64_t> slice_width;  // the kernel columns whose weight gradient is computed at once
    bool plain_weights = false;               // one layout for all passes, as frameworks have it
    bool expands_broadcast = false;
    bool sums_by_matmul = false;  // the gradient of a broadcast
    bool pools_by_loop = false;   // backlash's own code, in place of oneDNN's
    // Parts of names, as benchdnn takes them.
    std::vector<std::string> wanted_implementations;
    std::vector<std::string> skipped_implementations;
    ColdTensors cold = ColdTensors::none;

    /// The layout that a layer computes in if its primitive cannot choose one.
    Layout working_layout() const { return via && *via != Layout::any ? *via : layout; }
};

}  // namespace backlash::inline cases
