#include <fmt/core.h>

#include <fstream>
#include <iomanip>

#include "analyzers/history/result.hpp"
#include "base/errors.hpp"
#include "base/figures.hpp"
#include "base/text.hpp"
#include "cli/commands/commands.hpp"
#include "cli/commands/history_place.hpp"
#include "cli/measuring.hpp"
#include "cli/options/reading.hpp"
#include "cli/terminal.hpp"
#include "probes/machine/placement.hpp"
#include "probes/machine/system.hpp"
#include "readers/input.hpp"
#include "records/samples/shards.hpp"

namespace backlash::cli {
namespace {

Record record_of(const readers::Reading& reading) {
    if (reading.record) return *reading.record;
    if (reading.lack) throw InputError("{} {}", reading.source.name, *reading.lack);
    Recorder recorder(no_record, "explain");
    reading.add_to(recorder);
    return recorder.record();
}

/// What the file leaves open is taken from this machine.
std::string machine_of(const readers::Reading& reading, const Record& record, const Arguments& arguments) {
    analyzers::MachineKey key = analyzers::machine_in(record);
    if (const auto& saved = reading.saved) {
        key = {saved->machine, saved->worker ? saved->worker->threads : std::nullopt};
    }
    if (key.processor.empty()) {
        const Machine here = probes::describe_machine(probes::Topology());
        key = {here.processor, key.threads.value_or(probes::choose_placement(here, {}, false).threads)};
    }
    if (arguments.has("machine")) key.processor = arguments.text("machine");
    if (arguments.has("threads")) {
        key.threads = probes::parse_thread_count("--threads", arguments.text("threads"));
    }
    return key.text();
}

Result result_of(const readers::Reading& reading, const Record& record, const Arguments& arguments) {
    check_one_machine(record, reading.source.name);
    Result result{machine_of(reading, record, arguments), "", analyzers::timings_in(record)};
    if (result.timings.empty()) throw InputError(reading.source.name + " holds no timing of one commit");
    result.digest = analyzers::digest_of(result);
    return result;
}

std::string result_id(const std::string& digest) {
    return digest.substr(0, 8);
}

/// Outside a repository a name such as v1.2 may stand for any commit, but digits of an id cannot.
bool may_be(const Commit& given, const std::string& id) {
    constexpr std::size_t shortest_id = 7;
    return id.starts_with(given.id) || given.id.size() < shortest_id ||
           given.id.find_first_not_of("0123456789abcdef") != std::string::npos;
}

void check_is_measured(const Commit& commit, const Record& record, const std::string& source) {
    const auto* plan = record.first<ComparePlan>();
    if (plan == nullptr || !plan->new_.commit) return;
    const std::string& measured = *plan->new_.commit;
    if (!plan->new_.draft) {
        if (may_be(commit, measured)) return;
        throw InputError("{0} measured commit {1}, not {2}; give --commit {1}", source, short_id(measured),
                         short_id(commit.id));
    }
    // The changes may have been committed since. Only a repository knows parents.
    if (commit.parents.empty() ? !measured.starts_with(commit.id) : is_one_of(measured, commit.parents)) {
        return;
    }
    throw InputError(
        "{} measured uncommitted changes on top of {}, not {}; give the commit that made them, or compare "
        "commits",
        source, short_id(measured), short_id(commit.id));
}

std::optional<Commit> base_of(const Result& result, const Arguments& arguments, const HistoryPlace& place) {
    const std::optional<Link>& link = result.timings.front().link;
    if (arguments.has("base")) {
        if (!link) throw InputError("--base is for the record of a paired comparison; leave it out");
        Commit base = place.commit_named(arguments.text("base"));
        if (link->base.empty() || may_be(base, link->base)) return base;
        throw InputError("the comparison's base was commit {}, not {}; leave out --base",
                         short_id(link->base), short_id(base.id));
    }
    if (!link || link->base.empty()) return std::nullopt;
    try {
        return place.commit_named(link->base);
    } catch (const InputError&) {
        return Commit{link->base};  // the comparison ran in a deeper clone
    }
}

bool is_database(const std::string& file) {
    std::error_code ignored;
    std::string start;
    // A pipe can be read only once.
    if (std::filesystem::is_regular_file(file, ignored)) std::ifstream(file) >> std::setw(6) >> start;
    return start == "SQLite";
}

int add_other_history(const Arguments& arguments) {
    const Project project(arguments);
    const std::string& other = arguments.positional().front();
    store::HistoryStore(other, store::Opening::existing).commits();  // one that is refused starts no history
    const std::size_t added =
        store::HistoryStore(HistoryPlace(project).file(), store::Opening::or_new).absorb(other);
    tell(fmt::format("Added {} from {}", counted(added, "result"), other));
    return exit_status::fine;
}

int add_to_history(const Arguments& arguments) {
    if (arguments.positional().size() == 1 && !arguments.has("commit") &&
        is_database(arguments.positional().front())) {
        return add_other_history(arguments);
    }
    if (arguments.positional().size() != 1 || !arguments.has("commit")) {
        throw InputError(
            "history add takes one file and its commit, as in: backlash history add run.jsonl --commit HEAD");
    }
    const Project project(arguments);
    const HistoryPlace place(project);
    const Commit commit = place.commit_named(arguments.text("commit"));
    const readers::Reading reading =
        readers::read_input(arguments.positional().front(), read_reading_options(arguments));
    const Record record = record_of(reading);
    const Result result = result_of(reading, record, arguments);
    const std::optional<Commit> base = base_of(result, arguments, place);
    if (base && base->id == commit.id) {
        throw InputError("{} compares against {} itself; give the commit of its new side",
                         reading.source.name, short_id(commit.id));
    }
    check_is_measured(commit, record, reading.source.name);

    const bool is_new = store::HistoryStore(place.file(), store::Opening::or_new).add(commit, base, result);
    tell(fmt::format("{} {} of {} on {}, as result {} in {}", is_new ? "Added" : "It already has",
                     counted(result.timings.size(), "timing"), short_id(commit.id), result.machine,
                     result_id(result.digest), place.file().string()));
    return exit_status::fine;
}

std::string result_in_words(const store::ResultSummary& result) {
    return fmt::format("result {} of {}: {} on {}, added {}", result_id(result.digest),
                       short_id(result.commit), counted(result.timings, "timing"), result.machine,
                       result.added);
}

/// By its id, or by the file that it came from.
std::string digest_named(const std::string& name, const Arguments& arguments) {
    if (!std::filesystem::exists(name)) return name;
    const readers::Reading reading = readers::read_input(name, read_reading_options(arguments));
    return result_of(reading, record_of(reading), arguments).digest;
}

int remove_from_history(const Arguments& arguments) {
    std::vector<std::string> commits = arguments.positional();
    if (arguments.has("commit")) commits.push_back(arguments.text("commit"));
    if (commits.empty() && !arguments.has("result")) {
        throw InputError("history remove takes commits, or --result with an id or the file that was added");
    }
    const Project project(arguments);
    const HistoryPlace place(project);
    store::HistoryStore store(place.file(), store::Opening::existing);
    for (std::string& commit : commits) commit = place.stored_commit(commit, store);
    const std::string digest = digest_named(arguments.text("result"), arguments);
    std::vector<store::ResultSummary> chosen = store.results();
    std::erase_if(chosen, [&](const store::ResultSummary& result) {
        return (!commits.empty() && !is_one_of(result.commit, commits)) ||
               (!digest.empty() && digest != result.digest && digest != result_id(result.digest));
    });
    if (chosen.empty()) {
        throw InputError("{} has no such result; history remove COMMIT --dry-run lists those of a commit",
                         place.file().string());
    }
    // All of a backfill's results have one id.
    if (commits.empty() && chosen.size() > 1) {
        throw InputError("{} have that result, from {} to {}; name the commits too",
                         counted(chosen.size(), "commit"), short_id(chosen.front().commit),
                         short_id(chosen.back().commit));
    }
    const std::size_t accepted = store.acceptances().size();
    if (!arguments.has("dry-run")) store.remove(chosen);
    for (const store::ResultSummary& result : chosen) {
        tell((arguments.has("dry-run") ? "Would remove " : "Removed ") + result_in_words(result));
    }
    if (const std::size_t left = store.acceptances().size(); left < accepted) {
        tell(fmt::format("Removed {} with them", counted(accepted - left, "acceptance")));
    }
    return exit_status::fine;
}

}  // namespace

Subcommand history_remove_command() {
    return {.name = "history remove",
            .usage = "[COMMIT...]",
            .summary = "Remove the results of commits, or one result",
            .options = with_history_options(
                {{"commit", "ID", "another way to give a commit"},
                 {"result", "ID|FILE", "only this one: its id, or the file that was added"},
                 {"dry-run", "", "list them, and remove nothing"}}),
            .examples = {"backlash history remove HEAD --dry-run",
                         "backlash history remove --result change.jsonl"},
            .run = remove_from_history};
}

Subcommand history_add_command() {
    return {.name = "history add",
            .usage = "FILE --commit ID",
            .summary = "Store any result that compare or explain can read",
            .options = with_history_options(with_layout_options(
                {{"commit", "ID", "the commit that was measured"},
                 {"base", "ID", "what a comparison's base was, if it was no revision"},
                 {"machine", "NAME", "in place of the processor that the file or this machine has"},
                 {"threads", "N", "in place of their thread count"}})),
            .examples = {"backlash history add change.jsonl --commit HEAD",
                         "backlash history add benchmarks.json --commit v1.2 --db speed.db",
                         "backlash history add shard-1.db"},
            .run = add_to_history};
}

}  // namespace backlash::cli
