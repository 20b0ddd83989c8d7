#pragma once

#include <filesystem>

#include "readers/reading.hpp"

namespace backlash::readers {

/// Recognises a log, a table, a profile, another tool's results, a folder of event files or a record, by what
/// it holds; `-` is standard input. Throws InputError
/// for a file that is unreadable, ambiguous or beyond a limit. One that merely has no timing says so in its
/// `lack`.
Reading read_input(const std::filesystem::path& file, const ReadOptions& options = {});

/// Throws InputError for a file that is no record, is damaged, or is of a newer format.
Record read_record(const std::filesystem::path& file);

}  // namespace backlash::readers
