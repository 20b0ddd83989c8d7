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
/// The CMake project from which a worker for another oneDNN is built.
std::filesystem::path worker_source();
/// $BACKLASH_CACHE, or else backlash/ in the user's cache folder.
std::filesystem::path cache();

}  // namespace backlash::probes::installation
