#include "cli/commands/history_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <set>

#include "base/errors.hpp"
#include "base/figures.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "cli/terminal.hpp"
#include "store/history_store.hpp"

namespace backlash::cli {
namespace {

namespace fs = std::filesystem;

fs::path history_here() {
    return fs::path(own_folder) / "history.db";
}

fs::path nearest_history() {
    std::error_code ignored;
    if (fs::exists(history_here(), ignored)) return history_here();
    for (fs::path folder = fs::current_path(); folder.has_relative_path();) {
        folder = folder.parent_path();
        // Not what another user left in /tmp.
        struct stat found {};
        if (stat((folder / history_here()).c_str(), &found) == 0 && found.st_uid == geteuid()) {
            return folder / history_here();
        }
    }
    return history_here();
}

/// Those in other folders than ours that are committed are someone's samples.
std::set<fs::path> histories_in_work_trees(const experiments::Repository& repository) {
    std::set<fs::path> found;
    const auto look_at = [&](const fs::path& file) {
        std::error_code absent;
        if (fs::file_size(file, absent) > 0 && !absent) found.insert(through_links(file));
    };
    const std::string marker = "worktree ";
    std::set<fs::path> trees{repository.root()};
    for (const std::string& line :
         split(experiments::git(repository.root(), {"worktree", "list", "--porcelain"}), '\n')) {
        if (line.starts_with(marker)) trees.insert(line.substr(marker.size()));
    }
    for (const fs::path& tree : trees) {
        if (access((tree / ".git").c_str(), R_OK) != 0) continue;
        for (fs::path folder = fs::current_path();
             (folder / "").string().starts_with((tree / "").string()) && folder != tree;
             folder = folder.parent_path()) {
            look_at(folder / history_here());
        }
        look_at(tree / history_here());
        const auto files = experiments::ask_git(
            tree, {"ls-files", "-z", "--others", "--", ":(glob)**/" + history_here().string()});
        for (const std::string& file : split(files.value_or(""), '\0')) look_at(tree / file);
    }
    return found;
}

/// Its name stays, as a hard link, for the scripts and CI caches that know it.
void take_in(const fs::path& stray, const fs::path& shared) {
    std::error_code error;
    if (fs::equivalent(stray, shared, error)) return;
    make_folder(stray.parent_path(), error);
    make_folder(shared.parent_path(), error);
    const FileHandle lock(open(shared.parent_path().c_str(), O_RDONLY | O_CLOEXEC));
    flock(lock.number(), LOCK_EX);
    if (!fs::exists(stray, error) || fs::equivalent(stray, shared, error)) return;  // another job was first
    // Opening it undoes a write that was killed, and refuses what is no history.
    store::HistoryStore(stray, store::Opening::existing).commits();
    if (link(stray.c_str(), shared.c_str()) == 0) {
        return tell(fmt::format("The history in {} is now also {}, where git clean spares it", stray.string(),
                                shared.string()));
    }
    const std::size_t added = store::HistoryStore(shared, store::Opening::or_new).absorb(stray);
    fs::path kept;
    for (int number = 1; kept.empty() || fs::exists(kept, error); ++number) {
        kept = fmt::format("{}.{}", stray.string(), number);
    }
    fs::rename(stray, kept, error);
    if (!error) fs::create_hard_link(shared, stray, error);
    if (error && fs::exists(kept)) fs::create_symlink(shared, stray, error);  // on another file system
    tell(fmt::format("Joined {} from {} to the repository's history, {}", counted(added, "result"),
                     stray.string(), shared.string()));
}

}  // namespace

fs::path settle_history_file(const Arguments& arguments,
                             const std::optional<experiments::Repository>& repository) {
    const fs::path named = arguments.text("db");
    if (!repository) return named.empty() ? nearest_history() : named;
    const fs::path git_folder = through_links(
        repository->root() /
        experiments::ask_git(repository->root(), {"rev-parse", "--git-common-dir"}).value_or(".git"));
    fs::path shared = git_folder / "backlash/history.db";
    std::error_code ignored;
    // SQLite names its journal after the file, so every process must open it by the same name.
    if (!named.empty()) return fs::equivalent(named, shared, ignored) ? shared : named;

    const std::set<fs::path> strays = histories_in_work_trees(*repository);
    const bool is_inside = (fs::current_path() / "").string().starts_with((repository->root() / "").string());
    // One outside may hold another repository's commits.
    const bool is_outside =
        !is_inside && fs::exists(history_here(), ignored) && !strays.contains(through_links(history_here()));
    const bool can_write =
        access((fs::exists(shared, ignored) ? shared.parent_path() : git_folder).c_str(), W_OK) == 0;
    if (is_outside || (!can_write && !fs::exists(shared, ignored))) {
        fs::path own = nearest_history();
        std::set<fs::path> others = strays;
        others.insert(shared);
        for (const fs::path& other : others) {
            if (!fs::exists(other, ignored) || fs::equivalent(other, own, ignored)) continue;
            throw InputError(
                "there are two histories, {0} and {1}; choose one with --db, and join them with "
                "backlash history add {0} --db {1}",
                own.string(), other.string());
        }
        return own;
    }
    for (const fs::path& stray : strays) take_in(stray, shared);
    return shared;
}

}  // namespace backlash::cli
