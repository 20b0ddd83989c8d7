#pragma once

#include <string_view>

namespace backlash::reports {

/// Whether a file is a report of ours, of any release and in any format, with nothing before or after it.
bool is_report(std::string_view content);

/// The same for a file of `render_charts`.
bool is_chart(std::string_view content);

}  // namespace backlash::reports
