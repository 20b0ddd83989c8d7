#include <fmt/core.h>

#include <fstream>
#include <iomanip>

#include "analyzers/history/result.hpp"
#include "base/errors.hpp"
#include "base/figures.hpp"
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

std::optional<Commit> base_of(const Result& result, const Arguments& arguments, const HistoryPlace& place) {
    const std::optional<Link>& link = result.timings.front().link;
    if (arguments.has("base")) {
        if (!link) throw InputError("--base is for the record of a paired comparison; leave it out");
        return place.commit_named(arguments.text("base"));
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
    const std::vector<Commit> commits = store::HistoryStore(other, store::Opening::existing).commits();
    const std::size_t added =
        store::HistoryStore(HistoryPlace(project).file(), store::Opening::or_new).absorb(other, commits);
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
    check_one_machine(record, reading.source.name);
    Result result{machine_of(reading, record, arguments), "", analyzers::timings_in(record)};
    if (result.timings.empty()) throw InputError(reading.source.name + " holds no timing of one commit");
    result.digest = analyzers::digest_of(result);
    const std::optional<Commit> base = base_of(result, arguments, place);
    if (base && base->id == commit.id) {
        throw InputError("{} compares against {} itself; give the commit of its new side",
                         reading.source.name, short_id(commit.id));
    }

    const bool is_new = store::HistoryStore(place.file(), store::Opening::or_new).add(commit, base, result);
    tell(fmt::format("{} {} of {} on {}", is_new ? "Added" : "It already has",
                     counted(result.timings.size(), "timing"), short_id(commit.id), result.machine));
    return exit_status::fine;
}

}  // namespace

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
