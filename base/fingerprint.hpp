#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <string>
#include <string_view>

namespace backlash::inline base {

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

inline std::string fingerprint_text(std::string_view bytes) {
    return fmt::format("{:016x}", fingerprint(bytes));
}

}  // namespace backlash::inline base
