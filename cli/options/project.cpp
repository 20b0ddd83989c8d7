#include "cli/options/project.hpp"

#include "base/text.hpp"
#include "cases/training/model_case.hpp"
#include "cases/training/models.hpp"
#include "cli/options/jobs.hpp"
#include "cli/options/measuring.hpp"
#include "cli/options/training.hpp"

namespace backlash::cli {

Project::Project(Arguments given) : arguments(std::move(given)) {
    obey({ProjectFile::around(arguments.text("repo")).value_or(ProjectFile{})});
}

Project::Project(Arguments given, const std::string& base, const std::string& changed, std::ptrdiff_t skipped)
    : arguments(std::move(given)) {
    const ProjectFile here = ProjectFile::around(arguments.text("repo")).value_or(ProjectFile{});
    const bool are_cases_typed =
        std::ssize(arguments.positional()) > skipped || arguments.has("suite") || arguments.has("model");
    obey(settings_between(base, changed, arguments, here, are_cases_typed));
}

void Project::obey(BaseSettings settings) {
    settings_ = std::move(settings);
    for (const auto& [key, value] : settings_.file.flags) {
        if (!value.empty()) arguments.fall_back_on(key, value);
    }
    case_thresholds = settings_.file.case_thresholds;
}

std::optional<experiments::JobRecipe> Project::job(std::ptrdiff_t skipped) const {
    const bool are_cases_typed = std::ssize(arguments.positional()) > skipped;
    if (!arguments.command().empty()) {
        if (are_cases_typed) {
            throw InputError("a command has no cases; leave out '{}'", arguments.positional().back());
        }
        return job_recipe(arguments, arguments.command());
    }
    const auto is_typed = [&](const char* flag) { return arguments.is_typed(flag); };
    if (!arguments.has("command") || are_cases_typed ||
        std::ranges::any_of(std::array{"suite", "model", "artifact"}, is_typed)) {
        return std::nullopt;
    }
    return job_recipe(arguments, through_shell(arguments.text("command")));
}

readers::CaseSelection Project::cases(std::ptrdiff_t skipped) const {
    readers::CaseSelection selection = read_case_selection(arguments, skipped);
    for (const std::string& model : arguments.all("model")) {
        selection.cases.push_back(id_of_model(read_model_job(arguments, model)));
    }
    if (selection.cases.empty() && selection.suites.empty()) {
        selection.cases = settings_.file.cases.cases;
        selection.suites = settings_.file.cases.suites;
    }
    for (std::string& id : selection.cases) {
        if (is_model(id) && has_training_options(arguments)) id = id_of_model(read_model_job(arguments, id));
    }
    for (const std::string& suite : settings_.restored_suites) selection.suites.push_back(suite);
    return selection;
}

experiments::CompareSettings Project::compare_settings(std::ptrdiff_t skipped) const {
    return compare_settings(skipped, job(skipped).has_value());
}

experiments::CompareSettings Project::compare_settings(std::ptrdiff_t skipped, bool of_commands) const {
    constexpr double budget_for_commands_ms = 120'000;
    check_job_options(arguments, of_commands);
    experiments::CompareSettings settings{
        .selection = of_commands ? readers::CaseSelection{} : cases(skipped),
        .testbed = read_testbed_settings(arguments),
        .case_thresholds = case_thresholds,
        .keeps_usual_cases = settings_.keeps_usual_cases,
        .changed_settings = settings_.changed_keys};
    if (!settings_.restored_suites.empty()) settings.changed_settings.emplace_back("cases");
    settings.threshold = arguments.share("threshold").value_or(settings.threshold);
    if (of_commands) settings.budget_ms = settings.budget_for_stalls_ms = budget_for_commands_ms;
    if (const auto ms = arguments.duration_ms("budget")) {
        settings.budget_ms = settings.budget_for_stalls_ms = settings.testbed.usual_patience_ms = *ms;
        constexpr double longest_search_ms = 300'000;
        if (*ms > budget_for_commands_ms) settings.search_ms = std::min(*ms, longest_search_ms);
    }
    settings.duration_ms = arguments.duration_ms("duration");
    std::vector<Job> jobs;
    for (const std::string& id : settings.selection.cases) {
        if (is_model(id)) jobs.push_back(job_of_model(id));
    }
    if (jobs.empty()) {
        refuse_training_options(arguments, "name one with --model");
    } else {
        settings.testbed.data = read_data_source(arguments);
        check_model_jobs(jobs, settings.testbed.data);
    }
    return settings;
}

experiments::BuildRecipe Project::recipe(std::ptrdiff_t skipped) const {
    return {arguments.text("repo"), arguments.text("build"), arguments.text("artifact"),
            cases(skipped),         settings_.adapt,         job(skipped)};
}

std::vector<Option> with_comparing_options(std::vector<Option> own) {
    const std::vector<Option> of_training = with_training_options(
        {{"model", "NAME",
          either(models().names()) + ";\nits training step is a case; can be given several times", true, "",
          models().names()},
         {"duration", "TIME", "also soak each case for this long, to judge drift and memory"}});
    own.insert(own.begin(), of_training.begin(), of_training.end());
    own.insert(own.end(),
               {{"threshold", "PERCENT", "the least change that matters (default: 2%)"},
                {"budget", "TIME",
                 "the time for each case; what one leaves goes to others\n(default: 30s, 1m while stalls are "
                 "suspected, 2m for commands)"},
                {"repo", "DIR", "the git repository (default: the current one)"},
                {"build", "COMMAND", "builds a checkout; not needed for oneDNN"},
                {"artifact", "PATH", "the worker, benchmark or oneDNN tree in a built checkout"},
                {"clean-builds", "", "no effect: every commit is built from nothing"}});
    std::ranges::copy(job_options(), std::back_inserter(own));
    return with_measuring_options(with_case_options(own));
}

}  // namespace backlash::cli
