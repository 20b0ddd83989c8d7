#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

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

/// By their names alone. A folder is within itself.
bool is_within(const std::filesystem::path& path, const std::filesystem::path& folder);

/// Without links to folders.
std::vector<std::filesystem::path> folders_in(const std::filesystem::path& folder);

/// Also folders that are read-only, as builds and overlays leave them.
void remove_tree(const std::filesystem::path& folder);

/// Where records go, in the current folder.
inline constexpr const char* own_folder = ".backlash";

/// Makes it and those above it. If `own_folder` is among them, git is told to ignore that.
void make_folder(const std::filesystem::path& folder, std::error_code& error);

/// A device, a pipe, a descriptor such as /dev/stdout, or GitHub's step summary: it is added to, and never
/// replaced.
bool is_stream(const std::filesystem::path& path);

FileHandle open_stream(const std::filesystem::path& path);

/// A new file, which no more users can read than could the model, and has its mode and owner where possible.
FileHandle create_like(const std::filesystem::path& path, const std::filesystem::path& model);

/// Throws InputError unless `replace_file` could write there; for finding out before hours of work.
void check_writable(const std::filesystem::path& path);

/// The rule for a file that the user names with this flag: it is absent, empty, a stream, or holds what
/// `is_ours` knows as an earlier output of the same kind. Throws InputError otherwise, or if it is not
/// writable.
void check_replaceable(const std::string& flag, const std::filesystem::path& path,
                       const std::function<bool(std::string_view)>& is_ours);

enum class Readers { as_before, owner };

/// Replaces the file in one step, so that a failure leaves the earlier content whole.
void replace_file(const std::filesystem::path& path, std::string_view content,
                  Readers readers = Readers::as_before);

}  // namespace backlash::inline base
