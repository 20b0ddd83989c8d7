#pragma once

#include <string_view>

#include "base/fields.hpp"

namespace backlash {

/// One for each parser. Each takes any bytes, and throws if the parser breaks a promise, or throws anything
/// but its own kind of error. Their seeds are in seeds/NAME.
const Named<void (*)(std::string_view)>& fuzz_targets();

}  // namespace backlash
