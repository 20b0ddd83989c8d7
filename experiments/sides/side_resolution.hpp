#pragma once

#include "experiments/builds/build.hpp"
#include "experiments/sides/onednn_worker.hpp"
#include "records/samples/entries.hpp"

namespace backlash::experiments {

struct JobProgram;

struct ResolvedSide {
    SideInfo info;
    WorkerProgram program;                  // for saved results, just their file
    std::shared_ptr<const JobProgram> job;  // in place of that, for a command
};

ResolvedSide side_of_revision(const std::string& revision, const BuildRecipe& recipe, Progress& progress,
                              const Named<std::string>& environment = {});

/// In the user's files as they stand.
ResolvedSide side_of_command(const std::string& label, const JobRecipe& recipe,
                             const Named<std::string>& environment);

/// Of a revision's artifact and toolchain. Earlier measurements of a range are only taken up while it is the
/// same, so that whatever has changed the build, none of them is stale.
std::string fingerprint_of_build(const ResolvedSide& side);

/// Throws InputError if it was taken for saved results only because it may not be executed.
void check_is_no_program(const ResolvedSide& side);

/// Throws InputError if it names no side at all.
bool names_a_revision(const std::string& typed, const BuildRecipe& recipe);

/// Changes when the program, or the library in the folder, is replaced.
std::string stamp_of(const std::string& path);

/// Works out what a side is, and builds it if it is a revision.
ResolvedSide resolve_side(const std::string& typed, const Named<std::string>& environment,
                          const BuildRecipe& recipe, Progress& progress);

}  // namespace backlash::experiments
