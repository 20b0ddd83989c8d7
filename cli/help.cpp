#include <fmt/core.h>

#include <algorithm>

#include "cli/commands.hpp"
#include "records/text.hpp"

namespace backlash {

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
           "Exit status: 0 nothing wrong, 1 a finding that --fail-on names, 2 bad input, 3 a failed "
           "measurement.\n";
}

std::string help_for(const Subcommand& command) {
    const auto flag_of = [](const Option& option) {
        return trimmed("--" + option.name + " " + option.value);
    };
    std::size_t width = 0;
    for (const Option& option : command.options) width = std::max(width, flag_of(option).size() + 2);

    const bool ends_in_command = contains(command.usage, "-- ");
    std::string text = fmt::format(
        "usage: backlash {} {}\n\n{}.\n\nOptions:\n", command.name,
        trimmed(ends_in_command ? "[OPTION...] " + command.usage : command.usage + " [OPTION...]"),
        command.summary);
    for (const Option& option : command.options) {
        text += fmt::format(
            "  {:<{}}{}\n", flag_of(option), width,
            join(split(option.help + (option.usual.empty() ? "" : " (default: " + option.usual + ")"), '\n'),
                 "\n" + std::string(width + 2, ' ')));
    }
    text += "\nExamples:\n";
    for (const std::string& example : command.examples) text += "  " + example + "\n";
    return text;
}

}  // namespace backlash
