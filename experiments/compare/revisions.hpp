#pragma once

#include <filesystem>
#include <string>

#include "experiments/progress.hpp"

namespace backlash {

struct BuildRecipe {
    std::string repository;  // empty for the one that the current folder is in
    std::string command;     // for the shell; empty in a checkout of oneDNN
    std::string artifact;    // inside the checkout
};

struct BuiltRevision {
    std::string commit;  // for a work tree with changes, the commit that it is on
    std::filesystem::path artifact;
};

/// Whether git knows this name, or it is `.`, the work tree as it stands.
bool is_revision(const BuildRecipe& recipe, const std::string& name);

/// Builds a revision in the cache, unless that was done before. Nothing is written to the user's repository.
/// Throws InputError for an unknown revision, and MeasurementError, with the end of the log, if the build
/// fails.
BuiltRevision build_revision(const BuildRecipe& recipe, const std::string& revision, Progress& progress);

}  // namespace backlash
