#include "readers/progress/value_column.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace backlash::readers {
namespace {

/// One figure for each resolution.
void keep_largest(std::vector<Figure>& largest, const Figure& figure) {
    const auto known = std::ranges::find(largest, figure.resolution, &Figure::resolution);
    if (known != largest.end()) {
        known->value = std::max(known->value, figure.value);
    } else if (std::isfinite(figure.resolution)) {
        largest.push_back(figure);
    }
}

}  // namespace

std::string_view unit_text_in(std::string_view after) {
    const auto ends_it = [](char one) {
        return is_digit(one) || std::string_view(",;|()[]{}=:\t").find(one) != std::string_view::npos;
    };
    const auto end = static_cast<std::size_t>(std::ranges::find_if(after, ends_it) - after.begin());
    std::string_view text = after.substr(0, end);
    // Before these signs stands the next number's name.
    if (end < after.size() && (after[end] == ':' || after[end] == '=')) {
        text = text.substr(0, text.find_last_not_of(' ') + 1);
        text = text.substr(0, text.rfind(' ') + 1);
    }
    return text.substr(0, text.find(" - "));
}

const std::optional<Meaning>& ValueColumn::unit_in(std::string_view after) {
    if (const std::string_view text = unit_text_in(after); text != last_unit_text_) {
        last_unit_text_ = text;
        last_unit_ = meaning_of_unit(text);
        if (!last_unit_ && meaning_ && meaning_->quantity == Quantity::duration) {
            if (const auto ms = unit_of_time(text)) last_unit_ = {Quantity::duration, ms};
        }
    }
    return last_unit_;
}

bool ValueColumn::add(std::size_t row, std::string_view number, std::string_view after, double more_ms) {
    const Numeral numeral = read_numeral(number);
    if (!numeral.is_number()) return false;
    vote_.hear(numeral);
    if (!ambiguous_ && numeral.is_ambiguous()) ambiguous_ = number;

    const double multiplier = take_multiplier(after);
    std::optional<Meaning> unit = unit_in(after);
    if (contains(number, ":")) unit = {Quantity::duration, 1000, Cumulative::likely};
    if (values_[0].empty() && unit) {
        const Cumulative by_name = meaning_ ? meaning_->cumulative : Cumulative::maybe;
        // A name such as "speed" or "time" gives way to the unit, which is the surer.
        if (!meaning_ || !meaning_->unit) meaning_ = unit;
        const bool goes_by_unit = by_name == Cumulative::maybe || unit->cumulative == Cumulative::never;
        meaning_->cumulative = goes_by_unit ? unit->cumulative : by_name;
    }
    if (!meaning_) meaning_ = Meaning{};
    const Meaning& own = unit && unit->unit ? *unit : *meaning_;
    const bool is_rate = own.quantity == Quantity::rate;
    // Rates are kept for a millisecond, so that a line which flips from it/s to s/it is just the inverse.
    const double factor = multiplier * (is_rate ? 1 / own.unit.value_or(1) : own.unit.value_or(1));
    const bool is_flipped = is_rate != (meaning_->quantity == Quantity::rate);

    const std::array figures{numeral.with_point, numeral.with_comma};
    for (std::size_t mark = 0; mark < 2; ++mark) {
        const Figure& figure = figures.at(std::isnan(figures.at(mark).value) ? 1 - mark : mark);
        const double value = figure.value * factor + more_ms;
        values_.at(mark).resize(row, missing);
        values_.at(mark).push_back(is_flipped ? 1 / value : value);
        if (!is_flipped) keep_largest(largest_.at(mark), {value, figure.resolution * factor});
    }
    return true;
}

DraftColumn ValueColumn::resolve(std::optional<DecimalMark> mark) && {
    const auto chosen = static_cast<std::size_t>(mark.value_or(own_mark().value_or(DecimalMark::point)));
    std::vector<Figure>& largest = largest_.at(chosen);
    std::ranges::sort(largest, {}, &Figure::resolution);
    return {std::move(name_), meaning_.value_or(Meaning{}), std::move(values_.at(chosen)),
            largest.empty() ? 0 : largest.front().resolution, largest};
}

}  // namespace backlash::readers
