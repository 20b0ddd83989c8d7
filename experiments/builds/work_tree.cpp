#include "experiments/builds/work_tree.hpp"

#include <algorithm>
#include <set>

#include "base/fingerprint.hpp"
#include "base/text.hpp"
#include "experiments/builds/checkout.hpp"
#include "experiments/builds/repository.hpp"
#include "experiments/process/interruption.hpp"
#include "probes/process/installation.hpp"

namespace backlash::experiments {
namespace {

namespace fs = std::filesystem;

constexpr const char* not_our_records = ":(exclude,glob)**/.backlash/**";

bool is_within(const fs::path& path, const fs::path& folder) {
    return (path / "").string().starts_with((folder / "").string());
}

void copy_with_modes(const fs::path& root, const fs::path& file, const fs::path& tree) {
    throw_if_interrupted();
    fs::path folder;
    for (const fs::path& part : file.parent_path()) {
        folder /= part;
        if (fs::create_directory(tree / folder, root / folder)) {
            fs::permissions(tree / folder, fs::perms::owner_all, fs::perm_options::add);
        }
    }
    fs::copy(root / file, tree / file, fs::copy_options::copy_symlinks | fs::copy_options::skip_existing);
}

/// They are not deleted, and a revision on the other side has them.
void add_files_outside_sparse_checkout(const fs::path& source, const fs::path& tree) {
    std::string absent;
    for (const std::string& entry : git_list(source, {"ls-files", "-z", "-t"})) {
        if (entry.starts_with("S ") && !fs::exists(fs::symlink_status(source / entry.substr(2)))) {
            absent += entry.substr(2) + '\0';
        }
    }
    if (absent.empty()) return;
    const fs::path list = tree / ".git/absent";
    replace_file(list, absent);
    git(tree, {"--literal-pathspecs", "checkout", "--quiet", "--no-recurse-submodules", "--pathspec-file-nul",
               "--pathspec-from-file=" + list.string()});
}

std::string version_of(const fs::path& file) {
    constexpr std::uintmax_t most_bytes_read = 16 << 20;  // a larger one is data
    if (fs::is_symlink(file)) return fs::read_symlink(file);
    if (fs::file_size(file) <= most_bytes_read) return fingerprint_text(try_read(file).value_or(""));
    return fmt::format("{} {}", fs::file_size(file), fs::last_write_time(file).time_since_epoch().count());
}

}  // namespace

WorkTree::WorkTree(fs::path root, const fs::path& artifact)
    : root_(std::move(root)), artifact_(artifact.lexically_normal()) {
    add_repository("");
}

void WorkTree::add_repository(const fs::path& folder) {
    repositories_.push_back(folder);
    std::set<fs::path> seen_before;  // a file in conflict is listed for each stage
    for (const auto& [which, files] :
         {std::pair("--cached", &tracked_), std::pair("--others", &untracked_)}) {
        for (const std::string& name :
             git_list(root_ / folder, {"ls-files", "-z", which, "--exclude-standard", not_our_records})) {
            const fs::path file = folder / (name.ends_with('/') ? name.substr(0, name.size() - 1) : name);
            if (!seen_before.insert(file).second || (files == &untracked_ && is_product(file))) continue;
            if (is_source(file)) {
                files->push_back(file);
            } else if (fs::exists(root_ / file / ".git") && through_links(root_ / file) == root_ / file) {
                add_repository(file);
            }
        }
    }
}

/// Not one that is gone, nor one whose folder has become a link, through which its copy would be written.
bool WorkTree::is_source(const fs::path& file) const {
    const fs::path whole = root_ / file;
    const fs::file_status status = fs::symlink_status(whole);
    return (fs::is_regular_file(status) || fs::is_symlink(status)) &&
           through_links(whole.parent_path()) == whole.parent_path();
}

bool WorkTree::is_product(const fs::path& file) const {
    const fs::path cache = through_links(probes::installation::cache());
    if ((!artifact_.empty() && is_within(file, artifact_)) ||
        (is_within(root_ / file, cache) && !is_within(root_, cache)) ||
        is_one_of(file.extension().string(), {".o", ".lo", ".gch", ".pch"}) ||
        is_one_of(file.filename().string(), {"CMakeCache.txt", ".ninja_log", ".ninja_deps"})) {
        return true;
    }
    for (fs::path folder = file.parent_path(); !folder.empty(); folder = folder.parent_path()) {
        if (fs::exists(root_ / folder / "CMakeCache.txt")) return true;
    }
    return false;
}

std::optional<std::string> WorkTree::draft() const {
    const auto is_edited = [&](const fs::path& folder) {
        return !git_list(root_ / folder,
                         {"status", "-z", "--untracked-files=no", "--ignore-submodules=dirty"})
                    .empty();
    };
    if (untracked_.empty() && std::ranges::none_of(repositories_, is_edited)) return std::nullopt;
    std::string versions;
    for (const auto* files : {&tracked_, &untracked_}) {
        for (const fs::path& file : *files) {
            versions += file.string() + '\n' + version_of(root_ / file) + '\n';
        }
    }
    return fingerprint_text(versions);
}

bool WorkTree::has_private_files() const {
    return std::ranges::any_of(untracked_, [&](const fs::path& file) {
        return (fs::symlink_status(root_ / file).permissions() &
                (fs::perms::group_read | fs::perms::others_read)) == fs::perms::none;
    });
}

void WorkTree::copy_to(const fs::path& tree) const {
    std::vector<fs::path> cloned;
    for (const fs::path& folder : repositories_) {
        const auto head = ask_git(root_ / folder, {"rev-parse", "--verify", "--quiet", "HEAD"});
        if (!head) continue;
        clone_without_files(root_ / folder, *head, tree / folder);
        git(tree / folder, {"read-tree", "HEAD"});
        add_files_outside_sparse_checkout(root_ / folder, tree / folder);
        cloned.push_back(folder);
    }
    // Any other product must look older than its sources, whatever its own time says.
    const auto earlier = fs::file_time_type::clock::now() - std::chrono::hours(1);
    for (const fs::path& file : tracked_) copy_with_modes(root_, file, tree);
    for (const fs::path& file : untracked_) {
        copy_with_modes(root_, file, tree);
        if (fs::is_symlink(tree / file)) continue;
        fs::last_write_time(tree / file,
                            std::min(earlier, fs::last_write_time(root_ / file) - std::chrono::hours(1)));
    }
    for (const fs::path& folder : cloned) {
        for (const Submodule& submodule : submodules_in(root_ / folder)) {
            const fs::path inner = tree / folder / submodule.path;
            if (fs::exists(inner) || through_links(inner) != inner) continue;
            fs::create_directories(inner);
            git(tree / folder,
                {"update-index", "--add", "--cacheinfo", "160000", submodule.commit, submodule.path});
            check_out_submodule({root_ / folder}, submodule, tree / folder);
        }
        // For a build that asks git which files there are.
        ask_git(tree / folder, {"add", "--all", "--intent-to-add"});
    }
}

std::vector<std::string> WorkTree::add_ignored_files_in(const std::string& log) {
    std::set<fs::path> named;
    for (const std::string& word : words(log, " \t\r\n:'\"`,()<>")) named.insert(fs::path(word).filename());
    const std::set<fs::path> taken(untracked_.begin(), untracked_.end());
    std::vector<std::string> added;
    for (const fs::path& folder : repositories_) {
        for (const std::string& name : git_list(root_ / folder, {"ls-files", "-z", "--others", "--ignored",
                                                                 "--exclude-standard", not_our_records})) {
            const fs::path file = folder / name;
            if (!named.contains(file.filename()) || taken.contains(file) || is_product(file) ||
                !is_source(file)) {
                continue;
            }
            untracked_.push_back(file);
            added.push_back(file);
        }
    }
    return added;
}

}  // namespace backlash::experiments
