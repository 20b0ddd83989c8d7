#include "base/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>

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

/// The length of the printable character that starts the text, or 0.
std::size_t printable_length(std::string_view text) {
    const auto byte = [&](std::size_t i) { return static_cast<unsigned char>(text[i]); };
    if (byte(0) < 0x80) return byte(0) >= 0x20 && byte(0) != 0x7f ? 1 : 0;
    if (byte(0) < 0xc2 || byte(0) > 0xf4) return 0;
    const std::size_t length = 2 + (byte(0) >= 0xe0 ? 1 : 0) + (byte(0) >= 0xf0 ? 1 : 0);
    if (text.size() < length) return 0;
    for (std::size_t i = 1; i < length; ++i) {
        if ((byte(i) & 0xc0) != 0x80) return 0;
    }
    const bool is_c1_control = byte(0) == 0xc2 && byte(1) < 0xa0;
    return is_c1_control ? 0 : length;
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
    while (longest > 0 && (text[longest] & 0xc0) == 0x80) --longest;  // not within a character
    return std::string(text.substr(0, longest)) + "...";
}

std::string last_lines(std::string_view log, std::size_t count) {
    constexpr std::size_t widest = 300;
    const std::vector<std::string> all = words(log, "\r\n");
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

std::string as_typed(std::string_view text) {
    std::string plain;
    while (!text.empty()) {
        std::size_t length = 1;
        if (text.starts_with("\x1b[")) {
            // Its parameters are all below '@', and a letter ends it.
            for (length = 2; length < text.size() && text[length] >= ' ' && text[length] < '@';) ++length;
            if (length < text.size() && text[length] >= '@') ++length;
        } else if (text.starts_with("\u00a0") || text.starts_with("\u202f")) {
            length = text.starts_with("\u00a0") ? 2 : 3;
            plain += ' ';
        } else if (const std::string_view wide = text.substr(0, 3); wide >= "\uff0c" && wide <= "\uff19") {
            length = wide.size();
            plain += static_cast<char>(',' + (wide.back() - "\uff0c"[2]));
        } else {
            plain += text.front();
        }
        text.remove_prefix(length);
    }
    return plain;
}

bool is_plain_ascii(std::string_view text) {
    // Eight bytes at a time, since every line of a log comes through here.
    std::uint64_t bits = 0;
    std::size_t at = 0;
    for (std::uint64_t word = 0; at + sizeof word <= text.size(); at += sizeof word) {
        std::memcpy(&word, &text[at], sizeof word);
        bits |= word;
    }
    for (; at < text.size(); ++at) bits |= static_cast<unsigned char>(text[at]);
    return (bits & 0x8080808080808080) == 0 && text.find('\x1b') == std::string_view::npos;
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
        const std::size_t length = printable_length(text);
        if (length == 0) shown += fmt::format("\\x{:02x}", static_cast<unsigned char>(text.front()));
        shown += text.substr(0, length);
        text.remove_prefix(std::max<std::size_t>(length, 1));
    }
    return shown;
}

}  // namespace backlash::inline base
