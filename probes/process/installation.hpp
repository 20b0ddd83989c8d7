#pragma once

// Where the program's own files are. They are found from the running program, so that a build tree and an
// install, wherever it is moved, have one layout.

#include <filesystem>

namespace backlash::probes::installation {

std::filesystem::path program();
std::filesystem::path worker();
std::filesystem::path probe();
/// The folder for PYTHONPATH.
std::filesystem::path python_module();
std::filesystem::path suites();
/// The part of the sources that is used at run time: scripts, and the adapter for another oneDNN.
std::filesystem::path sources();
/// $BACKLASH_CACHE, or else backlash/ in the user's cache folder.
std::filesystem::path cache();

}  // namespace backlash::probes::installation
