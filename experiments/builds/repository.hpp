#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "experiments/process/process.hpp"
#include "records/samples/commit.hpp"

namespace backlash::experiments {

/// As a revision: the files as they stand, with what has not been committed.
inline constexpr const char* work_tree = ".";

/// The user's git repository, which is only ever read.
class Repository {
public:
    /// The one that the folder is in; an empty name is the current folder. Throws InputError if there is
    /// none.
    explicit Repository(const std::string& folder);
    static std::optional<Repository> around(const std::string& folder);
    /// Throws InputError, with the remedy, where there is one that git refuses for its owner.
    static void check_is_trusted(const std::string& folder);

    const std::filesystem::path& root() const { return root_; }

    /// For the work tree, the commit that it is on.
    std::optional<std::string> find(const std::string& revision) const;

    /// The same with its subject. Throws InputError, with the fix, for a revision that is not there.
    Commit resolve(const std::string& revision) const;

    enum class Follow { all_parents, first_parent };

    /// The commits that lead to `last` and not to `base`, parents first. Throws InputError if a shallow clone
    /// lacks some.
    std::vector<Commit> range(const std::optional<std::string>& base, const std::string& last,
                              Follow follow) const;

    /// Those of the commits that are here, and all that lead to them, parents first and without subjects.
    std::vector<Commit> ancestry(const std::vector<std::string>& ids) const;

private:
    Repository() = default;
    bool is_shallow() const;

    std::filesystem::path root_;
};

/// All that git prints, without the last newline. Throws MeasurementError if it fails.
std::string git(const std::filesystem::path& folder, const std::vector<std::string>& arguments);

/// Its last line, which comes after any warning; nothing if it fails.
std::optional<std::string> ask_git(const std::filesystem::path& folder,
                                   const std::vector<std::string>& arguments);

/// The entries that it prints with -z, and none of its warnings.
std::vector<std::string> git_list(const std::filesystem::path& folder,
                                  const std::vector<std::string>& arguments);

/// Unsets what, in a git hook, would point every command at the user's repository.
Environment outside_any_repository();

}  // namespace backlash::experiments
