#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "experiments/builds/cache.hpp"
#include "experiments/process/process.hpp"

namespace backlash::experiments {

/// A fingerprint of CXXFLAGS and the other variables that steer compilers; nothing if none is set.
std::optional<std::string> build_variables();

/// Changes with those, with the compilers that they and PATH lead to, and with the system's libraries. It
/// cannot see all that a user's build may read, so it never stands in for building a revision.
std::string toolchain_fingerprint();

/// The words of CXX, or else c++.
std::vector<std::string> cxx_compiler();

enum class Objects { are_kept, are_private };

/// What puts ccache, if it is installed, in front of the compilers of a build in that folder.
Environment with_ccache(const BuildFolder& folder, Objects objects);

}  // namespace backlash::experiments
