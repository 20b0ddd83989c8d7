#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace backlash::readers {

using Cells = std::vector<std::string_view>;

/// The cells of a row, without the blanks and quotes around them. False if a quote is left open.
bool split_row(std::string_view row, char separator, Cells& cells);

/// A cell as text, with doubled quotes made single and runs of blanks made one.
std::string cell_text(std::string_view cell);

struct Amount {
    std::string_view number;  // empty if the cell starts with none
    std::string_view after;   // a unit, say
};

Amount amount_in(std::string_view cell);

}  // namespace backlash::readers
