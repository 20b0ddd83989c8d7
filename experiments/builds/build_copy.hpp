#pragma once

#include <filesystem>
#include <optional>
#include <vector>

namespace backlash::experiments {

/// What a copy of a built checkout needs for its artifact to work, as paths from its top. Nothing if that is
/// too much, or if something in it leads back to the checkout: the copy would then run another commit's code.
std::optional<std::vector<std::filesystem::path>> files_to_copy(const std::filesystem::path& checkout,
                                                                const std::filesystem::path& artifact);

void copy_files(const std::vector<std::filesystem::path>& files, const std::filesystem::path& from,
                const std::filesystem::path& to);

}  // namespace backlash::experiments
