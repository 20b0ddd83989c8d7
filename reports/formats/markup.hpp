#pragma once

#include <string>
#include <string_view>

namespace backlash::reports {

/// Safe as the text of an element or in a quoted attribute, in XML, SVG and HTML.
std::string markup_text(std::string_view text);

}  // namespace backlash::reports
