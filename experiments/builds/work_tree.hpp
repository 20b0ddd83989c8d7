#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace backlash::experiments {

/// The user's files as they stand, also in submodules. What earlier builds made of them is left out.
class WorkTree {
public:
    /// `artifact` is from the root.
    WorkTree(std::filesystem::path root, const std::filesystem::path& artifact);

    /// The same until a file changes; nothing if all is committed.
    std::optional<std::string> draft() const;

    /// Whether any of the untracked files is for its owner alone.
    bool has_private_files() const;

    /// Makes a checkout with these files and their modes. git stores none of them.
    void copy_to(const std::filesystem::path& tree) const;

    /// Takes in the ignored files whose names are in a failed build's log, and gives them. To take all would
    /// bring in data sets, secrets and stale builds.
    std::vector<std::string> add_ignored_files_in(const std::string& log);

private:
    void add_repository(const std::filesystem::path& folder);
    bool is_source(const std::filesystem::path& file) const;
    bool is_product(const std::filesystem::path& file) const;

    std::filesystem::path root_;
    std::filesystem::path artifact_;
    // All from the root.
    std::vector<std::filesystem::path> repositories_;  // outer ones first
    std::vector<std::filesystem::path> tracked_;
    std::vector<std::filesystem::path> untracked_;
};

}  // namespace backlash::experiments
