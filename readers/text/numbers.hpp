#pragma once

// Numbers as people write them. What 1,234 means can only be told from the numbers around it.

#include <cmath>
#include <limits>
#include <optional>
#include <string_view>

#include "base/names.hpp"

namespace backlash::readers {

inline constexpr double missing = std::numeric_limits<double>::quiet_NaN();

enum class DecimalMark { point, comma };

constexpr auto spellings(DecimalMark) {
    return std::array{"point", "comma"};
}

struct Figure {
    double value = missing;
    double resolution = 0;  // of its last digit
};

struct Numeral {
    Figure with_point;
    Figure with_comma;

    bool is_number() const { return !std::isnan(with_point.value) || !std::isnan(with_comma.value); }
    bool is_ambiguous() const { return std::abs(with_point.value - with_comma.value) > 0; }

    /// For a step or a size: 1.000 and 1,000 are both a thousand.
    double as_count() const { return std::fmax(with_point.value, with_comma.value); }
};

inline bool is_digit(char character) {
    return character >= '0' && character <= '9';
}

inline bool is_letter(char character) {
    return (character >= 'a' && character <= 'z') || (character >= 'A' && character <= 'Z');
}

/// The whole text, which may have groups of thousands, an exponent, or be seconds as in 1:02:03.
Numeral read_numeral(std::string_view text);

/// How much of the text's start belongs to one number in running text.
std::size_t numeral_length(std::string_view text);

/// Removes a leading K, M or G that is a word by itself, and gives what it multiplies by.
double take_multiplier(std::string_view& text);

/// Counts the numbers that make sense with only one of the marks.
class MarkVote {
public:
    void hear(const Numeral& numeral);
    std::optional<DecimalMark> winner() const;

private:
    std::ptrdiff_t lead_of_point_ = 0;
};

}  // namespace backlash::readers
