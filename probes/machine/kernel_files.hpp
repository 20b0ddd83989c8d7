#pragma once

// Reading /proc and /sys. A file or a value that is not there gives nothing.

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace backlash::probes {

/// The word at that position.
std::optional<double> number_in(const std::filesystem::path& file, std::size_t position = 0);

/// For files of `key value`, `key: value` or `key=value` pairs. The first with that key counts.
std::optional<double> number_after(const std::filesystem::path& file, std::string_view key);

/// A process's cgroup and all above it, for cgroups of both versions. 0 is this process.
std::vector<std::filesystem::path> cgroup_folders(const std::filesystem::path& root,
                                                  const std::string& controller, int process = 0);

}  // namespace backlash::probes
