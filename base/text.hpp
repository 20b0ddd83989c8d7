#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace backlash::inline base {

/// Keeps empty pieces.
std::vector<std::string> split(std::string_view text, char separator);
/// The non-empty runs between any of the separators.
std::vector<std::string> words(std::string_view text, std::string_view separators = " \t\r\n");
std::string join(const std::vector<std::string>& pieces, std::string_view separator);
/// "a, b or c"
std::string either(const std::vector<std::string>& choices);
/// "a, b and c"
std::string listed(const std::vector<std::string>& items);
std::string trimmed(std::string_view text);
std::string lowered(std::string_view text);
/// "primitive creation" for primitive_creation.
std::string spaced(std::string_view name);
/// At most that many bytes of it, and then "...".
std::string shortened(std::string_view text, std::size_t longest);

/// The end of a log, each line indented after a newline; empty if it has none.
std::string last_lines(std::string_view log, std::size_t count);

bool contains(std::string_view text, std::string_view part);
bool is_one_of(std::string_view text, const std::vector<std::string>& choices);

/// The whole text as a number, whatever the locale.
std::optional<std::int64_t> to_integer(std::string_view text);
std::optional<double> to_number(std::string_view text);

/// One word of a POSIX shell command, quoted only where it must be.
std::string shell_word(std::string_view text);
std::string shell_line(std::vector<std::string> arguments);
/// The text with control characters and invalid UTF-8 spelled out, so that it cannot steer a terminal.
std::string printable(std::string_view text);
/// The same for each line, each of which then ends in a newline.
std::string printable_lines(std::string_view text);
/// For a line of `shell_word`s. It still runs in bash.
std::string printable_command(std::string_view line);
/// The columns that `printable` text takes in a terminal.
std::size_t width_of(std::string_view text);
/// As much of its start as fits into that many columns, and one character at least.
std::string_view fitted(std::string_view text, std::size_t width);

}  // namespace backlash::inline base
