#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace backlash::experiments {

/// Where the user may have a repository's objects: work trees and git folders. They are only read.
using Clones = std::vector<std::filesystem::path>;

/// A clone with that commit as its HEAD, and no files. It borrows the objects, so it costs nothing.
void clone_without_files(const std::filesystem::path& source, const std::string& commit,
                         const std::filesystem::path& tree);

/// The same with the commit's files, but not its submodules.
void check_out(const std::filesystem::path& source, const std::string& commit,
               const std::filesystem::path& tree);

struct Submodule {
    std::string path;
    std::string commit;
};

/// Those in the index of a checkout or work tree.
std::vector<Submodule> submodules_in(const std::filesystem::path& tree);

/// Fills it in, with those inside it: from the clones that belong to those of `tree`, else from its URL.
/// Throws BuildFailure if it cannot be had.
void check_out_submodule(const Clones& clones, const Submodule& submodule, const std::filesystem::path& tree);

void check_out_submodules(const Clones& clones, const std::filesystem::path& tree);

}  // namespace backlash::experiments
