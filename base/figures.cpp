#include "base/figures.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/text.hpp"

namespace backlash::inline base {
namespace {

std::string ratio_digits(double ratio) {
    if (ratio >= 9.95) return fmt::format("{:.0f}", ratio);
    return fmt::format("{:.{}f}", ratio, ratio < 1.995 ? 2 : 1);
}

/// What rounds to nothing has no direction.
std::string without_signed_zero(const std::string& text) {
    return text.find_first_of("123456789infa") == std::string::npos ? text.substr(text.find('0')) : text;
}

}  // namespace

std::string figure(double value) {
    if (value == 0 || !std::isfinite(value)) return without_signed_zero(fmt::format("{:.0f}", value));
    // The factor makes 9.996 count as the 10.0 that it is printed as.
    const int magnitude = static_cast<int>(std::floor(std::log10(std::abs(value) * 1.0005)));
    return without_signed_zero(fmt::format("{:.{}f}", value, std::clamp(2 - magnitude, 0, 6)));
}

double rounded(double value) {
    return to_number(fmt::format("{:.4g}", value)).value_or(value);
}

std::string duration(double ms) {
    return ms >= 999.5 ? figure(ms / 1000) + " s" : figure(ms) + " ms";
}

std::string clock_time(double seconds) {
    const long whole = std::lround(seconds);
    if (whole < 60) return fmt::format("{} s", whole);
    if (whole < 3600) return fmt::format("{} min {:02} s", whole / 60, whole % 60);
    return fmt::format("{} h {:02} min", whole / 3600, whole / 60 % 60);
}

std::string byte_size(double bytes) {
    if (bytes < 1024) return fmt::format("{:.0f} B", bytes);
    constexpr std::array units{"KiB", "MiB", "GiB", "TiB", "PiB"};
    std::size_t unit = 0;
    for (bytes /= 1024; bytes >= 1024 && unit + 1 < units.size(); ++unit) bytes /= 1024;
    return figure(bytes) + " " + units.at(unit);
}

std::string percent(double fraction) {
    const double size = std::abs(fraction);
    const int digits = size > 0 ? (size < 0.00095 ? 1 : 0) + (size < 0.0995 ? 1 : 0) : 0;
    return without_signed_zero(fmt::format("{:.{}f}%", fraction * 100, digits));
}

std::string change_text(double ratio) {
    if (ratio >= 2) return times(ratio);
    const double size = std::abs(ratio - 1);
    return without_signed_zero(
        fmt::format("{:+.{}f}%", (ratio - 1) * 100, size < 0.0995 || ratio < 0.05 ? 1 : 0));
}

std::string times(double ratio) {
    return ratio_digits(ratio) + "x";
}

std::string bounds(double low, double high) {
    return fmt::format("[{}, {}]", ratio_digits(low), ratio_digits(high));
}

std::string counted(std::int64_t count, std::string_view noun) {
    if (count == 1) return fmt::format("1 {}", noun);
    return fmt::format("{} {}{}", count, noun, noun.ends_with('s') ? "es" : "s");
}

}  // namespace backlash::inline base
