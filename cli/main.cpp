#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <iterator>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "cli/commands/commands.hpp"
#include "cli/options/pasting.hpp"
#include "cli/output.hpp"
#include "cli/terminal.hpp"
#include "experiments/process/interruption.hpp"

namespace backlash::cli {
namespace {

int show(const std::string& text) {
    print(text);
    return exit_status::fine;
}

int dispatch(std::vector<std::string> given) {
    std::vector<Subcommand> commands = all_commands();
    if (given.empty()) throw InputError("a command is missing.\n\n" + trimmed(overview(commands)));
    if (given.front() == "--version") return show("backlash " BACKLASH_VERSION "\n");
    if (given.front() == "--man-page") return show(man_page(commands));
    if (given.front() == "--bash-completion") return show(bash_completion(commands));
    if (given.front() == "help") {
        given.erase(given.begin());
        given.emplace_back("--help");
    }
    const auto is_help = [](const std::string& word) { return word == "--help" || word == "-h"; };
    if (is_help(given.front())) return show(overview(commands));
    const bool wants_help = std::any_of(given.begin(), std::ranges::find(given, "--"), is_help);

    std::erase_if(commands,
                  [&](const Subcommand& command) { return words(command.name).front() != given.front(); });
    if (commands.empty()) throw InputError("'" + given.front() + "' is no command; see backlash --help");
    std::vector<std::string> actions;
    for (const Subcommand& command : commands) {
        const std::vector<std::string> name = words(command.name);
        actions.push_back(name.back());
        if (given.size() < name.size() || given[name.size() - 1] != name.back()) continue;
        if (wants_help) return show(help_for(command));
        return command.run(Arguments(
            with_pasted_command_joined({given.begin() + std::ssize(name), given.end()}, command.options),
            command.options));
    }
    if (wants_help) return show(overview(commands));
    throw InputError(given.front() + " must be followed by " + either(actions));
}

/// A failed write becomes an error that can be reported, and a closed standard descriptor is not given to a
/// record, which would then get the report too.
void secure_output() {
    for (const int signal : {SIGPIPE, SIGXFSZ}) {
        // Handled and not ignored, so that a job under `watch` inherits what we did.
        if (std::signal(signal, [](int) {}) == SIG_IGN) std::signal(signal, SIG_IGN);
    }
    for (const int standard : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
        if (fcntl(standard, F_GETFD) < 0) open("/dev/null", O_RDWR);
    }
}

}  // namespace
}  // namespace backlash::cli

int main(int argc, char** argv) {
    using namespace backlash;
    using namespace backlash::cli;
    secure_output();
    try {
        return dispatch({argv + 1, argv + argc});
    } catch (const experiments::Interrupted&) {
        return exit_status::signalled + experiments::interrupting_signal();
    } catch (const std::exception& error) {
        tell(failure_message(error, {argv, argv + argc}));
        return dynamic_cast<const InputError*>(&error) != nullptr ? exit_status::bad_input
                                                                  : exit_status::not_measured;
    }
}
