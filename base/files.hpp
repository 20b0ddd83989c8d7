#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace backlash::inline base {

/// Owns a file descriptor.
class FileHandle {
public:
    explicit FileHandle(int number = -1) : number_(number) {}
    FileHandle(FileHandle&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
    FileHandle& operator=(FileHandle&& other) noexcept {
        std::swap(number_, other.number_);
        return *this;
    }
    ~FileHandle();

    int number() const { return number_; }
    explicit operator bool() const { return number_ >= 0; }

private:
    int number_;
};

/// A file in this process's memory, which needs no disk and cannot be left behind. Throws MeasurementError.
FileHandle memory_file(const char* name);

/// Leads to the file even after that was moved or deleted, and also from other processes.
std::string path_of(const FileHandle& file);

/// What errno means.
std::string system_error_text();

/// False, with errno set, if not all of the bytes could be written.
bool write_all(int descriptor, std::string_view bytes);

/// The bytes of a file, or nothing, with errno set.
std::optional<std::string> try_read(const std::filesystem::path& path);

/// The absolute path, with links resolved where they can be. That of a pipe leads nowhere.
std::filesystem::path through_links(const std::filesystem::path& path);

/// Throws InputError unless `replace_file` could write there; for finding out before hours of work.
void check_writable(const std::filesystem::path& path);

/// Replaces the file in one step, so that a failure leaves the earlier content whole.
void replace_file(const std::filesystem::path& path, std::string_view content);

}  // namespace backlash::inline base
