#pragma once

// The numbers of a line that are timings, memory or work.

#include "readers/progress/phrases.hpp"

namespace backlash::readers {

struct Field {
    std::size_t number = 0;
    std::string name;
    Meaning meaning;
    std::optional<std::string> pass;
    std::size_t suffix_gap = 0;
    std::size_t suffix_length = 0;
    std::vector<std::pair<std::size_t, double>> larger_units;
    bool is_negative = false;
    std::string kind;  // its name, but equal for it/s and s/it

    bool is_timing() const { return meaning.quantity <= Quantity::clock; }
};

/// `heading` is the loose text before it, such as "time (ms) |".
std::optional<Field> field_in(const Phrase& phrase, const std::vector<Field>& earlier,
                              const std::string& heading);

/// Settles what only all the fields of a line can show.
void settle_fields(std::vector<Field>& fields);

}  // namespace backlash::readers
