#include "experiments/builds/cache.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <cerrno>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "experiments/process/interruption.hpp"
#include "probes/process/installation.hpp"

namespace backlash::experiments {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse_cache(const fs::path& folder, const std::string& reason) {
    throw InputError("cannot write to the cache {}: {}; set BACKLASH_CACHE", folder.string(), reason);
}

FileHandle open_lock(const fs::path& file, int flags = O_CLOEXEC) {
    FileHandle handle(open(file.c_str(), O_WRONLY | O_CREAT | flags, 0600));
    if (!handle) refuse_cache(file.parent_path(), system_error_text());
    return handle;
}

bool try_to_lock(const FileHandle& file) {
    return flock(file.number(), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

/// Release 0.1 kept its builds, with copies of untracked files, in folders that have these inside.
bool is_of_first_release(const fs::path& folder) {
    std::error_code ignored;
    return fs::exists(folder / "drafts", ignored) || fs::exists(folder / "checkouts", ignored);
}

void clear_leftovers(const fs::path& builds) {
    std::vector<fs::path> folders = folders_in(builds);
    // BACKLASH_CACHE may name a folder in which the user has builds too.
    std::erase_if(folders, [](const fs::path& folder) {
        return !fs::exists(folder.string() + ".lock") && !is_of_first_release(folder);
    });
    // A node clears its own, since its locks may not be seen from here.
    for (const fs::path& node : folders_in(builds.parent_path() / "nodes")) {
        std::ranges::copy_if(folders_in(node / "builds"), std::back_inserter(folders), is_of_first_release);
    }
    for (const fs::path& folder : folders) {
        const FileHandle owner(open((folder / "lock").c_str(), O_WRONLY | O_CLOEXEC));
        if (!owner || try_to_lock(owner)) remove_tree(folder);
    }
}

}  // namespace

fs::path cache_folder(const std::string& name) {
    const fs::path cache = probes::installation::cache();
    std::error_code error;
    fs::create_directories(cache / name, error);
    if (!error) fs::permissions(cache / name, fs::perms::owner_all, error);
    if (error) refuse_cache(cache / name, error.message());
    // A folder that has other uses, such as /tmp, keeps its mode.
    const auto is_ours = [](const fs::path& entry) {
        return is_one_of(entry.filename().string(), {"bisections", "builds", "ccache", "nodes", "workers"});
    };
    if (std::ranges::all_of(fs::directory_iterator(cache), is_ours)) {
        fs::permissions(cache, fs::perms::owner_all, error);
    }
    return fs::canonical(cache / name);
}

FileHandle lock_folder(const fs::path& folder) {
    std::error_code ignored;
    fs::create_directory(folder, folder.parent_path(), ignored);
    FileHandle file = open_lock(folder / "lock");
    while (!try_to_lock(file)) sleep_ms(100);
    return file;
}

// The lowest free number, and not a random name, so that a build which knows its path comes out the same.
BuildFolder::BuildFolder() {
    const fs::path builds = cache_folder("builds");
    const FileHandle turn = lock_folder(builds);
    clear_leftovers(builds);
    for (int number = 1; !owner_; ++number) {
        path_ = builds / std::to_string(number);
        if (fs::exists(path_)) continue;
        name_ = open_lock(path_.string() + ".lock", 0);
        if (try_to_lock(name_)) owner_ = lock_folder(path_);
    }
}

BuildFolder::~BuildFolder() {
    remove_tree(tree());
    // On NFS, a folder cannot be removed while a file in it is open.
    owner_ = FileHandle();
    remove_tree(path_);
}

}  // namespace backlash::experiments
