#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "base/files.hpp"
#include "experiments/progress.hpp"
#include "readers/suites/suite.hpp"

namespace backlash::experiments {

struct BuildRecipe {
    std::string repository;        // empty for the one that the current folder is in
    std::string command;           // for the shell; empty in a checkout of oneDNN
    std::string artifact;          // inside the checkout
    bool is_clean = false;         // the command must not find what it left of another commit
    readers::CaseSelection cases;  // of which oneDNN needs the primitives
};

struct BuiltRevision {
    std::string commit;  // for a work tree with changes, the commit that it is on
    std::optional<std::string>
        draft;  // and then a commit with those changes, which is in no repository of the user's
    std::filesystem::path artifact;
    std::shared_ptr<FileHandle> hold;  // while it lasts, no other build takes this one's place
};

/// A commit with the work tree as it stands, which is the same until that changes.
std::string draft_of_work_tree(const BuildRecipe& recipe);

/// Builds a revision in the cache, on top of an earlier build, unless it is there already. Nothing is written
/// to the user's repository. Throws InputError for an unknown revision, and BuildFailure, with the end of the
/// log, if the build fails.
BuiltRevision build_revision(const BuildRecipe& recipe, const std::string& revision, Progress& progress);

}  // namespace backlash::experiments
