#pragma once

#include "cli/options/arguments.hpp"
#include "experiments/builds/repository.hpp"

namespace backlash::cli {

/// The history that --db names. Without that, a repository has one, in git's own folder, which all its work
/// trees share and `git clean` spares; any under .backlash/ becomes a part of it. Elsewhere it is the nearest
/// .backlash/history.db at or above the current folder.
std::filesystem::path settle_history_file(const Arguments& arguments,
                                          const std::optional<experiments::Repository>& repository);

}  // namespace backlash::cli
