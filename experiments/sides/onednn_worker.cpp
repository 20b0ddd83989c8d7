#include "experiments/sides/onednn_worker.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/errors.hpp"
#include "base/fingerprint.hpp"
#include "base/text.hpp"
#include "experiments/builds/cache.hpp"
#include "experiments/builds/toolchain.hpp"
#include "experiments/isolation/kept_process.hpp"
#include "probes/machine/topology.hpp"
#include "probes/process/installation.hpp"

namespace backlash::experiments {
namespace {

namespace fs = std::filesystem;

fs::path find_library(const fs::path& prefix) {
    if (auto library = onednn_library_in(prefix)) return *library;
    throw InputError(
        "{} has no libdnnl.so in lib, lib64 or src; give the prefix of an install, or a build tree, with a "
        "shared library",
        prefix.string());
}

/// Within a major version, a program built on older headers runs on a newer library.
bool suits_built_in_worker(const fs::path& library) {
    const std::vector<std::string> parts =
        split(fs::canonical(library).filename().string(), '.');  // libdnnl.so.3.13
    return parts.size() >= 4 && to_integer(parts[2]) == BACKLASH_ONEDNN_MAJOR &&
           to_integer(parts[3]) >= BACKLASH_ONEDNN_MINOR;
}

std::vector<fs::path> header_folders(const fs::path& prefix) {
    std::vector<fs::path> folders{prefix / "include/oneapi/dnnl"};
    constexpr std::string_view source_key = "CMAKE_HOME_DIRECTORY:INTERNAL=";
    for (const std::string& line : words(try_read(prefix / "CMakeCache.txt").value_or(""), "\n")) {
        if (line.starts_with(source_key)) {
            folders.push_back(fs::path(line.substr(source_key.size())) / "include/oneapi/dnnl");
        }
    }
    if (std::ranges::none_of(folders,
                             [](const fs::path& folder) { return fs::exists(folder / "dnnl.hpp"); })) {
        throw InputError(
            "{} has no include/oneapi/dnnl/dnnl.hpp, which a worker for it is built from; "
            "oneDNN 2.3 and later have one",
            prefix.string());
    }
    return folders;
}

/// Changes with anything that the worker is compiled from or with.
std::string cache_key(const fs::path& prefix) {
    std::vector<fs::path> folders = header_folders(prefix);
    for (const char* own : {"base", "cases", "cmake", "kernels", "probes", "records"}) {
        folders.push_back(probes::installation::worker_source() / own);
    }
    std::string sources = toolchain_fingerprint();
    for (const fs::path& folder : folders) {
        std::error_code absent;
        const fs::recursive_directory_iterator walk(folder, absent);
        for (const fs::path& file : std::set<fs::path>(fs::begin(walk), fs::end(walk))) {
            // It names the commit, and the worker does not depend on that.
            if (file.filename() != "dnnl_version_hash.h") sources += try_read(file).value_or("");
        }
    }
    return fingerprint_text(sources);
}

fs::path cached_worker(const fs::path& prefix, Progress& progress) {
    const std::string key = cache_key(prefix);
    const fs::path folder = cache_folder("workers") / key;
    fs::path worker = folder / "backlash-worker";
    if (fs::exists(worker)) return worker;
    const FileHandle held = lock_folder(folder);
    if (fs::exists(worker)) return worker;

    progress.note(fmt::format("Building a worker for {}. This takes a minute or two, and is done once.",
                              prefix.string()));
    const BuildFolder scratch;
    const fs::path build = scratch.tree();
    const std::string purpose = "building a worker for " + prefix.string();
    // No run path: prefixes with the same headers share this worker.
    run_to_end({{"cmake", "-S", fs::canonical(probes::installation::worker_source()), "-B", build,
                 "-DCMAKE_BUILD_TYPE=Release", "-DCMAKE_SKIP_RPATH=ON", "-DBACKLASH_WORKER_ONLY=ON",
                 "-DBACKLASH_ONEDNN=" + prefix.string()}},
               purpose);
    run_with_keeper(
        {{"cmake", "--build", build, "--parallel", std::to_string(probes::Topology().cpus().size())}},
        purpose);
    fs::rename(build / "libexec/backlash/backlash-worker", worker);
    return worker;
}

}  // namespace

std::optional<fs::path> onednn_library_in(const fs::path& prefix) {
    for (const char* folder : {"lib", "lib64", "lib/" BACKLASH_LIBRARY_ARCHITECTURE, "src"}) {
        std::error_code ignored;
        if (fs::path library = prefix / folder / "libdnnl.so"; fs::exists(library, ignored)) return library;
    }
    return std::nullopt;
}

WorkerProgram onednn_worker(const std::string& prefix, Progress& progress) {
    if (prefix.empty() || prefix == "system") {
        return {.command = {{probes::installation::worker()}}, .is_built_in = true};
    }

    const fs::path library = fs::absolute(find_library(prefix));
    const fs::path worker = suits_built_in_worker(library) ? probes::installation::worker()
                                                           : cached_worker(fs::canonical(prefix), progress);
    // The whole folder, since a prebuilt library may need the libstdc++ and libgomp beside it.
    Command command{{worker}};
    put_first(command.environment, "LD_LIBRARY_PATH", library.parent_path());
    return {command, fs::canonical(library), true};
}

}  // namespace backlash::experiments
