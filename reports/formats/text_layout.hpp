#pragma once

// Fitting text, which must be `printable`, into columns.

#include <string>
#include <vector>

namespace backlash::reports {

std::string padded(const std::string& text, std::size_t width, bool to_the_right = false);

/// One line at least. A word that is too long for one is broken.
std::vector<std::string> wrapped(const std::string& text, std::size_t width);

/// With backslashes, so that a shell takes the lines as one. A word that is too long stays whole.
std::vector<std::string> wrapped_command(const std::string& command, std::size_t width);

}  // namespace backlash::reports
