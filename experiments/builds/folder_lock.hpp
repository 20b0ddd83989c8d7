#pragma once

#include <filesystem>

#include "base/files.hpp"

namespace backlash::experiments {

/// Makes a folder of the cache, and waits until no other backlash works in it. The lock lasts as long as the
/// handle.
FileHandle lock_folder(const std::filesystem::path& folder);

}  // namespace backlash::experiments
