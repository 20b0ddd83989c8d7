#include "reports/formats/text_layout.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace backlash::reports {
namespace {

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

std::string padded(const std::string& text, std::size_t width, bool to_the_right) {
    const std::string blanks(width - std::min(width, width_of(text)), ' ');
    return to_the_right ? blanks + text : text + blanks;
}

std::vector<std::string> wrapped(const std::string& text, std::size_t width) {
    if (width_of(text) <= width) return {text};
    std::vector<std::string> pieces;
    for (const std::string& word : words(text, " ")) {
        for (std::string_view rest = word; !rest.empty(); rest.remove_prefix(pieces.back().size())) {
            pieces.emplace_back(fitted(rest, width));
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
