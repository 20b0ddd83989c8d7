#pragma once

#include <filesystem>

#include "readers/reading.hpp"

namespace backlash::readers {

/// The file itself if it begins with a TensorBoard record, or the event files in and below a folder.
std::vector<std::filesystem::path> event_files_at(const std::filesystem::path& path);

/// Each file is a run. Throws InputError for one that is unreadable.
Reading read_event_files(const std::filesystem::path& given, const std::vector<std::filesystem::path>& files,
                         const ReadOptions& options);

}  // namespace backlash::readers
