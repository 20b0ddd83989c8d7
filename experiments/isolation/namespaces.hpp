#pragma once

#include <filesystem>
#include <string>

namespace backlash::experiments {

/// Throws Unsupported if a system call has not given 0.
void check_call(long status, const std::string& what);

/// With what is mounted below the source.
void mount_at(const std::filesystem::path& source, const std::filesystem::path& place);

/// Moves this process into a mount namespace of its own, in which it keeps its user and can mount.
void enter_own_mounts();

/// Leaves it no network but loopback, to which this machine's name then leads too, as torchrun needs.
/// `hosts` is a file to write for that.
void enter_own_network(const std::filesystem::path& hosts);

}  // namespace backlash::experiments
