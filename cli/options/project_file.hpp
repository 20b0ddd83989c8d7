#pragma once

#include <filesystem>
#include <optional>

#include "base/fields.hpp"
#include "readers/suites/suite.hpp"

namespace backlash::cli {

/// What a backlash.toml says.
struct ProjectFile {
    /// Looks from the folder up to the top of its repository. Throws InputError, with the line, for a file
    /// that is malformed or has an unknown key.
    static std::optional<ProjectFile> around(const std::filesystem::path& folder);

    Named<std::string> flags;  // the keys that stand for one
    readers::CaseSelection cases;
    Named<double> case_thresholds;
};

}  // namespace backlash::cli
