#include "analyzers/analysis.hpp"
#include "base/errors.hpp"
#include "base/text.hpp"
#include "cli/commands/commands.hpp"
#include "cli/measuring.hpp"
#include "readers/input.hpp"
#include "records/samples/masked_record.hpp"
#include "records/samples/shards.hpp"

namespace backlash::cli {
namespace {

int report_again(const Arguments& arguments) {
    if (arguments.positional().empty()) {
        throw InputError(
            "report takes a record, such as a .jsonl file under .backlash/, or those of all shards");
    }
    Output output(arguments);
    Named<Record> records;
    for (const std::string& file : arguments.positional()) {
        output.protect(file);
        // A shard on a full disk may not have written a line. It is missing then, like one without a file.
        std::error_code ignored;
        const bool is_empty =
            std::filesystem::is_regular_file(file, ignored) && std::filesystem::is_empty(file, ignored);
        if (!is_empty) records[file] = masked_record(readers::read_record(file));
    }
    if (records.empty()) {
        throw InputError(arguments.positional().front() + " is empty, and not a backlash record");
    }
    const Record& first = records.begin()->second;
    // As those commands themselves do.
    if (!arguments.has("fail-on") && is_one_of(first.first<Header>()->command, {"bisect", "watch"})) {
        output.fail_on_nothing();
    }
    // One shard alone is merged too: the others may have been lost on their way here.
    if (records.size() == 1 && (first.first<Shard>() == nullptr || first.first<Merger>() != nullptr)) {
        if (arguments.has("record")) throw InputError("--record is for merging shards; leave it out");
        return output.deliver(analyzers::analyse(first));
    }
    const Record merged = merge_shards(records);
    if (!arguments.has("record")) return output.deliver(analyzers::analyse(merged));
    Recorder recorder(arguments.text("record"), merged.first<Header>()->command);
    recorder.add_all(merged);
    return report_from(recorder, output);
}

}  // namespace

Subcommand report_command() {
    std::vector<Option> options = output_options();
    options.push_back({"record", "FILE", "keep the merged shards as one record"});
    return {.name = "report",
            .usage = "RECORD...",
            .summary = "Give an earlier command's report again, or merge its shards",
            .options = options,
            .examples = {"backlash report demo.jsonl",
                         "backlash report demo.jsonl --output demo.md --fail-on gap",
                         "backlash report shard-*.jsonl --record whole.jsonl"},
            .run = report_again};
}

}  // namespace backlash::cli
