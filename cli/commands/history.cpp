// The commands that look at a history, or mark it.

#include <fmt/core.h>

#include <algorithm>

#include "base/errors.hpp"
#include "base/masking.hpp"
#include "cli/commands/commands.hpp"
#include "cli/commands/history_place.hpp"
#include "cli/output.hpp"
#include "cli/terminal.hpp"
#include "records/samples/masked_record.hpp"
#include "reports/formats/history_csv.hpp"

namespace backlash::cli {
namespace {

std::vector<Option> with_choosing_options(std::vector<Option> own) {
    own.insert(own.end(), {{"filter", "REGEX", "keep the cases whose id has a match"},
                           {"machine", "TEXT", "keep the machines whose key has this in it"},
                           {"threads", "N", "keep those with so many threads"},
                           {"branch", "REVISION", "the line of commits to follow (default: HEAD)"}});
    return with_history_options(own);
}

void refuse_arguments(const Arguments& arguments) {
    if (!arguments.positional().empty()) {
        throw InputError("'{}' is no option; name a history with --db, and cases with --filter",
                         arguments.positional().front());
    }
}

int show_history(const Arguments& arguments) {
    refuse_arguments(arguments);
    const Output output(arguments);
    const Project project(arguments);
    const HistoryPlace place(project);
    output.protect(place.file());
    return output.deliver(place.report_on(store::HistoryStore(place.file(), store::Opening::existing)));
}

int export_history(const Arguments& arguments) {
    refuse_arguments(arguments);
    const Output output(arguments);
    const Project project(arguments);
    const HistoryPlace place(project);
    output.protect(place.file());
    const store::HistoryStore store(place.file(), store::Opening::existing);
    // Those of other branches come last.
    Named<Commit> by_id;
    for (const auto& some : {place.plan_for(store).commits, store.commits()}) {
        for (const Commit& commit : some) by_id[commit.id] = commit;
    }
    std::vector<Commit> commits;
    for (const auto& [id, commit] : by_id) commits.push_back(commit);
    std::vector<HistorySeries> all = place.series_in(store, commits);
    for (HistorySeries& series : all) series = std::get<HistorySeries>(masked_entry(std::move(series)));
    for (Commit& commit : commits) commit.subject = masked(commit.subject);
    output.write(reports::render_history_csv(commits, all));
    return exit_status::fine;
}

int accept_change(const Arguments& arguments) {
    std::vector<std::string> given = arguments.positional();
    if (arguments.has("commit")) given.insert(given.begin(), arguments.text("commit"));
    if (given.empty()) throw InputError("history accept takes a commit, and then any cases");
    const Project project(arguments);
    const HistoryPlace place(project);
    store::HistoryStore store(place.file(), store::Opening::existing);
    const std::string commit = place.stored_commit(given.front(), store);
    std::vector<std::string> cases(given.begin() + 1, given.end());
    const std::vector<HistorySeries> all = store.series(store.commits());
    for (const std::string& id : cases) {
        if (std::ranges::count(all, id, &HistorySeries::case_) > 0) continue;
        throw InputError("the history has no case '{}'; give it as history show names it", id);
    }
    if (cases.empty()) cases.emplace_back();
    for (const std::string& id : cases) {
        const Acceptance acceptance{commit, id, arguments.has("creep"), arguments.text("note")};
        if (!arguments.has("undo")) {
            store.accept(acceptance);
        } else if (!store.withdraw(acceptance)) {
            throw InputError("that was not accepted; give the commit, the cases and --creep as you did then");
        }
    }
    tell(fmt::format("{} {} is {}", arguments.has("creep") ? "Creep up to" : "A step at", short_id(commit),
                     arguments.has("undo") ? "open again" : "accepted"));
    return exit_status::fine;
}

}  // namespace

std::vector<Subcommand> history_commands() {
    std::vector<Option> run =
        with_choosing_options({{"threshold", "PERCENT", "the least change that matters (default: 2%)"},
                               {"record", "FILE", "keep what was analysed, for backlash report"}});
    for (const Option& option : output_options()) run.push_back(option);
    return {history_add_command(),
            history_remove_command(),
            {.name = "history show",
             .summary = "Report steps, creep and widening gaps over the commits",
             .options = run,
             .examples = {"backlash history show", "backlash history show --filter conv --output history.md"},
             .run = show_history},
            {.name = "history accept",
             .usage = "COMMIT [CASE...]",
             .summary = "Mark the slowdown at a commit as intended",
             .options = with_history_options(
                 {{"commit", "ID", "another way to give the commit"},
                  {"creep", "", "accept the creep up to the commit, and not a step at it"},
                  {"note", "TEXT", "the reason, which reports show"},
                  {"undo", "", "take that back"}}),
             .examples = {"backlash history accept HEAD --note 'now exact'",
                          "backlash history accept HEAD ip:mb64ic800oc500 --creep"},
             .run = accept_change},
            {.name = "history export",
             .summary = "Write every timing as CSV",
             .options = with_choosing_options({{"output", "FILE", "write it to this file"}}),
             .examples = {"backlash history export --output history.csv"},
             .run = export_history},
            history_backfill_command()};
}

}  // namespace backlash::cli
