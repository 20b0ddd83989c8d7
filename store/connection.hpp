#pragma once

#include <filesystem>
#include <memory>

namespace SQLite {
class Database;
class Exception;
}  // namespace SQLite

namespace backlash::store {

enum class Opening { existing, or_new };

/// A history with today's schema. Throws InputError, and leaves the file as it is, if it is no history or
/// that of a later version.
std::unique_ptr<SQLite::Database> open_history(const std::filesystem::path& file, Opening opening);

/// As InputError or MeasurementError, with the fix.
[[noreturn]] void explain_and_throw(const SQLite::Exception& error, const std::filesystem::path& file);

}  // namespace backlash::store
