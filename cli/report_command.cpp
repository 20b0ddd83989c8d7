#include "analyzers/analysis.hpp"
#include "cli/commands.hpp"
#include "cli/measuring.hpp"
#include "records/errors.hpp"
#include "records/shards.hpp"

namespace backlash {
namespace {

int report_again(const Arguments& arguments) {
    if (arguments.positional().empty()) {
        throw InputError(
            "report takes a record, such as a .jsonl file under .backlash/, or those of all shards");
    }
    const Output output(arguments);
    Named<Record> records;
    for (const std::string& file : arguments.positional()) {
        output.protect(file);
        records[file] = read_record(file);
    }
    // One shard alone is merged too: the others may have been lost on their way here.
    const Record& first = records.begin()->second;
    if (records.size() == 1 && (first.first<Shard>() == nullptr || first.first<Merger>() != nullptr)) {
        if (arguments.has("record")) throw InputError("--record is for merging shards; leave it out");
        return output.deliver(analyse(first));
    }
    const Record merged = merge_shards(records);
    if (!arguments.has("record")) return output.deliver(analyse(merged));
    output.protect(arguments.text("record"));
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

}  // namespace backlash
