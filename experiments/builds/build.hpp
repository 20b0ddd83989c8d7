#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>

#include "experiments/builds/cache.hpp"
#include "experiments/progress.hpp"
#include "readers/suites/suite.hpp"
#include "records/samples/profile.hpp"

namespace backlash::experiments {

/// A command that both sides of a comparison run.
struct JobRecipe {
    std::vector<std::string> command;
    std::string id;  // of its case
    std::string prepare;
    Isolation isolation = Isolation::whole;
    bool is_one_at_a_time = false;
    bool is_only_timed = false;           // with no samples, no layers, and its heap as it comes
    std::filesystem::path shared_folder;  // of ours, which is not private
};

struct BuildRecipe {
    std::string repository;        // empty for the one that the current folder is in
    std::string command;           // for the shell; empty in a checkout of oneDNN
    std::string artifact;          // inside the checkout
    readers::CaseSelection cases;  // of which oneDNN needs the primitives
    /// Puts in the command and artifact that a checkout names for itself, unless the user chose them.
    std::function<void(const std::filesystem::path& tree, BuildRecipe& recipe)> adapt;
    std::optional<JobRecipe> job;  // with which a revision needs no artifact, and no build either
};

struct BuiltRevision {
    std::string commit;                         // for a work tree with changes, the commit that it is on
    std::optional<std::string> draft;           // and then the fingerprint of its files
    std::filesystem::path artifact;             // empty if there was nothing to build
    std::shared_ptr<const BuildFolder> folder;  // null for a work tree that a job runs in as it is
};

/// The same until the work tree changes.
std::string draft_of_work_tree(const BuildRecipe& recipe);

/// Builds a revision from nothing, with its submodules. Nothing is written to the user's repository. Throws
/// InputError for an unknown revision, and BuildFailure, with the end of the log, if the build fails.
BuiltRevision build_revision(const BuildRecipe& recipe, const std::string& revision, Progress& progress);

}  // namespace backlash::experiments
