#include <fmt/core.h>

#include <algorithm>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "reports/formats/formats.hpp"

namespace backlash::reports {

std::string render_folded(const Document& document, const RenderOptions& /*options*/) {
    const auto* result = document.report.as<ProfileResult>();
    if (result == nullptr) throw InputError("only a profile has stacks to fold; use another --format");
    std::string text;
    for (FoldedStack stack : result->profile.stacks) {
        for (std::string& frame : stack.frames) std::ranges::replace(frame = printable(frame), ';', ',');
        text += fmt::format("{} {:.0f}\n", join(stack.frames, ";"), 1000 * stack.ms);
    }
    return text.append(end_of_folded);
}

}  // namespace backlash::reports
