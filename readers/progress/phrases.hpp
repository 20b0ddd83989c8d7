#pragma once

// The one way in which names and values are taken from a line, whether it says `key=value`, `key: value`,
// `key value` or `name (unit): value`, or is JSON, a dict or a row of a box.

#include "readers/text/vocabulary.hpp"

namespace backlash::readers {

/// There is a gap before each number, and one after the last.
struct CutLine {
    std::vector<std::string_view> numbers;
    std::vector<std::string_view> gaps;

    void cut(std::string_view text);
};

/// A number, with the words that belong to it.
struct Phrase {
    std::size_t number = 0;
    std::string_view digits;
    std::string_view after;  // up to the next number
    std::string name;
    std::string loose;           // words before the name, which belong to no number
    std::string_view gap;        // all that stands between it and the last number's unit
    std::string_view suffix;     // its K, M or G and its unit, with the blanks before them
    std::size_t suffix_gap = 0;  // the next, unless it shares the unit of a later number
    std::optional<Meaning> unit;
    std::string noun;                                          // what it counts, as in "100 steps"
    std::vector<std::pair<std::size_t, double>> larger_units;  // the 1 of "1m 20s", and its milliseconds
    bool is_forecast = false;                                  // "30 s remaining"

    bool is_whole() const {
        return digits.find_first_of(".:eE") == std::string_view::npos && !digits.starts_with("0,");
    }
};

std::vector<Phrase> phrases_in(const CutLine& line);

}  // namespace backlash::readers
