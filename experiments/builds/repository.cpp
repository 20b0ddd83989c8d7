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

Command git_command(const std::filesystem::path& folder, const std::vector<std::string>& arguments) {
    Command command{{"git", "--no-optional-locks", "-C", folder, "-c", "core.hooksPath=/dev/null"},
                    outside_any_repository()};
    command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
    // It has no terminal, so it would wait for a password for ever.
    command.environment["GIT_TERMINAL_PROMPT"] = "0";
    command.environment["SSH_ASKPASS_REQUIRE"] = "force";
    if (std::getenv("SSH_ASKPASS") == nullptr) command.environment["SSH_ASKPASS"] = "false";
    return command;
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
    return trimmed(run_to_end(git_command(folder, arguments), "git in " + folder.string()));
}

std::vector<std::string> git_list(const std::filesystem::path& folder,
                                  const std::vector<std::string>& arguments) {
    const FileHandle list = memory_file("backlash-list");
    Command command = git_command(folder, arguments);
    command.arguments.insert(command.arguments.begin(), {"sh", "-c", R"(exec "$@" >"$0")", path_of(list)});
    run_to_end(command, "git in " + folder.string());
    return words(try_read(path_of(list)).value_or(""), std::string(1, '\0'));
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

void Repository::check_is_trusted(const std::string& folder) {
    try {
        git(folder.empty() ? "." : folder, {"rev-parse"});
    } catch (const MeasurementError& error) {
        // Its configuration can run programs, so only the user can say that it is safe.
        if (!contains(error.what(), "safe.directory")) return;
        throw InputError("git does not trust this repository, since it belongs to another user\n{}",
                         error.what());
    }
}

Repository::Repository(const std::string& folder) {
    const auto found = around(folder);
    if (!found) {
        check_is_trusted(folder);
        throw InputError("{} is not in a git repository; name one with --repo",
                         folder.empty() ? "the current folder" : folder);
    }
    root_ = found->root_;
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
