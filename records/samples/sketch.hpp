#pragma once

// Compares large tensors in different processes by sending a few numbers for each.

#include <optional>
#include <span>
#include <vector>

#include "records/samples/protocol.hpp"

namespace backlash::inline records {

/// Adds each value, with a sign, to one of 64 sums; both are chosen by its position. The distance between two
/// such sketches estimates the distance between the tensors. A plain sum or norm would miss a permutation.
std::vector<double> sketch(std::span<const float> values);

/// The largest distance between results of the same name, relative to their size. Nothing if the two sides
/// have different results, none, or one that is not finite.
std::optional<double> relative_difference(const Outputs& one, const Outputs& other);

}  // namespace backlash::inline records
