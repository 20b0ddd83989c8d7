#include <algorithm>

#include "reports/sections/sections.hpp"

namespace backlash::reports {

Flames flames_of(const std::vector<FoldedStack>& stacks) {
    // Enough to zoom in fifty times, and few enough for a page.
    constexpr double narrowest = 0.0005;
    double total_ms = 0;
    for (const FoldedStack& stack : stacks) total_ms += stack.ms;
    Flames flames{{{"all", 0, 0, 1}}};
    std::vector<std::size_t> open;
    double start = 0;
    for (const FoldedStack& stack : stacks) {
        std::size_t shared = 0;
        while (shared < std::min(open.size(), stack.frames.size()) &&
               flames.frames[open[shared]].label == stack.frames[shared]) {
            ++shared;
        }
        open.resize(shared);
        while (open.size() < stack.frames.size()) {
            flames.frames.push_back({stack.frames[open.size()], static_cast<int>(open.size()) + 1, start});
            open.push_back(flames.frames.size() - 1);
        }
        for (const std::size_t place : open) {
            flames.frames[place].width += stack.ms / total_ms;
            flames.frames[place].gain += stack.gained_ms / total_ms;
        }
        flames.frames.front().gain += stack.gained_ms / total_ms;
        flames.is_differential = flames.is_differential || stack.gained_ms != 0;
        start += stack.ms / total_ms;
    }
    std::erase_if(flames.frames, [](const Flame& flame) { return !(flame.width >= narrowest); });
    return flames;
}

}  // namespace backlash::reports
