#include "analyzers/analysis.hpp"
#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "records/errors.hpp"

namespace backlash {
namespace {

int report_again(const Arguments& arguments) {
    if (arguments.positional().size() != 1) {
        throw InputError("report takes one record, such as a .jsonl file under .backlash/");
    }
    const Output output(arguments);
    const std::string& record = arguments.positional().front();
    output.protect(record);
    return output.deliver(analyse(read_record(record)));
}

}  // namespace

Subcommand report_command() {
    return {.name = "report",
            .usage = "RECORD",
            .summary = "Give the report of an earlier command again, in any format",
            .options = output_options(),
            .examples = {"backlash report demo.jsonl",
                         "backlash report demo.jsonl --output demo.md --fail-on gap"},
            .run = report_again};
}

}  // namespace backlash
