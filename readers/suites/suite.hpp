#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "cases/planned_case.hpp"

namespace backlash::readers {

struct CaseSelection {
    std::vector<std::string> cases;
    std::vector<std::string> suites;  // built-in names or files
    std::string filter;               // a regular expression, searched for in ids and names
    std::string driver;               // the kind of descriptors in benchdnn's files, where it cannot be told
};

/// Reads a suite, or one of benchdnn's batch files. Throws InputError with the file and line.
std::vector<PlannedCase> read_suite(const std::filesystem::path& file, const std::string& driver = "");

/// Whether it is more than one case's id: a benchdnn command, a verbose line, or the text of a suite.
bool is_pasted(const std::string& argument);
std::vector<PlannedCase> read_pasted(const std::string& text, const std::string& driver = "");

/// The cases as a suite file. Those that would be skipped are comments.
std::string to_suite(const std::vector<PlannedCase>& cases);

std::vector<std::string> built_in_suites(const std::filesystem::path& folder);

/// Keeps the cases whose id or name has a match. Throws InputError if none does.
void apply_filter(std::vector<PlannedCase>& cases, const std::string& filter);

/// The cases of a selection, in order. Throws InputError if one is malformed or none is left.
std::vector<PlannedCase> select_cases(const CaseSelection& selection,
                                      const std::filesystem::path& built_in_folder);

/// The same, where a case may also be a model. Those come first.
std::vector<PlannedCase> select_cases_and_models(CaseSelection selection,
                                                 const std::filesystem::path& built_in_folder);

}  // namespace backlash::readers
