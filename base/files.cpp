#include "base/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>

#include "base/errors.hpp"

namespace backlash::inline base {
namespace {

namespace fs = std::filesystem;

/// Stops /dev/zero, or a data set given by mistake, from filling the memory.
constexpr std::size_t largest_file = std::size_t{1} << 30;

/// A device or pipe, such as /dev/stdout, is written to and never replaced.
bool is_stream(const fs::path& path) {
    std::error_code ignored;
    return fs::is_other(path, ignored);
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
    const fs::path target = fs::weakly_canonical(fs::absolute(path), error);
    return error ? fs::absolute(path) : target;
}

void check_writable(const fs::path& path) {
    const auto refuse = [&](const std::string& reason) {
        throw InputError("cannot write {}: {}", path.string(), reason);
    };
    std::error_code ignored;
    if (fs::is_directory(path, ignored)) refuse("it is a folder; name a file in it");
    if (fs::exists(path, ignored) && access(path.c_str(), W_OK) != 0) refuse(system_error_text());
    if (!is_stream(path) && access(through_links(path).parent_path().c_str(), W_OK) != 0) {
        refuse(system_error_text());
    }
}

void replace_file(const fs::path& path, std::string_view content) {
    const bool in_place = is_stream(path);
    const fs::path target = through_links(path);
    const fs::path draft = in_place ? path : fs::path(fmt::format("{}.{}.part", target.string(), getpid()));
    const FileHandle file(
        open(draft.c_str(), O_WRONLY | O_CLOEXEC | (in_place ? 0 : O_CREAT | O_EXCL), 0666));
    if (file && write_all(file.number(), content) &&
        (in_place || (fsync(file.number()) == 0 && rename(draft.c_str(), target.c_str()) == 0))) {
        return;
    }
    const std::string reason = system_error_text();
    if (file && !in_place) unlink(draft.c_str());
    throw MeasurementError("cannot write {}: {}", path.string(), reason);
}

}  // namespace backlash::inline base
