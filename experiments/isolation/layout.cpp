#include "experiments/isolation/layout.hpp"

#include <mntent.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <deque>
#include <map>
#include <set>

#include "base/files.hpp"
#include "base/text.hpp"

namespace backlash::experiments {
namespace {

namespace fs = std::filesystem;

std::map<fs::path, std::string> mounted_types() {
    std::map<fs::path, std::string> types;
    FILE* table = setmntent("/proc/self/mounts", "re");
    if (table == nullptr) return types;
    while (const mntent* entry = getmntent(table)) types[entry->mnt_dir] = entry->mnt_type;
    endmntent(table);
    return types;
}

/// Also the next on the way to a likely path, since a folder may be entered and not listed.
std::set<fs::path> folders_to_search(const fs::path& folder, const std::vector<fs::path>& likely) {
    const std::vector<fs::path> listed = folders_in(folder);
    std::set<fs::path> all(listed.begin(), listed.end());
    for (const fs::path& one : likely) {
        if (one != folder && is_within(one, folder)) {
            all.insert(folder / *one.lexically_relative(folder).begin());
        }
    }
    return all;
}

/// In a user's namespace, an overlay cannot write below a folder of another owner or group, unless that is
/// its root.
void cover_foreign_folder(const fs::path& root, fs::path likely, std::vector<Cover>& covers) {
    for (; likely != root && is_within(likely, root); likely = likely.parent_path()) {
        struct stat facts {};
        if (stat(likely.c_str(), &facts) == 0 && (facts.st_uid != geteuid() || facts.st_gid != getegid())) {
            return covers.push_back({likely});
        }
    }
}

}  // namespace

std::vector<Cover> covers_for(const std::vector<fs::path>& likely) {
    constexpr std::ptrdiff_t levels_searched = 4;
    constexpr int most_folders_searched = 2000;
    const std::map<fs::path, std::string> mounts = mounted_types();
    std::vector<Cover> covers{{"/dev/shm"}};
    int searched = 0;
    for (std::deque<fs::path> waiting{"/"}; !waiting.empty(); waiting.pop_front()) {
        const fs::path folder = waiting.front();
        const auto mount = mounts.find(folder);
        const auto lies_below = [&](const fs::path& other) {
            return other != folder && is_within(other, folder);
        };
        const bool is_on_the_way =
            std::ranges::any_of(likely, [&](const fs::path& one) { return is_within(one, folder); });
        // A look into an automounter's folder would mount all that it knows.
        if (is_one_of(folder.string(), {"/dev", "/proc", "/sys"}) ||
            (mount != mounts.end() && mount->second == "autofs" && !is_on_the_way)) {
            continue;
        }
        const auto next_mount = mounts.upper_bound(folder);
        const bool has_mounts = next_mount != mounts.end() && lies_below(next_mount->first);
        const bool is_writable = access(folder.c_str(), W_OK | X_OK) == 0;
        if (is_writable) covers.push_back({folder, has_mounts ? Cover::Way::rebuild : Cover::Way::overlay});
        if (is_writable && !has_mounts) {
            for (const fs::path& one : likely) cover_foreign_folder(folder, one, covers);
        } else if (has_mounts || is_on_the_way ||
                   (std::distance(folder.begin(), folder.end()) < levels_searched &&
                    ++searched < most_folders_searched)) {
            std::ranges::copy(folders_to_search(folder, likely), std::back_inserter(waiting));
        }
    }
    std::ranges::stable_sort(covers, {}, &Cover::folder);
    covers.erase(std::unique(covers.begin(), covers.end(),
                             [](const Cover& one, const Cover& other) { return one.folder == other.folder; }),
                 covers.end());
    return covers;
}

}  // namespace backlash::experiments
