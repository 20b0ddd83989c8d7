#include "reports/formats/text_layout.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace backlash::reports {
namespace {

bool starts_character(char byte) {
    return (static_cast<unsigned char>(byte) & 0xc0) != 0x80;
}

std::vector<std::string> filled(const std::vector<std::string>& words, std::size_t width) {
    std::vector<std::string> lines(1);
    for (const std::string& word : words) {
        if (!lines.back().empty() && width_of(lines.back()) + 1 + width_of(word) > width) {
            lines.emplace_back();
        }
        lines.back() += (lines.back().empty() ? "" : " ") + word;
    }
    return lines;
}

}  // namespace

std::size_t width_of(std::string_view text) {
    return static_cast<std::size_t>(std::ranges::count_if(text, starts_character));
}

std::string padded(const std::string& text, std::size_t width, bool to_the_right) {
    const std::string blanks(width - std::min(width, width_of(text)), ' ');
    return to_the_right ? blanks + text : text + blanks;
}

std::vector<std::string> wrapped(const std::string& text, std::size_t width) {
    if (width_of(text) <= width) return {text};
    std::vector<std::string> pieces;
    for (const std::string& word : words(text, " ")) {
        std::size_t characters = 0;
        for (const char byte : word) {
            if (starts_character(byte) && characters++ % std::max<std::size_t>(width, 1) == 0) {
                pieces.emplace_back();
            }
            pieces.back() += byte;
        }
    }
    return filled(pieces, width);
}

std::vector<std::string> wrapped_command(const std::string& command, std::size_t width) {
    if (width_of(command) <= width) return {command};
    std::vector<std::string> arguments(1);
    bool is_quoted = false;
    for (std::size_t i = 0; i < command.size(); ++i) {
        if (command[i] == '\'' && (is_quoted || i == 0 || command[i - 1] != '\\')) is_quoted = !is_quoted;
        if (command[i] == ' ' && !is_quoted) {
            arguments.emplace_back();
        } else {
            arguments.back() += command[i];
        }
    }
    std::vector<std::string> lines = filled(arguments, width - 2);
    for (std::size_t i = 0; i + 1 < lines.size(); ++i) lines[i] += " \\";
    return lines;
}

}  // namespace backlash::reports
