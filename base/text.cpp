#include "base/text.hpp"

#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/masking.hpp"

namespace backlash::inline base {
namespace {

std::string enumerate(std::vector<std::string> items, std::string_view conjunction) {
    if (items.size() < 2) return join(items, "");
    const std::string last = items.back();
    items.pop_back();
    return fmt::format("{} {} {}", join(items, ", "), conjunction, last);
}

template <class Number>
std::optional<Number> parse_whole(std::string_view text) {
    Number value{};
    const char* end = text.data() + text.size();
    const auto [stop, error] = std::from_chars(text.data(), end, value);
    if (error != std::errc{} || stop != end) return std::nullopt;
    return value;
}

struct Character {
    std::string_view bytes;
    utf8proc_int32_t code = -1;  // negative for a byte that is not UTF-8
};

Character take_character(std::string_view& text) {
    Character first;
    const auto length = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                         std::ssize(text), &first.code);
    first.bytes = text.substr(0, length > 0 ? length : 1);
    text.remove_prefix(first.bytes.size());
    return first;
}

}  // namespace

std::vector<std::string> split(std::string_view text, char separator) {
    std::vector<std::string> pieces;
    for (std::size_t start = 0; start <= text.size();) {
        const std::size_t end = std::min(text.find(separator, start), text.size());
        pieces.emplace_back(text.substr(start, end - start));
        start = end + 1;
    }
    return pieces;
}

std::vector<std::string> words(std::string_view text, std::string_view separators) {
    std::vector<std::string> found;
    for (std::size_t start = text.find_first_not_of(separators); start < text.size();) {
        const std::size_t end = std::min(text.find_first_of(separators, start), text.size());
        found.emplace_back(text.substr(start, end - start));
        start = text.find_first_not_of(separators, end);
    }
    return found;
}

std::string join(const std::vector<std::string>& pieces, std::string_view separator) {
    return fmt::to_string(fmt::join(pieces, separator));
}

std::string either(const std::vector<std::string>& choices) {
    return enumerate(choices, "or");
}

std::string listed(const std::vector<std::string>& items) {
    return enumerate(items, "and");
}

std::string trimmed(std::string_view text) {
    constexpr std::string_view blanks = " \t\r\n";
    const std::size_t first = text.find_first_not_of(blanks);
    if (first == std::string_view::npos) return "";
    return std::string(text.substr(first, text.find_last_not_of(blanks) - first + 1));
}

std::string lowered(std::string_view text) {
    std::string lower(text);
    for (char& letter : lower) {
        if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
    }
    return lower;
}

std::string spaced(std::string_view name) {
    return join(split(name, '_'), " ");
}

std::string shortened(std::string_view text, std::size_t longest) {
    if (text.size() <= longest) return std::string(text);
    std::string start;
    while (start.size() < longest) {
        const std::string_view next = take_character(text).bytes;
        if (start.size() + next.size() > longest) break;
        start += next;
    }
    return start + "...";
}

std::string last_lines(std::string_view log, std::size_t count) {
    constexpr std::size_t widest = 300;
    // Masked before it is cut, since a part of a secret cannot be recognised.
    constexpr std::size_t longest_end = 1 << 16;
    const std::vector<std::string> all =
        words(masked(log.substr(log.size() - std::min(log.size(), longest_end)), TextKind::path), "\r\n");
    std::string text;
    for (std::size_t i = all.size() - std::min(count, all.size()); i < all.size(); ++i) {
        text += "\n    " + printable(all[i].substr(0, widest));
    }
    return text;
}

bool contains(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

bool is_one_of(std::string_view text, const std::vector<std::string>& choices) {
    return std::find(choices.begin(), choices.end(), text) != choices.end();
}

std::optional<std::int64_t> to_integer(std::string_view text) {
    return parse_whole<std::int64_t>(text);
}

std::optional<double> to_number(std::string_view text) {
    const auto value = parse_whole<double>(text);
    return value && std::isfinite(*value) ? value : std::nullopt;
}

std::string shell_word(std::string_view text) {
    constexpr std::string_view harmless =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=:,./%@";
    if (!text.empty() && text.find_first_not_of(harmless) == std::string_view::npos) return std::string(text);
    return "'" + join(split(text, '\''), "'\\''") + "'";
}

std::string shell_line(std::vector<std::string> arguments) {
    for (std::string& argument : arguments) argument = shell_word(argument);
    return join(arguments, " ");
}

std::string printable(std::string_view text) {
    std::string shown;
    while (!text.empty()) {
        const auto [bytes, code] = take_character(text);
        if (code >= 0 && utf8proc_category(code) != UTF8PROC_CATEGORY_CC) {
            shown += bytes;
        } else {
            for (const char byte : bytes) shown += fmt::format("\\x{:02x}", static_cast<unsigned char>(byte));
        }
    }
    return shown;
}

std::string printable_command(std::string_view line) {
    std::string shown;
    while (!line.empty()) {
        const std::string_view bytes = take_character(line).bytes;
        const std::string escaped = printable(bytes);
        // Such a character is always within single quotes.
        shown += escaped == bytes ? escaped : "'$'" + escaped + "''";
    }
    return shown;
}

std::string printable_lines(std::string_view text) {
    std::string lines;
    for (const std::string& line : split(text, '\n')) lines += printable(line) + "\n";
    return lines;
}

std::size_t width_of(std::string_view text) {
    std::size_t width = 0;
    while (!text.empty()) width += utf8proc_charwidth(take_character(text).code);
    return width;
}

std::string_view fitted(std::string_view text, std::size_t width) {
    std::size_t length = 0;
    std::size_t used = 0;
    for (std::string_view rest = text; !rest.empty(); length = text.size() - rest.size()) {
        used += utf8proc_charwidth(take_character(rest).code);
        if (used > width && length > 0) break;
    }
    return text.substr(0, length);
}

}  // namespace backlash::inline base
