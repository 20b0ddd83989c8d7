#pragma once

#include <string_view>

/// The files of reports/assets/, which the build puts into the program.
namespace backlash::reports::assets {

extern const std::string_view chart_css;
extern const std::string_view page_css;
extern const std::string_view tables_js;
extern const std::string_view charts_js;
extern const std::string_view flames_js;

}  // namespace backlash::reports::assets
