#pragma once

#include "readers/progress/draft.hpp"

namespace backlash::readers {

/// Collects the numbers of one column while their decimal mark is still open.
class ValueColumn {
public:
    /// Without a meaning, it takes that of the first unit that it meets.
    ValueColumn(std::string name, std::optional<Meaning> meaning)
        : name_(std::move(name)), meaning_(meaning) {}

    /// `after` is the text that follows the number, and may start with K, M or G and a unit. `more_ms` is for
    /// the minutes of "1m 20s". False if it is no number.
    bool add(std::size_t row, std::string_view number, std::string_view after, double more_ms = 0);

    const std::string& name() const { return name_; }

    /// The first number, such as 1,234, that the two marks read differently.
    const std::optional<std::string>& ambiguous() const { return ambiguous_; }

    std::optional<DecimalMark> own_mark() const { return vote_.winner(); }

    /// Without a mark, it goes by its own numbers. Durations are in milliseconds if their unit is known.
    DraftColumn resolve(std::optional<DecimalMark> mark) &&;

private:
    const std::optional<Meaning>& unit_in(std::string_view after);

    std::string name_;
    std::optional<Meaning> meaning_;
    std::array<std::vector<double>, 2> values_;  // with each mark
    std::array<std::vector<Figure>, 2> largest_;
    MarkVote vote_;
    std::optional<std::string> ambiguous_;
    std::string last_unit_text_;
    std::optional<Meaning> last_unit_;
};

/// The text after a number, up to where the next field begins.
std::string_view unit_text_in(std::string_view after);

}  // namespace backlash::readers
