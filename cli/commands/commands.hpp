#pragma once

#include "cli/options/arguments.hpp"

namespace backlash::cli {

namespace exit_status {
inline constexpr int fine = 0;
inline constexpr int found = 1;  // something that --fail-on names
inline constexpr int bad_input = 2;
inline constexpr int not_measured = 3;
inline constexpr int signalled = 128;  // plus the signal, as shells report it
}  // namespace exit_status

/// All that the parser and the help know about a command.
struct Subcommand {
    std::string name;
    std::string usage;
    std::string summary;
    std::vector<Option> options;
    std::vector<std::string> examples;
    int (*run)(const Arguments&);

    std::string synopsis() const;
};

Subcommand run_command();
Subcommand compare_command();
Subcommand bisect_command();
Subcommand history_add_command();
Subcommand history_remove_command();
Subcommand history_backfill_command();
std::vector<Subcommand> history_commands();  // with those three
Subcommand soak_command();
Subcommand explain_command();
Subcommand watch_command();
Subcommand profile_command();
Subcommand tune_command();
Subcommand doctor_command();
Subcommand report_command();
std::vector<Subcommand> all_commands();

std::string overview(const std::vector<Subcommand>& commands);
std::string help_for(const Subcommand& command);
std::string man_page(const std::vector<Subcommand>& commands);
std::string bash_completion(const std::vector<Subcommand>& commands);

}  // namespace backlash::cli
