#pragma once

// Compares large tensors in different processes by sending a few numbers for each.

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "records/protocol.hpp"

namespace backlash {

/// SplitMix64's finaliser. Written out because its values must be the same on every machine and release.
constexpr std::uint64_t scramble(std::uint64_t bits) {
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
}

/// A hash that is the same on every machine and release. Not proof against someone who wants a collision.
constexpr std::uint64_t fingerprint(std::string_view bytes) {
    std::uint64_t hash = 1;
    for (const char byte : bytes) hash = scramble(hash + static_cast<unsigned char>(byte) + 1);
    return hash;
}

/// Adds each value, with a sign, to one of 64 sums; both are chosen by its position. The distance between two
/// such sketches estimates the distance between the tensors. A plain sum or norm would miss a permutation.
std::vector<double> sketch(std::span<const float> values);

/// The largest distance between results of the same name, relative to their size. Nothing if the two sides
/// have different results, none, or one that is not finite.
std::optional<double> relative_difference(const Outputs& one, const Outputs& other);

}  // namespace backlash
