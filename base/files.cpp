#include "base/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "base/errors.hpp"
#include "base/text.hpp"

namespace backlash::inline base {
namespace {

namespace fs = std::filesystem;

/// Stops /dev/zero, or a data set given by mistake, from filling the memory.
constexpr std::size_t largest_file = std::size_t{1} << 30;

/// Also to a file that is not there yet.
fs::path last_link_of(fs::path path, const fs::path& folder_to_stop_in = {}) {
    constexpr int most_links = 40;  // as in the kernel
    std::error_code error;
    for (int links = 0; links < most_links && fs::is_symlink(path, error); ++links) {
        if (fs::equivalent(path.parent_path(), folder_to_stop_in, error)) break;
        path = path.parent_path() / fs::read_symlink(path, error);
    }
    return path;
}

/// 1 for /dev/stdout, whatever that was redirected to.
std::optional<int> descriptor_named(const fs::path& path) {
    const fs::path descriptors = "/proc/self/fd";
    const fs::path link = last_link_of(path, descriptors);
    std::error_code error;
    const auto number = to_integer(link.filename().string());
    if (!number || !fs::equivalent(link.parent_path(), descriptors, error)) return std::nullopt;
    return static_cast<int>(*number);
}

}  // namespace

FileHandle::~FileHandle() {
    if (number_ >= 0) close(number_);
}

FileHandle memory_file(const char* name) {
    FileHandle file(memfd_create(name, MFD_CLOEXEC));
    if (!file) throw MeasurementError("cannot make a file in memory: " + system_error_text());
    return file;
}

std::string path_of(const FileHandle& file) {
    return fmt::format("/proc/{}/fd/{}", getpid(), file.number());
}

std::vector<std::filesystem::path> folders_in(const std::filesystem::path& folder) {
    std::vector<std::filesystem::path> folders;
    std::error_code error;
    for (std::filesystem::directory_iterator entry(folder, error); entry != std::filesystem::end(entry);
         entry.increment(error)) {
        if (std::filesystem::is_directory(entry->symlink_status(error))) folders.push_back(*entry);
    }
    return folders;
}

void remove_tree(const std::filesystem::path& folder) {
    std::error_code error;
    std::filesystem::remove_all(folder, error);
    if (!error) return;
    std::filesystem::permissions(folder, std::filesystem::perms::owner_all, error);
    for (const std::filesystem::path& inner : folders_in(folder)) remove_tree(inner);
    std::filesystem::remove_all(folder, error);
}

bool is_within(const std::filesystem::path& path, const std::filesystem::path& folder) {
    return std::mismatch(folder.begin(), folder.end(), path.begin(), path.end()).first == folder.end();
}

std::string system_error_text() {
    return std::generic_category().message(errno);
}

bool write_all(int descriptor, std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t written = write(descriptor, bytes.data(), bytes.size());
        if (written < 0 && errno != EINTR) return false;
        if (written > 0) bytes.remove_prefix(static_cast<std::size_t>(written));
    }
    return true;
}

std::optional<std::string> try_read(const fs::path& path) {
    const FileHandle file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    if (!file) return std::nullopt;
    std::string bytes;
    std::array<char, 1 << 14> chunk;
    while (bytes.size() <= largest_file) {
        const ssize_t count = read(file.number(), chunk.data(), chunk.size());
        if (count == 0) return bytes;
        if (count < 0) return std::nullopt;
        bytes.append(chunk.data(), static_cast<std::size_t>(count));
    }
    errno = EFBIG;
    return std::nullopt;
}

fs::path through_links(const fs::path& path) {
    std::error_code error;
    const fs::path target = fs::weakly_canonical(fs::absolute(last_link_of(path)), error);
    return error ? fs::absolute(path) : target;
}

void make_folder(const fs::path& folder, std::error_code& error) {
    fs::create_directories(folder, error);
    fs::path above;
    for (const fs::path& name : folder) {
        above /= name;
        if (name != own_folder) continue;
        const FileHandle rules(
            open((above / ".gitignore").c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
        if (rules) write_all(rules.number(), "*\n");
    }
}

bool is_stream(const fs::path& path) {
    std::error_code ignored;
    const char* summary = std::getenv("GITHUB_STEP_SUMMARY");
    return fs::is_other(path, ignored) || descriptor_named(path) ||
           (summary != nullptr && fs::equivalent(path, summary, ignored));
}

FileHandle open_stream(const fs::path& path) {
    // Opened again, it would have a position of its own, and others would write over ours.
    if (const auto descriptor = descriptor_named(path)) {
        return FileHandle(fcntl(*descriptor, F_DUPFD_CLOEXEC, 0));
    }
    return FileHandle(open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
}

FileHandle create_like(const fs::path& path, const fs::path& model) {
    struct stat earlier {};
    const bool has_model = stat(model.c_str(), &earlier) == 0;
    FileHandle file(open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_EXCL | O_CLOEXEC,
                         has_model ? earlier.st_mode & S_IRWXU : 0666));
    if (!file || !has_model) return file;
    const bool has_group = fchown(file.number(), earlier.st_uid, earlier.st_gid) == 0 ||
                           fchown(file.number(), static_cast<uid_t>(-1), earlier.st_gid) == 0;
    // Another group gets what everyone had.
    const mode_t group = (has_group ? earlier.st_mode : earlier.st_mode << 3) & S_IRWXG;
    fchmod(file.number(), (earlier.st_mode & (S_IRWXU | S_IRWXO)) | group);
    return file;
}

void check_writable(const fs::path& path) {
    const auto refuse = [&](const std::string& reason) {
        throw InputError("cannot write {}: {}", path.string(), reason);
    };
    std::error_code ignored;
    if (fs::is_directory(path, ignored)) refuse("it is a folder; name a file in it");
    if (const auto descriptor = descriptor_named(path)) {
        const int flags = fcntl(*descriptor, F_GETFL);
        if (flags < 0 || (flags & O_ACCMODE) == O_RDONLY) refuse("it is not open for writing");
        return;
    }
    if (fs::exists(path, ignored) && access(path.c_str(), W_OK) != 0) refuse(system_error_text());
    if (!is_stream(path) && access(through_links(path).parent_path().c_str(), W_OK) != 0) {
        refuse(system_error_text());
    }
}

void check_replaceable(const std::string& flag, const fs::path& path,
                       const std::function<bool(std::string_view)>& is_ours) {
    check_writable(path);
    std::error_code absent;
    const std::uintmax_t size = fs::file_size(path, absent);
    if (absent || size == 0 || is_stream(path)) return;
    if (size <= largest_file && is_ours(try_read(path).value_or(""))) return;
    throw InputError("{} would replace {}, which it did not write; give another name, or remove the file",
                     flag, path.string());
}

void replace_file(const fs::path& path, std::string_view content, Readers readers) {
    const bool in_place = is_stream(path);
    const fs::path target = through_links(path);
    const fs::path draft = fmt::format("{}.{}.part", target.string(), getpid());
    const FileHandle file =
        in_place ? open_stream(path)
        : readers == Readers::owner
            ? FileHandle(open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600))
            : create_like(draft, target);
    if (file && write_all(file.number(), content) &&
        (in_place || (fsync(file.number()) == 0 && rename(draft.c_str(), target.c_str()) == 0))) {
        return;
    }
    const std::string reason = system_error_text();
    if (file && !in_place) unlink(draft.c_str());
    throw MeasurementError("cannot write {}: {}", path.string(), reason);
}

}  // namespace backlash::inline base
