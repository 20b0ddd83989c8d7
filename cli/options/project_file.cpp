#include "cli/options/project_file.hpp"

#include <fmt/core.h>
#include <toml++/toml.h>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "cases/training/model_case.hpp"
#include "cli/options/arguments.hpp"
#include "probes/machine/placement.hpp"
#include "readers/text/text_stream.hpp"

namespace backlash::cli {
namespace {

namespace fs = std::filesystem;

std::optional<fs::path> find_project_file(const fs::path& start) {
    std::error_code ignored;
    const fs::path first = through_links(start.empty() ? "." : start);
    for (fs::path folder = first;; folder = folder.parent_path()) {
        if (fs::exists(folder / "backlash.toml", ignored)) return folder / "backlash.toml";
        if (fs::exists(folder / ".git", ignored) || folder == folder.parent_path()) return std::nullopt;
    }
}

std::string text_of(const std::string& key, const toml::node& value) {
    if (const auto text = value.value_exact<std::string>()) return *text;
    // The reader of the flag will say what unit it lacks.
    if (const auto number = value.value<double>(); number && value.is_number()) {
        return fmt::format("{}", *number);
    }
    throw InputError(key + " takes text in quotes");
}

std::vector<std::string> texts_of(const std::string& key, const toml::node& value) {
    if (!value.is_array()) return {text_of(key, value)};
    std::vector<std::string> texts;
    for (const toml::node& item : *value.as_array()) texts.push_back(text_of(key, item));
    return texts;
}

/// Now, while the line is known.
std::string checked_flag(const std::string& key, std::string text) {
    if (key == "threshold") parse_share(key, text);
    if (key == "budget" || key == "duration") parse_duration_ms(key, text);
    if (key == "threads") probes::parse_thread_count(key, text);
    return text;
}

void take_setting(const std::string& key, const toml::node& value, const fs::path& folder,
                  ProjectFile& project) {
    if (key == "cases" || key == "model") {
        for (const std::string& id : texts_of(key, value)) {
            project.cases.cases.push_back(key == "model" ? id_of_model(job_of_model(id)) : id);
        }
    } else if (key == "suite") {
        for (const std::string& suite : texts_of(key, value)) {
            project.cases.suites.push_back(fs::is_regular_file(folder / suite) ? (folder / suite).string()
                                                                               : suite);
        }
    } else if (key == "thresholds") {
        if (!value.is_table()) {
            throw InputError(R"(thresholds is a table: [thresholds], then lines such as "conv:*" = "5%")");
        }
        for (const auto& [pattern, threshold] : *value.as_table()) {
            project.case_thresholds[pattern.str()] =
                parse_share("threshold", text_of("a threshold", threshold));
        }
    } else if (key == "command") {
        project.flags[key] = value.is_array() ? shell_line(texts_of(key, value)) : text_of(key, value);
    } else if (key == "db") {
        project.flags[key] = folder / text_of(key, value);
    } else if (is_one_of(key, {"build", "artifact", "threshold", "budget", "duration", "threads"})) {
        project.flags[key] = checked_flag(key, text_of(key, value));
    } else {
        throw InputError(
            "the key '{}' is unknown; use suite, cases, model, command, build, artifact, threshold, "
            "thresholds, "
            "budget, duration, threads or db",
            key);
    }
}

toml::table parse_project_file(const fs::path& file) {
    try {
        return toml::parse(readers::read_text(file));
    } catch (const toml::parse_error& error) {
        throw InputError("{}, line {}: {}", file.string(), error.source().begin.line, error.description());
    }
}

}  // namespace

std::optional<ProjectFile> ProjectFile::around(const fs::path& folder) {
    const auto file = find_project_file(folder);
    if (!file) return std::nullopt;
    ProjectFile project;
    const toml::table settings = parse_project_file(*file);
    for (const auto& [key, value] : settings) {
        try {
            take_setting(std::string(key.str()), value, file->parent_path(), project);
        } catch (const InputError& error) {
            throw InputError("{}, line {}: {}", file->string(), key.source().begin.line, error.what());
        }
    }
    return project;
}

}  // namespace backlash::cli
