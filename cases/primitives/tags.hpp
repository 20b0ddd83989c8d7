#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace backlash::inline cases {

/// Spells any of benchdnn's tags, such as nhwc, axb or OIhw8i8o, in the letters of that many axes. `any`
/// stays as it is. Nothing if it is no tag for them.
std::optional<std::string> tag_for_rank(std::string_view tag, std::size_t rank);

/// Of such a tag, outermost first. Nothing where it has blocks, or is `any`.
std::optional<std::vector<std::size_t>> plain_order(std::string_view tag);

}  // namespace backlash::inline cases
