#pragma once

// Which folders a job gets a private view of. All others are read-only to it, so one that is missed is safe.

#include <filesystem>
#include <vector>

namespace backlash::experiments {

struct Cover {
    enum class Way {
        overlay,
        /// The kernel overlays no folder for a user if something is mounted below it. Such a one is made
        /// anew, from copies of its files and mounts of its folders.
        rebuild
    };

    std::filesystem::path folder;
    Way way = Way::overlay;
};

/// The folders in which this user can write, each before those within it. Beyond the first few levels it
/// looks only along `likely`, the paths that a job is known to use.
std::vector<Cover> covers_for(const std::vector<std::filesystem::path>& likely);

}  // namespace backlash::experiments
