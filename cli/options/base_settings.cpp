#include "cli/options/base_settings.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "experiments/builds/checkout.hpp"
#include "experiments/builds/repository.hpp"
#include "probes/process/installation.hpp"

namespace backlash::cli {
namespace {

namespace fs = std::filesystem;

std::vector<PlannedCase> cases_in_suites(const ProjectFile& file, const std::string& driver) {
    if (file.cases.suites.empty()) return {};
    return readers::select_cases({.suites = file.cases.suites, .driver = driver},
                                 probes::installation::suites());
}

/// By its path, since a file of the change could take its name.
std::string built_in_suite(const std::string& name) {
    return probes::installation::suites() / (name + ".suite");
}

const experiments::BuildFolder& new_folder(BaseSettings& settings) {
    return *settings.folders.emplace_back(std::make_shared<const experiments::BuildFolder>());
}

std::string write_suite(const std::vector<PlannedCase>& cases, BaseSettings& settings) {
    const fs::path file = new_folder(settings).path() / "cases.suite";
    replace_file(file, readers::to_suite(cases));
    return file;
}

/// The files of a repository's revisions. They are checked out, since a suite may include others, or be a
/// link.
class ProjectFiles {
public:
    ProjectFiles(const experiments::Repository& repository, fs::path start, BaseSettings& settings)
        : repository_(repository), start_(std::move(start)), settings_(settings) {}

    /// What is no commit stands for the work tree.
    fs::path tree_of(const std::string& revision) {
        const auto commit = revision == experiments::work_tree ? std::nullopt : repository_.find(revision);
        if (!commit) return repository_.root();
        if (!trees_.contains(*commit)) {
            experiments::check_out(repository_.root(), *commit,
                                   trees_[*commit] = new_folder(settings_).tree());
        }
        return trees_.at(*commit);
    }

    std::optional<ProjectFile> file_of(const std::string& revision) {
        const fs::path tree = tree_of(revision);
        std::optional<ProjectFile> file = read(tree, revision);
        const auto is_found = [](const std::string& suite) { return fs::path(suite).is_absolute(); };
        if (!file || std::ranges::all_of(file->cases.suites, is_found) || tree == repository_.root()) {
            return file;
        }
        if (with_submodules_.insert(tree).second) {
            experiments::check_out_submodules({repository_.root()}, tree);
        }
        return read(tree, revision);
    }

private:
    std::optional<ProjectFile> read(const fs::path& tree, const std::string& revision) const {
        try {
            std::optional<ProjectFile> file = ProjectFile::around(tree / start_);
            if (!file) return file;
            for (std::string& suite : file->cases.suites) {
                if (is_one_of(suite, readers::built_in_suites(probes::installation::suites()))) {
                    suite = built_in_suite(suite);
                }
            }
            return file;
        } catch (const InputError& error) {
            throw InputError("at {}, {}", short_id(revision), error.what());
        }
    }

