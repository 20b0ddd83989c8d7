#include "experiments/compare/revisions.hpp"

#include <fmt/core.h>

#include "experiments/folder_lock.hpp"
#include "experiments/process.hpp"
#include "probes/installation.hpp"
#include "records/errors.hpp"
#include "records/sketch.hpp"
#include "records/text.hpp"

namespace backlash {
namespace {

namespace fs = std::filesystem;

constexpr const char* work_tree = ".";
constexpr const char* onednn_build =
    "cmake -S . -B build -DCMAKE_BUILD_TYPE=Release -DDNNL_BUILD_TESTS=OFF -DDNNL_BUILD_EXAMPLES=OFF "
    "-DONEDNN_BUILD_GRAPH=OFF && cmake --build build --parallel \"$(nproc)\"";

/// In a git hook, these would point every command at the user's repository.
Environment outside_any_repository() {
    Environment environment;
    for (const char* name : {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY"}) {
        environment[name] = std::nullopt;
    }
    return environment;
}

/// The last line that git prints, which comes after any warning.
std::string git(const fs::path& folder, const std::vector<std::string>& arguments) {
    Command command{{"git", "-C", folder, "-c", "core.hooksPath=/dev/null"}, outside_any_repository()};
    command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
    // So that the same work tree always makes the same commit, and finds its build again.
    for (const std::string role : {"GIT_AUTHOR_", "GIT_COMMITTER_"}) {
        command.environment[role + "NAME"] = "backlash";
        command.environment[role + "EMAIL"] = "backlash@localhost";
        command.environment[role + "DATE"] = "2000-01-01T00:00:00Z";
    }
    return split(trimmed(run_to_end(command, "git in " + folder.string())), '\n').back();
}

std::optional<std::string> try_git(const fs::path& folder, const std::vector<std::string>& arguments) {
    try {
        return git(folder, arguments);
    } catch (const MeasurementError&) {
        return std::nullopt;
    }
}

fs::path folder_of(const BuildRecipe& recipe) {
    return recipe.repository.empty() ? "." : recipe.repository;
}

fs::path root_of(const BuildRecipe& recipe) {
    if (const auto top = try_git(folder_of(recipe), {"rev-parse", "--show-toplevel"})) return *top;
    if (const auto bare = try_git(folder_of(recipe), {"rev-parse", "--absolute-git-dir"})) return *bare;
    throw InputError(
        fmt::format("{} is not in a git repository; name one with --repo", folder_of(recipe).string()));
}

std::optional<std::string> commit_of(const fs::path& repository, const std::string& revision) {
    return try_git(repository, {"rev-parse", "--verify", "--quiet", "--end-of-options",
                                (revision == work_tree ? "HEAD" : revision) + "^{commit}"});
}

/// A clone that borrows the repository's objects, so it costs nothing and writes nothing there.
void borrow(const fs::path& repository, const fs::path& clone) {
    fs::remove_all(clone);
    git(clone.parent_path(), {"clone", "--quiet", "--shared", "--no-checkout", "--", repository, clone});
}

/// A commit, made in `clone`, of the tracked and untracked files of the work tree; `head` if nothing differs.
std::string commit_work_tree(const fs::path& repository, const std::string& head, const fs::path& clone) {
    git(clone, {"read-tree", head});
    git(repository, {"--git-dir=" + (clone / ".git").string(), "--work-tree=.", "add", "--all", "--", ".",
                     ":(exclude,glob)**/.backlash/**"});
    const std::string tree = git(clone, {"write-tree"});
    if (tree == git(clone, {"rev-parse", head + "^{tree}"})) return head;
    return git(clone, {"commit-tree", "--no-gpg-sign", "-p", head, "-m", "The work tree", tree});
}

BuildRecipe completed(BuildRecipe recipe, const fs::path& repository, const std::string& commit) {
    const bool is_onednn =
        try_git(repository, {"cat-file", "-e", commit + ":include/oneapi/dnnl/dnnl.hpp"}).has_value();
    if (recipe.command.empty() && is_onednn) recipe.command = onednn_build;
    if (recipe.artifact.empty() && is_onednn) recipe.artifact = "build";
    if (recipe.command.empty() || recipe.artifact.empty()) {
        throw InputError(
            "to compare revisions, give --build with the command that builds a checkout, and --artifact with "
            "the worker, benchmark or oneDNN tree that it makes");
    }
    const fs::path artifact = fs::path(recipe.artifact).lexically_normal();
    if (artifact.is_absolute() || *artifact.begin() == "..") {
        throw InputError(fmt::format("--artifact {} must be a path inside the checkout, such as build/bench",
                                     recipe.artifact));
    }
    return recipe;
}

}  // namespace

bool is_revision(const BuildRecipe& recipe, const std::string& name) {
    return commit_of(folder_of(recipe), name).has_value();
}

BuiltRevision build_revision(const BuildRecipe& recipe, const std::string& revision, Progress& progress) {
    const fs::path repository = root_of(recipe);
    const std::optional<std::string> commit = commit_of(repository, revision);
    if (!commit) {
        throw InputError(
            fmt::format("'{}' is no revision in {}; check its name, and fetch it if the clone is shallow",
                        revision, repository.string()));
    }
    const BuildRecipe whole = completed(recipe, repository, *commit);
    const fs::path builds = installation::cache() / "builds" /
                            fmt::format("{:016x}", fingerprint(repository.string() + '\n' + whole.command));
    const FileHandle held = lock_folder(builds);

    const fs::path draft = builds / "draft";
    borrow(repository, draft);
    const std::string built = revision == work_tree ? commit_work_tree(repository, *commit, draft) : *commit;
    const fs::path checkout = builds / built;
    const fs::path done = builds / (built + ".built");
    if (!fs::exists(done) || !fs::exists(checkout)) {
        progress.note(fmt::format("Building {} in {}", revision == work_tree ? "the work tree" : revision,
                                  checkout.string()));
        fs::remove_all(checkout);
        fs::rename(draft, checkout);
        git(checkout, {"checkout", "--quiet", "--force", "--detach", built});
        run_to_end({{"sh", "-c", whole.command}, outside_any_repository(), checkout},
                   "the build of " + revision);
        replace_file(done, whole.command + '\n');
    }
    fs::remove_all(draft);

    if (!fs::exists(checkout / whole.artifact)) {
        throw InputError(fmt::format("the build of {} made no {}; look in {} and correct --artifact",
                                     revision, whole.artifact, checkout.string()));
    }
    return {*commit, checkout / whole.artifact};
}

}  // namespace backlash
