#pragma once

#include "cli/options/arguments.hpp"
#include "cli/options/base_settings.hpp"
#include "experiments/compare/comparison.hpp"

namespace backlash::cli {

/// A command's arguments, with what backlash.toml says in place of those that were not given.
struct Project {
    /// Looks from --repo, or the current folder, up to the top of its repository. Throws InputError, with the
    /// line, for a file that is malformed or has an unknown key.
    explicit Project(Arguments given);

    /// For a comparison of two sides, whose cases follow the first `skipped` arguments. If the base is a
    /// revision, its file holds.
    Project(Arguments given, const std::string& base, const std::string& changed, std::ptrdiff_t skipped);

    /// Those of the command line after the first `skipped` arguments, else those of the file. Models
    /// are among them.
    readers::CaseSelection cases(std::ptrdiff_t skipped) const;

    /// The command that was typed, or else the file's, unless cases were typed.
    std::optional<experiments::JobRecipe> job(std::ptrdiff_t skipped) const;

    experiments::CompareSettings compare_settings(std::ptrdiff_t skipped) const;
    experiments::CompareSettings compare_settings(std::ptrdiff_t skipped, bool of_commands) const;
    experiments::BuildRecipe recipe(std::ptrdiff_t skipped) const;

    Arguments arguments;
    Named<double> case_thresholds;

private:
    void obey(BaseSettings settings);

    BaseSettings settings_;
};

/// The command's own options, and then those that compare and build revisions.
std::vector<Option> with_comparing_options(std::vector<Option> own);

}  // namespace backlash::cli
