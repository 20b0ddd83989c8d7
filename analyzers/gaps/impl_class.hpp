#pragma once

#include <optional>
#include <string_view>

#include "cases/layer_kind.hpp"
#include "records/results/seen/gaps.hpp"

namespace backlash::analyzers {

/// For a pass made of several primitives, whose names are separated by spaces, the slowest class among them.
ImplClass classify(std::string_view impl, std::optional<LayerKind> kind);

/// Whether it is of a class that is known to be slow, and slower than its baseline's.
bool is_of_slower_class(const seen::Implementation& own, std::optional<LayerKind> kind);

}  // namespace backlash::analyzers
