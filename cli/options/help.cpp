#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "base/text.hpp"
#include "cli/commands/commands.hpp"

namespace backlash::cli {

std::vector<Subcommand> all_commands() {
    std::vector<Subcommand> commands{run_command(), compare_command(), bisect_command()};
    std::ranges::move(history_commands(), std::back_inserter(commands));
    commands.insert(commands.end(), {soak_command(), explain_command(), watch_command(), profile_command(),
                                     tune_command(), doctor_command(), report_command()});
    return commands;
}

std::string overview(const std::vector<Subcommand>& commands) {
    std::string text = "backlash finds and explains performance problems in CPU training.\n\nCommands:\n";
    for (const Subcommand& command : commands) {
        text += fmt::format("  {:<18}{}\n", command.name, command.summary);
    }
    text += "\nExamples:\n";
    for (const Subcommand& command : commands) text += "  " + command.examples.front() + "\n";
    return text +
           "\n`backlash COMMAND --help` lists a command's options, and `backlash --version` gives the "
           "version.\n"
           "Exit status: 0 nothing wrong, 1 a finding that --fail-on names, 2 bad input, 3 could not "
           "judge.\n";
}

std::string Subcommand::synopsis() const {
    const bool ends_in_command = contains(usage, "-- ");
    return fmt::format("backlash {} {}", name,
                       trimmed(ends_in_command ? "[OPTION...] " + usage : usage + " [OPTION...]"));
}

std::string help_for(const Subcommand& command) {
    std::size_t width = 0;
    for (const Option& option : command.options) width = std::max(width, option.flag().size() + 2);
    std::string text = fmt::format("usage: {}\n\n{}.\n\nOptions:\n", command.synopsis(), command.summary);
    for (const Option& option : command.options) {
        text += fmt::format("  {:<{}}{}\n", option.flag(), width,
                            join(split(option.description(), '\n'), "\n" + std::string(width + 2, ' ')));
    }
    text += "\nExamples:\n";
    for (const std::string& example : command.examples) text += "  " + example + "\n";
    return text;
}

}  // namespace backlash::cli
