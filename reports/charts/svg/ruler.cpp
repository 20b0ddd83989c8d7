#include "reports/charts/svg/ruler.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/figures.hpp"

namespace backlash::reports {
namespace {

/// Changes are spaced evenly up to about this log ratio, and ever closer beyond it.
constexpr double even_change = 0.05;

std::string label_of(double value) {
    if (std::abs(value) >= 1e6) return fmt::format("{:g}M", value / 1e6);
    return std::abs(value) >= 1e4 ? fmt::format("{:g}k", value / 1e3) : fmt::format("{:g}", value);
}

std::string label_of_change(double ratio) {
    if (ratio == 1) return "0";
    return ratio >= 2 ? fmt::format("{:g}x", ratio) : fmt::format("{:+g}%", rounded(100 * (ratio - 1)));
}

}  // namespace

Ruler::Ruler(Spacing spacing, const std::vector<double>& values, double spare)
    : spacing_(spacing), from_(HUGE_VAL), to_(-HUGE_VAL) {
    for (const double value : values) {
        constexpr double largest = 1e30;
        if (!(std::abs(stretched(value)) < largest)) continue;
        from_ = std::min(from_, stretched(value));
        to_ = std::max(to_, stretched(value));
        is_whole_ = is_whole_ && value == std::floor(value);
    }
    if (from_ > to_) from_ = to_ = 0;
    const bool is_never_negative = spacing == Spacing::linear && from_ == 0;
    // A level series must look level, and not fill the height with its noise.
    const double least = spacing == Spacing::linear && spare > 0 ? std::abs(to_) / 10 : 0;
    const double lack = std::max(least - (to_ - from_), to_ - from_ < 1e-9 ? 1e-3 : 0);
    const double margin = lack / 2 + spare * (to_ - from_);
    from_ -= is_never_negative && spare == 0 ? 0 : margin;
    to_ += margin;
}

double Ruler::stretched(double value) const {
    if (spacing_ == Spacing::change) return std::asinh(std::log(value) / even_change);
    return spacing_ == Spacing::log ? std::log10(value) : value;
}

double Ruler::share_of(double value) const {
    return std::fmin(std::fmax((stretched(value) - from_) / (to_ - from_), 0), 1);
}

int Ruler::decimals_for(double value, double units) const {
    constexpr double finest = 1e-4;  // of the value, since the script rounds to a power of ten
    constexpr double most = 9;
    if (spacing_ != Spacing::linear || value == 0) return 0;
    return static_cast<int>(std::fmin(
        std::fmax(std::ceil(std::log10((to_ - from_) / units / (finest * std::abs(value)))), 0), most));
}

/// The roundest first.
std::vector<double> Ruler::round_values() const {
    if (spacing_ == Spacing::change) {
        return {1,   1.1, 0.9, 2,    0.5,  10, 0.1,  100,  0.01,  1.05, 0.95,
                1.2, 0.8, 1.5, 1.02, 0.98, 5,  1.01, 0.99, 1.005, 0.995};
    }
    std::vector<double> values;
    if (spacing_ == Spacing::log) {
        for (const double digit : {1, 2, 5}) {
            for (int power = -12; power <= 12; ++power) values.push_back(digit * std::pow(10, power));
        }
        return values;
    }
    const double rough = (to_ - from_) / (spacing_ == Spacing::commits ? 3 : 5);
    double step = std::pow(10, std::floor(std::log10(rough)));
    for (const double factor : {2.0, 2.5, 2.0}) step *= step < rough ? factor : 1;
    if (is_whole_) step = std::max(step, 1.0);
    for (int i = 0; i <= 5; ++i) values.push_back((std::ceil(from_ / step) + i) * step);
    return values;
}

std::vector<Notch> Ruler::notches(const std::vector<Commit>& commits) const {
    // So that labels have room on a phone.
    constexpr double least_gap = 0.14;
    std::vector<Notch> notches;
    for (const double value : round_values()) {
        const double share = share_of(value);
        const auto is_near = [&](const Notch& other) { return std::abs(other.share - share) < least_gap; };
        if (!holds(value) || std::ranges::any_of(notches, is_near)) {
            continue;
        }
        if (spacing_ != Spacing::commits) {
            notches.push_back(
                {share, spacing_ == Spacing::change ? label_of_change(value) : label_of(value)});
        } else if (value >= 0 && value < static_cast<double>(commits.size())) {
            notches.push_back({share, short_id(commits[static_cast<std::size_t>(value)].id)});
        }
    }
    return notches;
}

std::string Ruler::description() const {
    constexpr std::array names{"linear", "log", "change", "commits"};
    return fmt::format("{} {} {}", names.at(static_cast<std::size_t>(spacing_)), from_, to_);
}

}  // namespace backlash::reports
