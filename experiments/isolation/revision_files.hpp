#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace backlash::experiments {

/// What makes the user's work tree look like a checkout of another revision. Files that git does not track
/// stay, as they would with `git checkout`.
class RevisionFiles {
public:
    /// `checkout` must outlive this object. It is empty for the work tree itself.
    RevisionFiles(std::filesystem::path root, std::filesystem::path checkout);

    const std::filesystem::path& root() const { return root_; }

    /// A source that differs, if the work tree has what may have been compiled from it: a build, or a
    /// program among these words.
    std::optional<std::filesystem::path> stale_source(const std::vector<std::string>& typed) const;

private:
    friend class PrivateView;  // anywhere else, `lay_out` would destroy the user's work

    struct File {
        std::filesystem::path path;
        std::optional<std::filesystem::file_time_type>
            equal_at;  // the time of the user's, if that is the same
    };

    void lay_out() const;

    std::filesystem::path root_;
    std::filesystem::path checkout_;
    // All from the root.
    std::vector<File> files_;
    std::vector<std::filesystem::path> built_folders_;
    std::vector<std::filesystem::path> unwanted_;
    std::vector<std::filesystem::path> untracked_;
};

}  // namespace backlash::experiments
