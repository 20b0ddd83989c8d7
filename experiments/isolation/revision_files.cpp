#include "experiments/isolation/revision_files.hpp"

#include <unistd.h>

#include <algorithm>

#include "base/text.hpp"
#include "experiments/builds/repository.hpp"
#include "experiments/isolation/namespaces.hpp"

namespace backlash::experiments {
namespace {

namespace fs = std::filesystem;

/// With those that are ignored. A folder stands for all that is in it.
std::vector<fs::path> untracked_in(const fs::path& tree) {
    std::vector<fs::path> paths;
    for (const std::string& name : git_list(tree, {"ls-files", "-z", "--others", "--directory"})) {
        paths.emplace_back(name.ends_with('/') ? name.substr(0, name.size() - 1) : name);
    }
    return paths;
}

std::optional<fs::file_time_type> time_of(const fs::path& file) {
    std::error_code absent;
    const fs::file_time_type time = fs::last_write_time(file, absent);
    return absent ? std::nullopt : std::optional(time);
}

bool are_equal(const fs::path& one, const fs::path& other) {
    const auto runs = [](const fs::path& file) {
        return fs::status(file).permissions() & fs::perms::owner_exec;
    };
    return fs::is_regular_file(fs::symlink_status(one)) && fs::is_regular_file(fs::symlink_status(other)) &&
           fs::file_size(one) == fs::file_size(other) && runs(one) == runs(other) &&
           try_read(one) == try_read(other);
}

bool is_environment(const fs::path& folder) {
    std::error_code error;
    return fs::exists(folder / "pyvenv.cfg", error) || fs::exists(folder / "conda-meta", error);
}

bool holds_a_build(const fs::path& path) {
    constexpr int most_entries = 2000;  // it may be a data set
    const auto is_built = [](const fs::path& one) {
        return is_one_of(one.extension().string(), {".so", ".o"}) || one.filename() == "CMakeCache.txt";
    };
    std::error_code error;
    fs::recursive_directory_iterator entry(path, fs::directory_options::skip_permission_denied, error);
    for (int seen = 0; entry != fs::end(entry) && seen < most_entries; entry.increment(error), ++seen) {
        if (is_built(*entry)) return true;
        if (is_environment(*entry)) entry.disable_recursion_pending();
    }
    return is_built(path);
}

}  // namespace

RevisionFiles::RevisionFiles(fs::path root, fs::path checkout)
    : root_(std::move(root)), checkout_(std::move(checkout)), untracked_(untracked_in(root_)) {
    // On both sides, or only one would have to compile its modules.
    std::ranges::copy_if(untracked_, std::back_inserter(unwanted_),
                         [](const fs::path& path) { return path.filename() == "__pycache__"; });
    if (checkout_.empty()) return;
    for (const std::string& name : git_list(root_, {"ls-files", "-z", "--recurse-submodules"})) {
        if (!fs::exists(fs::symlink_status(checkout_ / name))) unwanted_.emplace_back(name);
    }
    const std::vector<fs::path> built = untracked_in(checkout_);
    for (fs::recursive_directory_iterator entry(checkout_); entry != fs::end(entry); ++entry) {
        const fs::path path = entry->path().lexically_relative(checkout_);
        if (path.filename() == ".git") {
            entry.disable_recursion_pending();
        } else if (!fs::is_directory(entry->symlink_status())) {
            files_.push_back({path, are_equal(*entry, root_ / path) ? time_of(root_ / path) : std::nullopt});
        } else if (std::ranges::count(built, path) > 0) {
            built_folders_.push_back(path);
            entry.disable_recursion_pending();
        }
    }
}

std::optional<fs::path> RevisionFiles::stale_source(const std::vector<std::string>& typed) const {
    const auto is_compiled = [&](const fs::path& path) {
        const auto runs_it = [&](const fs::path& word) {
            return word.has_parent_path() && !word.filename().string().starts_with("python") &&
                   is_within(fs::absolute(word).lexically_normal(), root_ / path) &&
                   access(word.c_str(), X_OK) == 0 && fs::is_regular_file(word);
        };
        return !is_environment(root_ / path) &&
               (holds_a_build(root_ / path) || std::ranges::any_of(typed, runs_it));
    };
    const auto differs = std::ranges::find_if(files_, [](const File& file) {
        return !file.equal_at &&
               is_one_of(file.path.extension().string(), words(".c .cc .cpp .cxx .h .hpp .cu .pyx .rs .go"));
    });
    return differs != files_.end() && std::ranges::any_of(untracked_, is_compiled)
               ? std::optional(differs->path)
               : std::nullopt;
}

void RevisionFiles::lay_out() const {
    std::error_code is_not_empty;
    for (const fs::path& path : unwanted_) {
        fs::remove_all(root_ / path);
        // Python would import an empty folder.
        for (fs::path folder = path.parent_path();
             !folder.empty() && fs::remove(root_ / folder, is_not_empty);) {
            folder = folder.parent_path();
        }
    }
    for (const File& file : files_) {
        const fs::path target = root_ / file.path;
        if (file.equal_at && time_of(target) == file.equal_at) continue;
        fs::create_directories(target.parent_path());
        fs::remove_all(target);
        fs::copy(checkout_ / file.path, target, fs::copy_options::copy_symlinks);
    }
    for (const fs::path& folder : built_folders_) {
        fs::create_directories(root_ / folder);
        mount_at(checkout_ / folder, root_ / folder);
    }
}

}  // namespace backlash::experiments