    const experiments::Repository& repository_;
    fs::path start_;
    BaseSettings& settings_;
    std::map<std::string, fs::path> trees_;
    std::set<fs::path> with_submodules_;
};

/// "cases" stands for the suites too, which go by what they hold.
std::vector<std::string> keys_that_differ(const ProjectFile& one, const ProjectFile& other,
                                          const std::string& driver, bool with_cases) {
    std::vector<std::string> keys;
    for (const char* key : {"build", "artifact", "command", "threshold", "budget", "duration", "threads"}) {
        if (one.flags.value_or(key, "") != other.flags.value_or(key, "")) keys.emplace_back(key);
    }
    if (one.case_thresholds != other.case_thresholds) keys.emplace_back("thresholds");
    if (with_cases &&
        (one.cases.cases != other.cases.cases || readers::to_suite(cases_in_suites(one, driver)) !=
                                                     readers::to_suite(cases_in_suites(other, driver)))) {
        keys.emplace_back("cases");
    }
    return keys;
}

void take_key(const std::string& key, const ProjectFile& from, ProjectFile& to) {
    if (key == "cases") {
        to.cases = from.cases;
    } else if (key == "thresholds") {
        to.case_thresholds = from.case_thresholds;
    } else {
        to.flags[key] = from.flags.value_or(key, "");
    }
}

std::set<std::string> case_ids_in(const ProjectFile& file, const std::string& driver) {
    std::set<std::string> ids(file.cases.cases.begin(), file.cases.cases.end());
    for (const PlannedCase& planned : cases_in_suites(file, driver)) ids.insert(planned.id);
    return ids;
}

/// Gives whether the change would have dropped any.
bool add_cases(const ProjectFile& change, const std::string& driver, BaseSettings& settings) {
    const std::set<std::string> before = case_ids_in(settings.file, driver);
    const std::set<std::string> after = case_ids_in(change, driver);
    readers::CaseSelection& cases = settings.file.cases;
    std::set<std::string> known = before;
    if (before.empty()) {
        settings.keeps_usual_cases = true;
        cases.suites = {built_in_suite("demo")};
        known = case_ids_in(settings.file, driver);
    }
    for (const std::string& id : change.cases.cases) {
        if (known.insert(id).second) cases.cases.push_back(id);
    }
    std::vector<PlannedCase> added = cases_in_suites(change, driver);
    std::erase_if(added, [&](const PlannedCase& planned) {
        return planned.skipped || !known.insert(planned.id).second;
    });
    if (!added.empty()) cases.suites.push_back(write_suite(added, settings));
    return before.empty() || !std::ranges::includes(after, before);
}

/// A flag chooses the suite, but if that is in the repository, the change may have taken cases out of it.
void restore_cases(const fs::path& before, const fs::path& after, const std::string& driver,
                   BaseSettings& settings) {
    if (!fs::is_regular_file(before) || !fs::is_regular_file(after)) return;
    std::set<std::string> kept = case_ids_in({.cases = {.suites = {after}}}, driver);
    std::vector<PlannedCase> dropped = readers::read_suite(before, driver);
    std::erase_if(dropped,
                  [&](const PlannedCase& planned) { return planned.skipped || kept.contains(planned.id); });
    if (!dropped.empty()) settings.restored_suites.push_back(write_suite(dropped, settings));
}

/// A commit's build is part of it, as its Makefile is: other flags there may be the very regression.
auto own_build_but_for(const std::vector<std::string>& chosen, const fs::path& start) {
    return [=](const fs::path& tree, experiments::BuildRecipe& recipe) {
        try {
            const ProjectFile own = ProjectFile::around(tree / start).value_or(ProjectFile{});
            if (!is_one_of("build", chosen)) recipe.command = own.flags.value_or("build", recipe.command);
            if (!is_one_of("artifact", chosen)) {
                recipe.artifact = own.flags.value_or("artifact", recipe.artifact);
            }
        } catch (const InputError& error) {
            throw BuildFailure(error.what());
        }
    };
}

}  // namespace

BaseSettings settings_between(const std::string& base, const std::string& changed, const Arguments& arguments,
                              const ProjectFile& here, bool are_cases_typed) {
    BaseSettings settings{here};
    const std::string folder = arguments.text("repo");
    const auto repository = experiments::Repository::around(folder);
    if (!repository || !repository->find(base)) return settings;

    const std::string driver = arguments.text("driver");
    const fs::path start =
        through_links(folder.empty() ? "." : folder).lexically_relative(repository->root());
    ProjectFiles files(*repository, start, settings);
    for (const std::string& suite : arguments.all("suite")) {
        const fs::path inside = through_links(suite).lexically_relative(repository->root());
        if (inside.empty() || *inside.begin() == "..") continue;
        restore_cases(files.tree_of(base) / inside, files.tree_of(changed) / inside, driver, settings);
    }
    const std::optional<ProjectFile> before = files.file_of(base);
    const std::optional<ProjectFile> after = files.file_of(changed);
    if (!before && !after) return settings;

    std::vector<std::string> chosen;
    if (changed != experiments::work_tree && base != experiments::work_tree && ProjectFile::around(folder)) {
        chosen =
            keys_that_differ(here, files.file_of("HEAD").value_or(ProjectFile{}), driver, !are_cases_typed);
    }
    settings.file = before.value_or(ProjectFile{});
    const ProjectFile change = after.value_or(ProjectFile{});
    settings.changed_keys = keys_that_differ(settings.file, change, driver, !are_cases_typed);
    for (const std::string& key : chosen) take_key(key, here, settings.file);
    std::erase_if(settings.changed_keys, [&](const std::string& key) {
        return is_one_of(key, chosen) || arguments.has(key) ||
               (key == "cases" && !add_cases(change, driver, settings));
    });

    // These say how to build and where to store, so the base need not have known them.
    for (const char* key : {"build", "artifact"}) {
        if (arguments.has(key)) chosen.emplace_back(key);
        if (settings.file.flags.contains(key)) continue;
        settings.file.flags[key] = change.flags.value_or(key, here.flags.value_or(key, ""));
        std::erase(settings.changed_keys, key);
    }
    if (!before) take_key("command", change.flags.contains("command") ? change : here, settings.file);
    if (!before || !arguments.command().empty()) std::erase(settings.changed_keys, "command");
    take_key("db", here, settings.file);
    settings.adapt = own_build_but_for(chosen, start);
    return settings;
}

}  // namespace backlash::cli
