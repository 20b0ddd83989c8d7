#include "cli/options/jobs.hpp"

#include "base/errors.hpp"
#include "base/masking.hpp"
#include "base/text.hpp"

namespace backlash::cli {

std::vector<Option> isolation_options() {
    return {{"network", "", "let a command keep the network"},
            {"in-place", "", "let it keep the network, and write to your own files"}};
}

Isolation read_isolation(const Arguments& arguments) {
    if (arguments.has("in-place")) return Isolation::in_place;
    return arguments.has("network") ? Isolation::files : Isolation::whole;
}

std::vector<Option> job_options() {
    std::vector<Option> options = isolation_options();
    options.insert(options.end(),
                   {{"one-at-a-time", "", "never have both sides' commands alive"},
                    {"prepare", "COMMAND", "runs before each start of a command, with its files, untimed"}});
    return options;
}

std::vector<std::string> through_shell(const std::string& line) {
    if (trimmed(line).empty()) throw InputError("a command is empty");
    return {"sh", "-c", line};
}

experiments::JobRecipe job_recipe(const Arguments& arguments, std::vector<std::string> command) {
    const bool is_a_line = command.size() == 3 && command[0] == "sh" && command[1] == "-c";
    std::string id =
        is_a_line ? masked(command.back()) : shell_line(masked_arguments(command, TextKind::prose));
    return {std::move(command), std::move(id), arguments.text("prepare"), read_isolation(arguments),
            arguments.has("one-at-a-time")};
}

void check_job_options(const Arguments& arguments, bool has_job) {
    for (const Option& option : job_options()) {
        if (!has_job && arguments.has(option.name)) {
            throw InputError("--{} is for commands, as in: -- python train.py", option.name);
        }
    }
    for (const char* flag :
         {"suite", "model", "filter", "driver", "artifact", "executor", "shards", "shard"}) {
        if (has_job && arguments.is_typed(flag)) throw InputError("--{} does not go with a command", flag);
    }
}

}  // namespace backlash::cli
