#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "cases/layer_kind.hpp"

namespace backlash::analyzers {

/// Kinds of oneDNN implementation, from the one that is usually fastest. A renamed implementation keeps its
/// class.
enum class ImplClass { unknown, generated, gemm, plain_loops, reference };

/// For a pass made of several primitives, whose names are separated by spaces, the slowest class among them.
ImplClass classify(std::string_view impl, std::optional<LayerKind> kind);

std::string in_words(ImplClass kind);

}  // namespace backlash::analyzers
