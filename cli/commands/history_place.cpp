#include "cli/commands/history_place.hpp"

#include <set>

#include "analyzers/analysis.hpp"
#include "analyzers/history/commit_line.hpp"
#include "base/errors.hpp"
#include "base/figures.hpp"
#include "base/text.hpp"
#include "cli/commands/history_file.hpp"
#include "cli/measuring.hpp"
#include "records/samples/masked_record.hpp"

namespace backlash::cli {

HistoryPlace::HistoryPlace(const Project& project)
    : project_(project),
      repository_(project.arguments.has("repo") ? experiments::Repository(project.arguments.text("repo"))
                                                : experiments::Repository::around("")),
      file_(settle_history_file(project.arguments, repository_)) {
    if (!repository_ && !project.arguments.has("db")) experiments::Repository::check_is_trusted("");
    check_apart("--record", project.arguments.text("record"), file_);
}

std::string HistoryPlace::stored_commit(const std::string& name, const store::HistoryStore& store) const {
    const std::vector<Commit> commits = store.commits();
    const auto is_named = [&](const Commit& commit) {
        return commit.id == name || short_id(commit.id) == name;
    };
    if (const auto found = std::ranges::find_if(commits, is_named); found != commits.end()) return found->id;
    std::string id = commit_named(name).id;
    if (std::ranges::count(commits, id, &Commit::id) > 0) return id;
    throw InputError("{} has no result of '{}'; give a commit as history show names it", file_.string(),
                     name);
}

Commit HistoryPlace::commit_named(const std::string& name) const {
    if (!repository_ && name.starts_with("HEAD")) experiments::Repository::check_is_trusted("");
    if (!repository_) return {name};
    // A database elsewhere may have nothing to do with the repository that we happen to be in.
    const bool is_ours = project_.arguments.has("repo") || !project_.arguments.has("db") ||
                         through_links(file_).string().starts_with((repository_->root() / "").string());
    return is_ours || repository_->find(name) ? repository_->resolve(name) : Commit{name};
}

HistoryPlan HistoryPlace::plan_for(const store::HistoryStore& store) const {
    const Arguments& arguments = project_.arguments;
    HistoryPlan plan{.commits = store.commits(),
                     .case_thresholds = project_.case_thresholds,
                     .acceptances = store.acceptances()};
    plan.threshold = arguments.share("threshold").value_or(plan.threshold);
    if (!repository_) {
        if (arguments.has("branch")) {
            throw InputError("--branch needs a git repository; name one with --repo");
        }
        return plan;
    }
    const std::string tip = arguments.has("branch") ? repository_->resolve(arguments.text("branch")).id
                                                    : repository_->find("HEAD").value_or("");
    std::vector<std::string> ids;
    for (const Commit& commit : plan.commits) ids.push_back(commit.id);
    ids.push_back(tip);
    plan.commits = analyzers::line_of_commits(plan.commits, repository_->ancestry(ids), tip);
    plan.commits_aside = ids.size() - 1 - plan.commits.size();
    return plan;
}

std::vector<HistorySeries> HistoryPlace::series_in(const store::HistoryStore& store,
                                                   const std::vector<Commit>& commits) const {
    const Arguments& arguments = project_.arguments;
    std::vector<HistorySeries> all = store.series(commits);
    if (all.empty()) return all;
    std::vector<PlannedCase> cases;
    std::set<std::string> machines;
    for (const HistorySeries& series : all) {
        cases.push_back({series.case_});
        machines.insert(series.machine);
    }
    readers::apply_filter(cases, arguments.text("filter"));
    std::set<std::string> ids;
    for (const PlannedCase& planned : cases) ids.insert(planned.id);
    const std::string threads =
        arguments.is_typed("threads") ? ", " + counted(*arguments.count("threads"), "thread") : "";
    std::erase_if(all, [&](const HistorySeries& series) {
        return !ids.contains(series.case_) || !contains(series.machine, arguments.text("machine")) ||
               !series.machine.ends_with(threads);
    });
    if (all.empty()) {
        throw InputError("no such case was measured on that machine; the machines are " +
                         join({machines.begin(), machines.end()}, "; "));
    }
    return all;
}

Report HistoryPlace::report_on(const store::HistoryStore& store, const std::optional<Shard>& shard) const {
    const std::string record_path = project_.arguments.text("record");
    Recorder recorder(record_path.empty() ? no_record : record_path, "history");
    Record record = recorder.record();
    if (shard) record.entries.emplace_back(*shard);
    const HistoryPlan plan = plan_for(store);
    record.entries.emplace_back(plan);
    for (HistorySeries& series : series_in(store, plan.commits)) {
        record.entries.emplace_back(std::move(series));
    }
    record.entries.emplace_back(End{});
    record = masked_record(std::move(record));
    if (!record_path.empty()) recorder.add_all(record);
    recorder.throw_if_incomplete();
    return analyzers::analyse(record);
}

Option database_option() {
    return {"db", "FILE", "the history (default: the repository's, else .backlash/history.db)"};
}

std::vector<Option> with_history_options(std::vector<Option> own) {
    own.insert(own.end(),
               {database_option(), {"repo", "DIR", "the git repository (default: the current one, if any)"}});
    return own;
}

}  // namespace backlash::cli
