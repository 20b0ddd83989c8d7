// No build is kept for a later run, since no key covers all that a shell command may read. ccache keeps the
// objects, which do have such a key.

#include "experiments/builds/build.hpp"

#include <fmt/core.h>

#include "base/errors.hpp"
#include "base/figures.hpp"
#include "base/stopwatch.hpp"
#include "base/text.hpp"
#include "experiments/builds/checkout.hpp"
#include "experiments/builds/onednn_recipe.hpp"
#include "experiments/builds/repository.hpp"
#include "experiments/builds/toolchain.hpp"
#include "experiments/builds/work_tree.hpp"
#include "experiments/isolation/kept_process.hpp"

namespace backlash::experiments {
namespace {

namespace fs = std::filesystem;

/// Builds have no private files, so both sides would import whichever was installed last.
void check_installs_nothing(const std::string& command) {
    const auto has_any = [&](std::initializer_list<const char*> phrases) {
        return std::ranges::any_of(phrases,
                                   [&](const char* one) { return contains(join(words(command), " "), one); });
    };
    if (has_any({"pip install", "pip3 install", "setup.py install", "setup.py develop"}) &&
        !has_any({"-m venv", "uv venv", "virtualenv ", "--target", "--prefix"})) {
        throw InputError(
            "--build would install a temporary checkout into your own Python; build in place, as with "
            "'python setup.py build_ext --inplace'");
    }
}

BuildRecipe recipe_for(const fs::path& tree, BuildRecipe recipe) {
    if (recipe.adapt) recipe.adapt(tree, recipe);
    if (recipe.job) {
        check_installs_nothing(recipe.command);
        return recipe;
    }
    if (fs::exists(tree / "include/oneapi/dnnl/dnnl.hpp")) recipe = completed_for_onednn(recipe);
    if (recipe.command.empty() || recipe.artifact.empty()) {
        throw InputError(
            "to build revisions, give --build with the command that builds a checkout, and --artifact with "
            "the worker, benchmark or oneDNN tree that it makes; or put both into backlash.toml. To time a "
            "command in each, give it after --");
    }
    const fs::path artifact = fs::path(recipe.artifact).lexically_normal();
    if (artifact.is_absolute() || *artifact.begin() == "..") {
        throw InputError("--artifact {} must be a path inside the checkout, such as build/bench",
                         recipe.artifact);
    }
    return recipe;
}

/// Gives the artifact, which for a job is the whole tree. Nothing if there was nothing to build.
fs::path build_in(const BuildFolder& folder, const BuildRecipe& given, Objects objects,
                  const std::string& name, Progress& progress) {
    const BuildRecipe recipe = recipe_for(folder.tree(), given);
    if (recipe.command.empty()) return {};
    progress.note(fmt::format("Building {} in {}", name, folder.tree().string()));
    Command command{{"sh", "-c", recipe.command}, with_ccache(folder, objects), folder.tree()};
    for (const auto& [variable, value] : outside_any_repository()) command.environment[variable] = value;
    const Stopwatch watch;
    try {
        run_with_keeper(command, "the build of " + name);
    } catch (const MeasurementError& error) {
        throw BuildFailure(error.what());
    }
    if (watch.seconds() >= 60) progress.note("That took " + clock_time(watch.seconds()));

    if (recipe.job) return folder.tree();
    // A change may rename the artifact, but not have another measured in its place.
    for (const std::string& artifact : {given.artifact, recipe.artifact}) {
        fs::path path = folder.tree() / artifact;
        if (!artifact.empty() && !fs::path(artifact).is_absolute() && fs::exists(path)) return path;
    }
    throw InputError("the build of {} made no {}; correct --artifact", name, recipe.artifact);
}

BuiltRevision build_work_tree(const Repository& repository, const BuildRecipe& recipe, Progress& progress) {
    const std::string commit = repository.resolve(work_tree).id;
    WorkTree files(repository.root(), recipe.artifact);
    if (recipe_for(repository.root(), recipe).command.empty()) return {commit, files.draft()};
    for (;;) {
        const auto folder = std::make_shared<const BuildFolder>();
        const std::optional<std::string> draft = files.draft();
        files.copy_to(folder->tree());
        const Objects objects = files.has_private_files() ? Objects::are_private : Objects::are_kept;
        try {
            return {commit, draft, build_in(*folder, recipe, objects, "the work tree", progress), folder};
        } catch (const BuildFailure& failure) {
            const std::vector<std::string> added = files.add_ignored_files_in(failure.what());
            if (added.empty()) throw;
            progress.note("The build failed, and is tried again with the ignored " + listed(added));
        }
    }
}

}  // namespace

std::string draft_of_work_tree(const BuildRecipe& recipe) {
    const Repository repository(recipe.repository);
    return repository.resolve(work_tree).id +
           WorkTree(repository.root(), recipe.artifact).draft().value_or("");
}

BuiltRevision build_revision(const BuildRecipe& recipe, const std::string& revision, Progress& progress) {
    const Repository repository(recipe.repository);
    if (revision == work_tree) return build_work_tree(repository, recipe, progress);
    const std::string commit = repository.resolve(revision).id;
    const auto folder = std::make_shared<const BuildFolder>();
    check_out(repository.root(), commit, folder->tree());
    check_out_submodules({repository.root()}, folder->tree());
    return {commit, {}, build_in(*folder, recipe, Objects::are_kept, short_id(revision), progress), folder};
}

}  // namespace backlash::experiments
