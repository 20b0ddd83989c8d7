#include "experiments/builds/repository.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/errors.hpp"
#include "base/text.hpp"

namespace backlash::experiments {
namespace {

constexpr const char* unshallow = "run git fetch --unshallow, or check out with a depth of 0 in CI";

std::vector<Commit> list_commits(const std::filesystem::path& root, const char* subject,
                                 const std::vector<std::string>& selection) {
    std::vector<std::string> arguments{"rev-list", "--topo-order", "--reverse",
                                       fmt::format("--format=%H%x00%P%x00{}", subject)};
    arguments.insert(arguments.end(), selection.begin(), selection.end());
    arguments.emplace_back("--");
    std::vector<Commit> commits;
    for (const std::string& line : split(git(root, arguments), '\n')) {
        const std::vector<std::string> fields = split(line, '\0');
        if (fields.size() == 3) commits.push_back({fields[0], fields[2], words(fields[1])});
    }
    return commits;
}

}  // namespace

Environment outside_any_repository() {
    Environment environment;
    for (const char* name : {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY"}) {
        environment[name] = std::nullopt;
    }
    return environment;
}

std::string git(const std::filesystem::path& folder, const std::vector<std::string>& arguments) {
    Command command{{"git", "-C", folder, "-c", "core.hooksPath=/dev/null"}, outside_any_repository()};
    command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
    // So that the same work tree always makes the same commit, and finds its build again.
    for (const std::string role : {"GIT_AUTHOR_", "GIT_COMMITTER_"}) {
        command.environment[role + "NAME"] = "backlash";
        command.environment[role + "EMAIL"] = "backlash@localhost";
        command.environment[role + "DATE"] = "2000-01-01T00:00:00Z";
    }
    return trimmed(run_to_end(command, "git in " + folder.string()));
}

std::optional<std::string> ask_git(const std::filesystem::path& folder,
                                   const std::vector<std::string>& arguments) {
    try {
        return split(git(folder, arguments), '\n').back();
    } catch (const MeasurementError&) {
        return std::nullopt;
    }
}

std::optional<Repository> Repository::around(const std::string& folder) {
    // The second is for a bare one.
    for (const char* question : {"--show-toplevel", "--absolute-git-dir"}) {
        if (const auto root = ask_git(folder.empty() ? "." : folder, {"rev-parse", question})) {
            Repository repository;
            repository.root_ = *root;
            return repository;
        }
    }
    return std::nullopt;
}

Repository::Repository(const std::string& folder) {
    const auto found = around(folder);
    if (!found) {
        throw InputError("{} is not in a git repository; name one with --repo",
                         folder.empty() ? "the current folder" : folder);
    }
    root_ = found->root_;
}

std::filesystem::path Repository::objects() const {
    return root_ / ask_git(root_, {"rev-parse", "--git-path", "objects"}).value_or(".git/objects");
}

bool Repository::is_shallow() const {
    return ask_git(root_, {"rev-parse", "--is-shallow-repository"}) == "true";
}

std::optional<std::string> Repository::find(const std::string& revision) const {
    const auto id = ask_git(root_, {"rev-parse", "--verify", "--quiet", "--end-of-options",
                                    (revision == work_tree ? "HEAD" : revision) + "^{commit}"});
    return id && is_hash(*id) ? id : std::nullopt;
}

Commit Repository::resolve(const std::string& revision) const {
    if (const auto id = find(revision)) return list_commits(root_, "%s", {"--no-walk", *id}).at(0);
    throw InputError(
        "'{}' is no revision in {}; {}", revision, root_.string(),
        is_shallow() ? std::string("the clone is shallow, so ") + unshallow : "check its name, or fetch it");
}

bool Repository::has_file(const std::string& commit, const std::string& path) const {
    return ask_git(root_, {"cat-file", "-e", commit + ":" + path}).has_value();
}

std::vector<Commit> Repository::range(const std::optional<std::string>& base, const std::string& last,
                                      Follow follow) const {
    std::vector<std::string> selection{last};
    if (base) selection.push_back("^" + *base);
    if (follow == Follow::first_parent) selection.emplace_back("--first-parent");
    std::vector<Commit> commits = list_commits(root_, "%s", selection);
    const auto is_cut_off = [](const Commit& commit) { return commit.parents.empty(); };
    if (base && std::ranges::any_of(commits, is_cut_off) && is_shallow()) {
        throw InputError("{} is a shallow clone that lacks commits between {} and {}; {}", root_.string(),
                         short_id(*base), short_id(last), unshallow);
    }
    return commits;
}

std::vector<Commit> Repository::ancestry(const std::vector<std::string>& ids) const {
    // A command line holds no more, and the later commits lead to the earlier ones anyway.
    constexpr std::size_t most = 20'000;
    std::vector<std::string> selection{"--ignore-missing"};
    for (auto id = ids.rbegin(); id != ids.rend() && selection.size() <= most; ++id) {
        if (is_hash(*id)) selection.push_back(*id);
    }
    return selection.size() > 1 ? list_commits(root_, "", selection) : std::vector<Commit>{};
}

}  // namespace backlash::experiments
