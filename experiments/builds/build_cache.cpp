// A build knows its own path, so it can only go on where it began. Checkouts therefore stay in place and move
// from commit to commit. A build that works elsewhere too is copied out, and frees its checkout; any other
// holds its checkout for as long as it is measured.

#include "experiments/builds/build_cache.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>

#include <algorithm>

#include "base/errors.hpp"
#include "base/figures.hpp"
#include "base/fingerprint.hpp"
#include "base/stopwatch.hpp"
#include "experiments/builds/build_copy.hpp"
#include "experiments/builds/folder_lock.hpp"
#include "experiments/builds/onednn_recipe.hpp"
#include "experiments/builds/repository.hpp"
#include "probes/process/installation.hpp"

namespace backlash::experiments {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_copies = 32;

/// A checkout, or a copy of one.
struct CacheSlot {
    fs::path folder;

    fs::path tree() const { return folder / "tree"; }

    /// Says what has been built here. Its time is that of the last use.
    fs::path label() const { return folder / "built"; }

    fs::file_time_type last_use() const {
        std::error_code unlabelled;
        return fs::last_write_time(label(), unlabelled);
    }

    /// Null if another holds it in a way that excludes this.
    std::shared_ptr<FileHandle> hold(int how) const {
        fs::create_directories(folder);
        auto file =
            std::make_shared<FileHandle>(open((folder / "lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
        return flock(file->number(), how | LOCK_NB) == 0 ? file : nullptr;
    }
};

/// The longest unused first.
std::vector<CacheSlot> slots_in(const fs::path& folder) {
    fs::create_directories(folder);
    std::vector<CacheSlot> slots;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder)) slots.push_back({entry.path()});
    std::ranges::sort(slots, {}, &CacheSlot::last_use);
    return slots;
}

/// All the builds of one repository with one command.
class BuildCache {
public:
    BuildCache(const Repository& repository, BuildRecipe recipe, bool is_own_recipe)
        : repository_(repository),
          recipe_(std::move(recipe)),
          is_own_recipe_(is_own_recipe),
          folder_(
              probes::installation::cache() / "builds" /
              fingerprint_text(repository.root().string() + '\n' + (is_own_recipe ? "" : recipe_.command))),
          lock_(lock_folder(folder_)) {}

    /// A commit, outside the repository, of its tracked and untracked files; `head` if nothing differs.
    std::string commit_work_tree(const std::string& head) const {
        git(folder_, {"init", "--quiet", "drafts"});
        const fs::path drafts = folder_ / "drafts";
        replace_file(drafts / ".git/objects/info/alternates", repository_.objects().string() + '\n');
        fs::remove(drafts / ".git/index.lock");
        git(drafts, {"read-tree", head});
        git(repository_.root(), {"--git-dir=" + (drafts / ".git").string(), "--work-tree=.", "add", "--all",
                                 "--", ".", ":(exclude,glob)**/.backlash/**"});
        const std::string tree = git(drafts, {"write-tree"});
        if (tree == git(drafts, {"rev-parse", head + "^{tree}"})) return head;
        return git(drafts, {"commit-tree", "--no-gpg-sign", "-p", head, "-m", "The work tree", tree});
    }

    BuiltRevision provide(const std::string& commit, const std::string& name, Progress& progress) const {
        for (const char* kind : {"copies", "checkouts"}) {
            for (const CacheSlot& slot : slots_in(folder_ / kind)) {
                const auto label = try_read(slot.label());
                const bool suits =
                    label == label_for(commit, true) || label == label_for(commit, recipe_.is_clean);
                if (suits && fs::exists(slot.tree() / recipe_.artifact)) return taken_from(slot);
            }
        }
        const CacheSlot checkout = free_checkout();
        progress.note(fmt::format("Building {} in {}", name, checkout.tree().string()));
        const Stopwatch watch;
        const std::string label = label_for(commit, build(checkout, commit, name));
        if (watch.seconds() >= 60) progress.note("That took " + clock_time(watch.seconds()));
        if (!fs::exists(checkout.tree() / recipe_.artifact)) {
            throw InputError("the build of {} made no {}; look in {} and correct --artifact", name,
                             recipe_.artifact, checkout.tree().string());
        }
        replace_file(checkout.label(), label);
        return taken_from(copy_of(checkout, label).value_or(checkout));
    }

private:
    std::string label_for(const std::string& commit, bool is_clean) const {
        return fmt::format("{} {}\n{}\n{}\n", commit, is_clean ? "clean" : "incremental", recipe_.artifact,
                           recipe_.command);
    }

    BuiltRevision taken_from(const CacheSlot& slot) const {
        fs::last_write_time(slot.label(), fs::file_time_type::clock::now());
        return {.artifact = slot.tree() / recipe_.artifact, .hold = slot.hold(LOCK_SH)};
    }

