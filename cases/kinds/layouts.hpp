#pragma once

// What the kinds of layer share about layouts.

#include "cases/case.hpp"
#include "cases/case_reader.hpp"

namespace backlash::inline cases {

/// Offers every other layout as a rewrite of the whole layer.
void offer_layouts(Case& layer, std::size_t rank);

/// Reads `PASS.via`, and offers every other layout as a rewrite of each pass, for layers whose passes share
/// nothing but their tensors.
void offer_layouts_by_pass(CaseReader& reader, Case& layer, const std::vector<std::string>& passes);

/// The layout in which all passes compute, unless one has a `via` of its own.
Layout working_layout(CaseReader& reader, const Case& layer);

std::string benchdnn_tag(Layout layout);

/// For primitives that cannot choose a layout: `any` becomes the given one.
void settle_layout(Case& layer, Layout instead_of_any);

/// The `mb` option replaces the first size of a shape.
void apply_batch(CaseReader& reader, Case& layer, Dims& dims);

}  // namespace backlash::inline cases
