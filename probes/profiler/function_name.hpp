#pragma once

#include <string>
#include <string_view>

namespace backlash::probes {

/// Of a symbol: demangled, and without its parameters.
std::string function_name(std::string_view symbol);

}  // namespace backlash::probes
