#include "reports/formats/markup.hpp"

#include "base/text.hpp"

namespace backlash::reports {

std::string markup_text(std::string_view text) {
    std::string safe;
    for (const char character : printable(text)) {
        switch (character) {
            case '&': safe += "&amp;"; break;
            case '<': safe += "&lt;"; break;
            case '>': safe += "&gt;"; break;
            case '"': safe += "&quot;"; break;
            default: safe += character;
        }
    }
    return safe;
}

}  // namespace backlash::reports
