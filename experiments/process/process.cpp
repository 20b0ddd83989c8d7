#include "experiments/process/process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <limits>

#include "base/errors.hpp"
#include "base/stopwatch.hpp"
#include "base/text.hpp"
#include "experiments/process/interruption.hpp"

namespace backlash::experiments {
namespace {

std::vector<std::string> environment_with(const Environment& changes) {
    std::vector<std::string> entries;
    for (char** entry = environ; *entry != nullptr; ++entry) {
        const std::string_view text = *entry;
        if (!changes.contains(text.substr(0, text.find('=')))) entries.emplace_back(text);
    }
    for (const auto& [name, value] : changes) {
        if (value) entries.push_back(name + "=" + *value);
    }
    return entries;
}

std::vector<char*> pointers_to(std::vector<std::string>& strings) {
    std::vector<char*> pointers;
    pointers.reserve(strings.size() + 1);
    for (std::string& text : strings) pointers.push_back(text.data());
    pointers.push_back(nullptr);
    return pointers;
}

/// Between fork and exec, so it allocates nothing.
void prepare_child(pid_t parent, int log, int inherited) {
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent) _exit(1);  // the launcher died before the line above
    signal(SIGPIPE, SIG_DFL);
    signal(SIGXFSZ, SIG_DFL);
    dup2(log, STDOUT_FILENO);
    dup2(log, STDERR_FILENO);
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    if (inherited >= 0) fcntl(inherited, F_SETFD, 0);
}

}  // namespace

void put_first(Environment& environment, const char* variable, const std::string& value) {
    const char* earlier = std::getenv(variable);
    environment[variable] = earlier != nullptr && *earlier != '\0' ? value + ":" + earlier : value;
}

ExecArguments::ExecArguments(const Command& command)
    : arguments_(command.arguments),
      environment_(environment_with(command.environment)),
      argv_(pointers_to(arguments_)),
      envp_(pointers_to(environment_)) {}

Process::Process(const Command& command, int inherited) : log_(memory_file("backlash-output")) {
    const auto fail = [&] {
        throw MeasurementError(
            fmt::format("cannot start {}: {}", command.arguments.front(), system_error_text()));
    };
    const ExecArguments exec(command);

    // The child sends errno if exec fails; a successful exec just closes the pipe.
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) fail();
    const FileHandle failures(ends[0]);
    {
        const FileHandle child_end(ends[1]);
        const pid_t parent = getpid();
        id_ = fork();
        if (id_ < 0) fail();
        if (id_ == 0) {
            prepare_child(parent, log_.number(), inherited);
            if (command.folder.empty() || chdir(command.folder.c_str()) == 0) {
                execvpe(exec.argv().front(), exec.argv().data(), exec.envp().data());
            }
            const int error = errno;
            _exit(write(child_end.number(), &error, sizeof error) < 0 ? 126 : 127);
        }
    }
    if (int error = 0; read(failures.number(), &error, sizeof error) > 0) {
        waitpid(id_, nullptr, 0);
        errno = error;
        fail();
    }
}

// The child is only reaped here, so until now its id cannot have passed to another process.
Process::~Process() {
    kill(-id_, SIGKILL);
    kill(id_, SIGKILL);
    waitpid(id_, nullptr, 0);
}

void Process::stop() {
    if (std::exchange(stopped_, true)) return;
    kill(-id_, SIGSTOP);
    siginfo_t change{};
    waitid(P_PID, static_cast<id_t>(id_), &change, WSTOPPED | WEXITED | WNOWAIT);
}

void Process::resume() {
    if (std::exchange(stopped_, false)) kill(-id_, SIGCONT);
}

std::optional<int> Process::wait(double ms) {  // NOLINT(readability-make-member-function-const)
    constexpr int nap_ms = 5;
    for (const Stopwatch watch;; poll(nullptr, 0, nap_ms)) {
        siginfo_t ending{};
        waitid(P_PID, static_cast<id_t>(id_), &ending, WEXITED | WNOHANG | WNOWAIT);
        if (ending.si_pid != 0) {
            return ending.si_code == CLD_EXITED ? W_EXITCODE(ending.si_status, 0) : ending.si_status;
        }
        if (watch.ms() >= ms) return std::nullopt;
        throw_if_interrupted();
    }
}

std::string Process::output() const {
    return try_read(path_of(log_)).value_or("");
}

std::string Process::last_words(std::size_t lines) const {
    return last_lines(output(), lines);
}

std::string describe_ending(int wait_status) {
    if (WIFEXITED(wait_status)) return fmt::format("exited with status {}", WEXITSTATUS(wait_status));
    const int signal = WTERMSIG(wait_status);
    const char* meaning = sigdescr_np(signal);
    return fmt::format("was killed by signal {} ({}){}", signal, meaning != nullptr ? meaning : "unknown",
                       signal == SIGKILL ? ", perhaps for lack of memory" : "");
}

std::string run_to_end(const Command& command, const std::string& purpose, std::optional<double> timeout_ms) {
    Process process(command);
    const std::optional<int> status =
        process.wait(timeout_ms.value_or(std::numeric_limits<double>::infinity()));
    if (!status) {
        throw MeasurementError(purpose + " did not end in time; if it is only slow, raise --timeout");
    }
    if (*status == 0) return process.output();
    throw MeasurementError(fmt::format("{} failed: {} {}{}", purpose, command.arguments.front(),
                                       describe_ending(*status), process.last_words(20)));
}

}  // namespace backlash::experiments
