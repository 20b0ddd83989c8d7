#pragma once

#include "base/figures.hpp"
#include "base/text.hpp"
#include "cases/case.hpp"
#include "reports/wording/wording.hpp"

namespace backlash::reports {

/// One observation, as a part of a sentence.
struct Words {
    std::string text;
    std::string advice;
    const char* joint = "; ";  // to the part before
};

/// The entry for an enumerator, from a list in the enumerators' order.
template <class Enum>
const char* pick(Enum value, const std::vector<const char*>& choices) {
    return choices.at(static_cast<std::size_t>(value));
}

/// "2.5x faster [2.4, 2.6]"
std::string times_in_words(const Ratio& ratio, const char* comparative);

/// "80.1 ms against 1.60 ms", and why that is not the ratio, where a reader would notice.
std::string medians_in_words(double ms, double baseline_ms, double paired_ratio);

}  // namespace backlash::reports
