#include "experiments/builds/folder_lock.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <cerrno>

#include "base/errors.hpp"
#include "experiments/process/interruption.hpp"

namespace backlash::experiments {

FileHandle lock_folder(const std::filesystem::path& folder) {
    std::error_code ignored;
    std::filesystem::create_directories(folder, ignored);
    FileHandle file(open((folder / "lock").c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666));
    if (!file) {
        throw InputError("cannot write to the cache {}: {}; set BACKLASH_CACHE", folder.string(),
                         system_error_text());
    }
    while (flock(file.number(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) sleep_ms(100);
    return file;
}

}  // namespace backlash::experiments
