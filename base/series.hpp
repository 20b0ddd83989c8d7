#pragma once

#include <vector>

namespace backlash::inline base {

using Series = std::vector<double>;

/// Values along an axis. A report carries them for its charts, and leaves them out of its JSON.
struct Track {
    Series x;  // rising
    Series y;
};

}  // namespace backlash::inline base
