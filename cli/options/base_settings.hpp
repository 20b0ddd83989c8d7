#pragma once

#include <memory>

#include "cli/options/arguments.hpp"
#include "cli/options/project_file.hpp"
#include "experiments/builds/build.hpp"

namespace backlash::cli {

/// The settings that hold between two revisions. They are the base's, so that a change cannot loosen its own
/// gate, with the cases that the change adds.
struct BaseSettings {
    ProjectFile file;
    bool keeps_usual_cases = false;            // the base names none, and the change does
    std::vector<std::string> changed_keys;     // by the change
    std::vector<std::string> restored_suites;  // what it took out of those that were typed
    decltype(experiments::BuildRecipe::adapt) adapt;
    std::vector<std::shared_ptr<const experiments::BuildFolder>> folders;  // which hold the suites
};

/// `here` is the work tree's file. It serves if neither revision has one, or the base is no revision. Its
/// uncommitted edits are the user's own word, like flags, unless the work tree is a side.
BaseSettings settings_between(const std::string& base, const std::string& changed, const Arguments& arguments,
                              const ProjectFile& here, bool are_cases_typed);

}  // namespace backlash::cli
