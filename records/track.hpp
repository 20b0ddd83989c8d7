#pragma once

#include <string>
#include <vector>

namespace backlash {

/// Values along an axis. A report carries them for its charts, and leaves them out of its JSON.
struct Track {
    std::vector<double> x;  // rising
    std::vector<double> y;
};

}  // namespace backlash
