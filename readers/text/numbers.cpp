#include "readers/text/numbers.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace backlash::readers {
namespace {

/// The digits before the decimal mark, without their separators. Nothing if the groups are not thousands.
std::optional<std::size_t> copy_whole_part(std::string_view whole, char grouper, char* into) {
    std::size_t length = 0;
    std::size_t in_group = 0;
    bool is_grouped = false;
    for (const char character : whole) {
        if (is_digit(character)) {
            into[length++] = character;
            ++in_group;
            continue;
        }
        const bool ends_group = is_grouped ? in_group == 3 : in_group >= 1 && in_group <= 3 && *into != '0';
        if (!ends_group || (character != grouper && character != ' ' && character != '\'')) {
            return std::nullopt;
        }
        is_grouped = true;
        in_group = 0;
    }
    return is_grouped && in_group != 3 ? std::nullopt : std::optional(length);
}

Figure read_with(std::string_view text, char mark, char grouper) {
    std::array<char, 64> plain{};
    if (text.size() >= plain.size()) return {};
    const auto whole_length = static_cast<std::size_t>(
        std::ranges::find_if(text, [&](char one) { return one == mark || one == 'e' || one == 'E'; }) -
        text.begin());
    const auto copied = copy_whole_part(text.substr(0, whole_length), grouper, plain.data());
    if (!copied) return {};

    std::size_t length = *copied;
    std::string_view rest = text.substr(whole_length);
    double resolution = 1;
    if (rest.starts_with(mark)) {
        plain[length++] = '.';
        for (rest.remove_prefix(1); !rest.empty() && is_digit(rest.front()); rest.remove_prefix(1)) {
            plain[length++] = rest.front();
            resolution /= 10;
        }
    }
    if (!rest.empty()) {
        const auto power = to_number("1" + std::string(rest));
        if (!power || !is_letter(rest.front())) return {};
        resolution *= *power;
        length += rest.copy(&plain[length], rest.size());
    }
    return {to_number({plain.data(), length}).value_or(missing), resolution};
}

/// Nearly every number is such a one as 31 or 0.25, which a double holds exactly before it is divided.
std::optional<Numeral> read_plain(std::string_view text) {
    constexpr std::size_t most_digits = 15;
    if (text.empty() || text.size() > most_digits || !is_digit(text.front())) return std::nullopt;
    double digits = 0;
    double scale = 0;
    for (const char character : text) {
        if (is_digit(character)) {
            digits = 10 * digits + (character - '0');
            scale *= 10;
        } else if (character == '.' && scale == 0) {
            scale = 1;
        } else {
            return std::nullopt;
        }
    }
    if (scale == 0) return Numeral{{digits, 1}, {digits, 1}};
    const bool may_be_thousands = scale == 1000 && digits < 1e6 && text.front() != '0';
    return Numeral{{digits / scale, 1 / scale}, may_be_thousands ? Figure{digits, 1} : Figure{}};
}

Numeral read_sexagesimal(std::string_view text) {
    Figure seconds{0};
    for (std::string part : split(text, ':')) {
        std::ranges::replace(part, ',', '.');
        const Figure next = read_with(part, '.', ' ');
        seconds = {seconds.value * 60 + next.value, next.resolution};
    }
    return {seconds, seconds};
}

}  // namespace

Numeral read_numeral(std::string_view text) {
    if (const auto plain = read_plain(text)) return *plain;
    const double sign = text.starts_with('-') ? -1 : 1;
    if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
    Numeral numeral = contains(text, ":") ? read_sexagesimal(text)
                                          : Numeral{read_with(text, '.', ','), read_with(text, ',', '.')};
    numeral.with_point.value *= sign;
    numeral.with_comma.value *= sign;
    return numeral;
}

std::size_t numeral_length(std::string_view text) {
    const auto has_digit_at = [&](std::size_t i) { return i < text.size() && is_digit(text[i]); };
    std::size_t end = 0;
    for (; end < text.size(); ++end) {
        const char character = text[end];
        const bool is_mark = character == '.' || (end > 0 && (character == ',' || character == ':'));
        if (is_digit(character) || (is_mark && has_digit_at(end + 1))) continue;
        if (end == 0 || (character != 'e' && character != 'E')) break;
        const bool is_signed = end + 1 < text.size() && (text[end + 1] == '-' || text[end + 1] == '+');
        if (!has_digit_at(end + (is_signed ? 2 : 1))) break;
        ++end;
    }
    return end;
}

double take_multiplier(std::string_view& text) {
    const std::size_t at = text.starts_with(' ') ? 1 : 0;
    if (at >= text.size() || (at + 1 < text.size() && is_letter(text[at + 1]))) return 1;
    const std::size_t power = std::string_view("KMG").find(text[at] == 'k' ? 'K' : text[at]);
    if (power == std::string_view::npos) return 1;
    text.remove_prefix(at + 1);
    return std::array{1e3, 1e6, 1e9}.at(power);
}

void MarkVote::hear(const Numeral& numeral) {
    if (std::isnan(numeral.with_comma.value)) ++lead_of_point_;
    if (std::isnan(numeral.with_point.value)) --lead_of_point_;
}

std::optional<DecimalMark> MarkVote::winner() const {
    if (lead_of_point_ == 0) return std::nullopt;
    return lead_of_point_ > 0 ? DecimalMark::point : DecimalMark::comma;
}

}  // namespace backlash::readers
