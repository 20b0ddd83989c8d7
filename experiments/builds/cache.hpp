#pragma once

#include <filesystem>
#include <string>

#include "base/files.hpp"

namespace backlash::experiments {

/// Makes a folder of the cache, which only its owner can enter. Throws InputError.
std::filesystem::path cache_folder(const std::string& name);

/// Makes a folder in one of those, and waits until no other backlash works in it. The lock lasts as long as
/// the handle.
FileHandle lock_folder(const std::filesystem::path& folder);

/// An empty folder of the cache, which goes with this object. Making one clears those that killed runs left.
class BuildFolder {
public:
    BuildFolder();
    BuildFolder(const BuildFolder&) = delete;
    BuildFolder& operator=(const BuildFolder&) = delete;
    ~BuildFolder();

    const std::filesystem::path& path() const { return path_; }

    /// For the checkout.
    std::filesystem::path tree() const { return path_ / "tree"; }

private:
    std::filesystem::path path_;
    FileHandle owner_;
    /// Our children inherit it, so that compilers which outlive us never write into a later run's build.
    FileHandle name_;
};

}  // namespace backlash::experiments