    CacheSlot free_checkout() const {
        for (const CacheSlot& checkout : slots_in(folder_ / "checkouts")) {
            if (checkout.hold(LOCK_EX)) return checkout;
        }
        for (int number = 1;; ++number) {
            CacheSlot added{folder_ / "checkouts" / std::to_string(number)};
            if (fs::create_directory(added.folder)) return added;
        }
    }

    /// It borrows the repository's objects, so it costs nothing and writes nothing there.
    void clone_afresh(const CacheSlot& checkout) const {
        fs::remove_all(checkout.tree());
        git(folder_,
            {"clone", "--quiet", "--shared", "--no-checkout", "--", repository_.root(), checkout.tree()});
        // git shares nothing with a shallow clone unless it is told to.
        fs::create_directories(folder_ / "drafts/.git/objects");
        replace_file(checkout.tree() / ".git/objects/info/alternates",
                     fmt::format("{}\n{}\n", repository_.objects().string(),
                                 (folder_ / "drafts/.git/objects").string()));
    }

    /// Gives whether the build was clean.
    bool build(const CacheSlot& checkout, const std::string& commit, const std::string& name) const {
        const std::vector<std::string> switch_over{"checkout", "--quiet", "--force", "--detach", commit};
        const auto run = [&] {
            try {
                run_to_end({{"sh", "-c", recipe_.command}, outside_any_repository(), checkout.tree()},
                           "the build of " + name);
            } catch (const MeasurementError& error) {
                throw BuildFailure(error.what());
            }
        };
        fs::remove(checkout.label());
        // Another commit's program must never pass for this one's.
        if (const fs::path earlier = checkout.tree() / recipe_.artifact; fs::is_regular_file(earlier)) {
            fs::remove(earlier);
        }
        if (!recipe_.is_clean && fs::exists(checkout.tree() / ".git") &&
            ask_git(checkout.tree(), switch_over)) {
            try {
                run();
                return false;
            } catch (const BuildFailure&) {
                // What the last build left may be at fault.
                if (is_own_recipe_) throw;
            }
        }
        clone_afresh(checkout);
        git(checkout.tree(), switch_over);
        run();
        return true;
    }

    std::optional<CacheSlot> copy_of(const CacheSlot& checkout, const std::string& label) const {
        const auto files = files_to_copy(checkout.tree(), recipe_.artifact);
        if (!files) return std::nullopt;
        const std::vector<CacheSlot> copies = slots_in(folder_ / "copies");
        for (std::size_t i = 0; i + most_copies <= copies.size(); ++i) {
            if (copies[i].hold(LOCK_EX)) fs::remove_all(copies[i].folder);
        }
        const CacheSlot copy{folder_ / "copies" / fingerprint_text(label)};
        fs::remove_all(copy.folder);
        copy_files(*files, checkout.tree(), copy.tree());
        replace_file(copy.label(), label);
        return copy;
    }

    const Repository& repository_;
    BuildRecipe recipe_;
    bool is_own_recipe_;
    fs::path folder_;
    FileHandle lock_;
};

void check_recipe(const BuildRecipe& recipe) {
    if (recipe.command.empty() || recipe.artifact.empty()) {
        throw InputError(
            "to build revisions, give --build with the command that builds a checkout, and --artifact with "
            "the worker, benchmark or oneDNN tree that it makes; or put both into backlash.toml");
    }
    const fs::path artifact = fs::path(recipe.artifact).lexically_normal();
    if (artifact.is_absolute() || *artifact.begin() == "..") {
        throw InputError("--artifact {} must be a path inside the checkout, such as build/bench",
                         recipe.artifact);
    }
}

}  // namespace

std::string draft_of_work_tree(const BuildRecipe& recipe) {
    const Repository repository(recipe.repository);
    return BuildCache(repository, recipe, recipe.command.empty())
        .commit_work_tree(repository.resolve(work_tree).id);
}

BuiltRevision build_revision(const BuildRecipe& recipe, const std::string& revision, Progress& progress) {
    const Repository repository(recipe.repository);
    const std::string commit = repository.resolve(revision).id;
    const bool is_onednn = repository.has_file(commit, "include/oneapi/dnnl/dnnl.hpp");
    const BuildRecipe whole = is_onednn ? completed_for_onednn(recipe) : recipe;
    check_recipe(whole);

    const BuildCache cache(repository, whole, recipe.command.empty());
    const bool is_work_tree = revision == work_tree;
    const std::string source = is_work_tree ? cache.commit_work_tree(commit) : commit;
    BuiltRevision built =
        cache.provide(source, is_work_tree ? "the work tree" : short_id(revision), progress);
    built.commit = commit;
    if (source != commit) built.draft = source;
    return built;
}

}  // namespace backlash::experiments
