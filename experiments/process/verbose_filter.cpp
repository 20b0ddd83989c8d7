#include "experiments/process/verbose_filter.hpp"

#include <utility>

#include "readers/onednn/verbose_line.hpp"

namespace backlash::experiments {
namespace {

std::size_t partial_marker_length(std::string_view text) {
    std::size_t longest = 0;
    for (const std::string_view marker : {"onednn_verbose,", "dnnl_verbose,", "mkldnn_verbose,"}) {
        for (std::size_t length = longest + 1; length < marker.size(); ++length) {
            if (text.ends_with(marker.substr(0, length))) longest = length;
        }
    }
    return longest;
}

}  // namespace

std::string VerboseFilter::pass(std::string_view bytes) {
    const std::string joined = release().append(bytes);
    std::string shown;
    for (std::string_view rest = joined; !rest.empty();) {
        if (is_within_line_) {
            is_within_line_ = rest.find('\n') == std::string_view::npos;
            rest.remove_prefix(is_within_line_ ? rest.size() : rest.find('\n') + 1);
            continue;
        }
        const std::size_t marker = readers::find_verbose_marker(rest);
        is_within_line_ = marker != std::string_view::npos;
        const std::size_t end = is_within_line_ ? marker : rest.size() - partial_marker_length(rest);
        shown += rest.substr(0, end);
        rest.remove_prefix(end);
        if (!is_within_line_) held_ = std::exchange(rest, {});
    }
    return shown;
}

std::string VerboseFilter::release() {
    return std::exchange(held_, {});
}

}  // namespace backlash::experiments
