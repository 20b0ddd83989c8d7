#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "experiments/builds/cache.hpp"
#include "experiments/process/process.hpp"
#include "experiments/progress.hpp"

namespace backlash::experiments {

/// How to start a worker, and which library it must then have loaded.
struct WorkerProgram {
    Command command;
    std::optional<std::filesystem::path> library;
    bool is_built_in = false;
    std::shared_ptr<const BuildFolder> hold;  // on the build that it comes from
};

std::optional<std::filesystem::path> onednn_library_in(const std::filesystem::path& prefix);

/// The worker for a oneDNN install or build tree; empty or "system" for the one that backlash was built with.
/// Where the built-in worker will not do, one is built into the cache, once for each toolchain. Throws
/// InputError if the folder has no oneDNN, and MeasurementError if the build fails.
WorkerProgram onednn_worker(const std::string& prefix, Progress& progress);

}  // namespace backlash::experiments
