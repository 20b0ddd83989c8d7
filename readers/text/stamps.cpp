#include "readers/text/stamps.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "readers/text/pattern.hpp"
#include "readers/text/vocabulary.hpp"

namespace backlash::readers {
namespace {

constexpr double seconds_in_an_hour = 3600;

/// The order of day and month need not be known, since the day is the number that changes alone.
double days_between(std::string_view earlier, std::string_view later) {
    static const Pattern no_digits(R"(\D+)");
    const std::vector<std::string> from = words(no_digits.replaced_in(earlier, " "));
    const std::vector<std::string> to = words(no_digits.replaced_in(later, " "));
    double days = 0;
    int changes = 0;
    for (std::size_t i = 0; i < std::min(from.size(), to.size()); ++i) {
        if (from[i] == to[i]) continue;
        days = to_number(to[i]).value_or(0) - to_number(from[i]).value_or(0);
        ++changes;
    }
    constexpr double within_a_month = 20;
    return changes == 1 && std::abs(days) < within_a_month ? days : 1;
}

double take_digits(std::string_view& text) {
    double value = 0;
    for (; !text.empty() && is_digit(text.front()); text.remove_prefix(1)) {
        value = 10 * value + (text.front() - '0');
    }
    return value;
}

bool take_mark(std::string_view& text, std::string_view marks) {
    if (text.size() < 2 || marks.find(text[0]) == std::string_view::npos || !is_digit(text[1])) return false;
    text.remove_prefix(1);
    return true;
}

}  // namespace

std::optional<Stamp> find_stamp(std::string_view line) {
    // Further into a line, 10/20 is a count and 0:01:02 a duration, so there a stamp needs its year or a
    // word.
    thread_local Pattern stamp(
        R"((?|(?<![\d.])(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d\d(?:\d\d)?)[T_ ,-]{1,3}+)"
        R"(|\b([IWEF]\d{4,8}|(?:\d\d[ -])?(?:Jan|Feb|Ma[ry]|Apr|Ju[nl]|Aug|Sep|Oct|Nov|Dec)[a-z]*+[ \d,-]{2,10}?) )"
        R"(|^(?:\W*+(?:[a-z]++\d++|[A-Z]{4,8}+|\d++: ))?\W*+(\d\d[-/]\d\d(?= )|) ?|\bat ()))"
        R"((?<![\d:])(\d\d?:\d\d:\d\d))");
    if (!contains(line, ":") || !stamp.find_in(line)) return std::nullopt;
    const std::string_view before =
        line.substr(0, static_cast<std::size_t>(stamp.group(0).data() - line.data()));
    if (is_never_timing(before.substr(before.find_last_of("0123456789") + 1))) return std::nullopt;
    return Stamp{stamp.group(1), line.substr(static_cast<std::size_t>(stamp.group(2).data() - line.data()))};
}

double StampClock::seconds_at(const Stamp& stamp) {
    std::string_view text = stamp.time;
    const double first = take_digits(text);
    double time = first;
    int sixties = 0;
    for (; sixties < 2 && take_mark(text, ":"); ++sixties) time = 60 * time + take_digits(text);
    double digit = 1;
    if (take_mark(text, ".,:")) {
        for (; !text.empty() && is_digit(text.front()); text.remove_prefix(1)) {
            time += (digit /= 10) * (text.front() - '0');
        }
    }
    const double unit = is_unix_time(time / 1000) ? 1e-3 : 1;
    resolution_ = std::min(resolution_, digit * unit);
    if (sixties == 0) return time * unit;

    if (text.starts_with(" PM") && first < 12) time += 12 * seconds_in_an_hour;
    if (text.starts_with(" AM") && first == 12) time -= 12 * seconds_in_an_hour;
    if (stamp.date != date_) {
        if (!date_.empty()) days_ += days_between(date_, stamp.date);
        date_ = stamp.date;
    } else if (date_.empty() && time < last_time_ - seconds_in_an_hour) {
        ++days_;  // the lines of ranks are out of order by far less
    }
    last_time_ = time;
    return days_ * 24 * seconds_in_an_hour + time;
}

}  // namespace backlash::readers
