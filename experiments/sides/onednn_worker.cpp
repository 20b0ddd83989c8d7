#include "experiments/sides/onednn_worker.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/errors.hpp"
#include "base/fingerprint.hpp"
#include "base/text.hpp"
#include "experiments/builds/cache.hpp"
#include "experiments/builds/toolchain.hpp"
#include "probes/process/installation.hpp"
#include "readers/text/pattern.hpp"
#include "records/samples/machine.hpp"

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
bool suits_built_in_adapter(const fs::path& library) {
    const std::vector<std::string> parts =
        split(fs::canonical(library).filename().string(), '.');  // libdnnl.so.3.13
    return parts.size() >= 4 && to_integer(parts[2]) == BACKLASH_ONEDNN_MAJOR &&
           to_integer(parts[3]) >= BACKLASH_ONEDNN_MINOR;
}

std::vector<fs::path> header_folders(const fs::path& prefix) {
    std::vector<fs::path> folders{prefix / "include"};
    constexpr std::string_view source_key = "CMAKE_HOME_DIRECTORY:INTERNAL=";
    for (const std::string& line : words(try_read(prefix / "CMakeCache.txt").value_or(""), "\n")) {
        if (line.starts_with(source_key)) {
            folders.push_back(fs::path(line.substr(source_key.size())) / "include");
        }
    }
    if (std::ranges::none_of(
            folders, [](const fs::path& folder) { return fs::exists(folder / "oneapi/dnnl/dnnl.hpp"); })) {
        throw InputError(
            "{} has no include/oneapi/dnnl/dnnl.hpp, which an adapter for it is built from; "
            "oneDNN 2.3 and later have one",
            prefix.string());
    }
    return folders;
}

std::set<fs::path> files_in(const fs::path& folder) {
    std::error_code absent;
    const fs::recursive_directory_iterator walk(folder, absent);
    return {fs::begin(walk), fs::end(walk)};
}

void require_openmp(const std::vector<fs::path>& headers) {
    readers::Pattern runtime(R"(#define DNNL_CPU_RUNTIME DNNL_RUNTIME_(\w+))");
    for (const fs::path& folder : headers) {
        const std::string configuration = try_read(folder / "oneapi/dnnl/dnnl_config.h").value_or("");
        if (runtime.find_in(configuration) && runtime.group(1) != "OMP") {
            throw MeasurementError(unsupported_threading(std::string(runtime.group(1))));
        }
    }
}

/// Changes with anything that the adapter is compiled from or with.
std::string cache_key(const std::vector<fs::path>& headers) {
    std::vector<fs::path> folders;
    for (const char* own : {"base", "cases", "kernels/adapter"}) {
        folders.push_back(probes::installation::sources() / own);
    }
    for (const fs::path& folder : headers) folders.push_back(folder / "oneapi/dnnl");
    std::string sources = toolchain_fingerprint();
    for (const fs::path& folder : folders) {
        for (const fs::path& file : files_in(folder)) {
            // It names the commit, and the adapter does not depend on that.
            if (file.filename() != "dnnl_version_hash.h") sources += try_read(file).value_or("");
        }
    }
    return fingerprint_text(sources);
}

/// Gives the folder that has it.
fs::path cached_adapter(const fs::path& prefix, const fs::path& library, Progress& progress) {
    constexpr const char* name = "libbacklash-onednn.so";
    const std::vector<fs::path> headers = header_folders(prefix);
    require_openmp(headers);
    fs::path folder = cache_folder("workers") / cache_key(headers);
    if (fs::exists(folder / name)) return folder;
    const FileHandle held = lock_folder(folder);
    if (fs::exists(folder / name)) return folder;

    progress.note(fmt::format("Compiling an adapter for {}. This takes some seconds, and is done once.",
                              prefix.string()));
    const BuildFolder scratch;
    const fs::path sources = fs::canonical(probes::installation::sources());
    // As one file, the headers are read once.
    std::vector<std::string> command = cxx_compiler();
    command.insert(command.end(),
                   {"-std=c++20", "-O1", "-shared", "-fPIC", "-o", scratch.tree() / name, "-I", sources});
    for (const fs::path& include : headers) command.insert(command.end(), {"-isystem", include});
    for (const fs::path& file : files_in(sources / "kernels/adapter")) {
        if (file.extension() == ".cpp") command.insert(command.end(), {"-include", file});
    }
    // No run path: prefixes with the same headers share it.
    command.insert(command.end(), {"-x", "c++", "/dev/null", "-L", library.parent_path(), "-ldnnl"});
    fs::create_directories(scratch.tree());
    run_to_end({command}, "compiling an adapter for " + prefix.string());
    fs::rename(scratch.tree() / name, folder / name);
    return folder;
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
    // The whole folder, since a prebuilt library may need the libstdc++ and libgomp beside it.
    Command command{{probes::installation::worker()}};
    fs::path folders = library.parent_path();
    if (!suits_built_in_adapter(library)) {
        folders = cached_adapter(fs::canonical(prefix), library, progress).string() + ":" + folders.string();
    }
    put_first(command.environment, "LD_LIBRARY_PATH", folders);
    return {command, fs::canonical(library), true};
}

}  // namespace backlash::experiments
