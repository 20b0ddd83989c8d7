#pragma once

// How quantities are written for people: three significant figures and a unit.

#include <cstdint>
#include <string>
#include <string_view>

namespace backlash::inline base {

std::string figure(double value);
/// To four significant figures, which keeps a long record short.
double rounded(double value);
/// "1.60 ms", "2.50 s"
std::string duration(double ms);
/// "45 s", "3 min 20 s", "2 h 05 min"
std::string clock_time(double seconds);
std::string byte_size(double bytes);
/// "1.5%", "63%"
std::string percent(double fraction);
/// A ratio as a change: "+3.1%", "-45%", and from twice on "2.5x".
std::string change_text(double ratio);
/// "3.3x", "50x"
std::string times(double ratio);
/// "[3.2, 3.4]"
std::string bounds(double low, double high);
/// "1 case", "3 cases"
std::string counted(std::int64_t count, std::string_view noun);

}  // namespace backlash::inline base
