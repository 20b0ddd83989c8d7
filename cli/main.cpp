#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/terminal.hpp"
#include "experiments/interruption.hpp"
#include "records/errors.hpp"
#include "records/text.hpp"

namespace backlash {
namespace {

int show(const std::string& text) {
    print(text);
    return exit_status::fine;
}

int dispatch(std::vector<std::string> given) {
    const std::vector<Subcommand> commands{run_command(),     compare_command(), soak_command(),
                                           explain_command(), watch_command(),   doctor_command(),
                                           report_command()};
    const auto is_help = [](const std::string& word) { return word == "--help" || word == "-h"; };
    if (given.empty()) throw InputError("a command is missing.\n\n" + trimmed(overview(commands)));
    if (given.front() == "--version") return show("backlash " BACKLASH_VERSION "\n");
    if (given.front() == "help" && given.size() > 1) given = {given[1], "--help"};
    if (is_help(given.front()) || given.front() == "help") return show(overview(commands));

    const auto command = std::ranges::find(commands, given.front(), &Subcommand::name);
    if (command == commands.end()) {
        throw InputError("'" + given.front() + "' is no command; see backlash --help");
    }
    if (std::any_of(given.begin(), std::ranges::find(given, "--"), is_help)) return show(help_for(*command));
    return command->run(Arguments({given.begin() + 1, given.end()}, command->options));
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
}  // namespace backlash

int main(int argc, char** argv) {
    using namespace backlash;
    secure_output();
    try {
        return dispatch({argv + 1, argv + argc});
    } catch (const Interrupted&) {
        return exit_status::signalled + interrupting_signal();
    } catch (const std::exception& error) {
        tell(std::string("backlash: ") + error.what());
        return dynamic_cast<const InputError*>(&error) != nullptr ? exit_status::bad_input
                                                                  : exit_status::not_measured;
    }
}
