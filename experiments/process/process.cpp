#include "experiments/process/process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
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

/// Returns only if it fails.
void execute(const Command& command) {
    std::vector<std::string> arguments = command.arguments;
    std::vector<std::string> environment = environment_with(command.environment);
    if (command.folder.empty() || chdir(command.folder.c_str()) == 0) {
        execvpe(arguments.front().c_str(), pointers_to(arguments).data(), pointers_to(environment).data());
    }
}

void take_on(const JobSetup& setup) {
    if (setup.is_detached) {
        setpgid(0, 0);
        signal(SIGPIPE, SIG_DFL);
        signal(SIGXFSZ, SIG_DFL);
        dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    }
    dup2(setup.output, STDOUT_FILENO);
    dup2(setup.error, STDERR_FILENO);
    sigprocmask(SIG_SETMASK, &setup.signal_mask, nullptr);
}

}  // namespace

JobSetup detached_setup(int output, int error) {
    JobSetup setup{.output = output, .error = error, .is_detached = true};
    sigprocmask(SIG_BLOCK, nullptr, &setup.signal_mask);
    return setup;
}

void become_job(const Command& command, const JobSetup& setup) {
    take_on(setup);
    execute(command);
}

void put_first(Environment& environment, const char* variable, const std::string& value) {
    const char* ours = std::getenv(variable);
    const std::string earlier = environment.value_or(variable, ours != nullptr ? ours : "").value_or("");
    environment[variable] = earlier.empty() ? value : value + ":" + earlier;
}

std::pair<FileHandle, FileHandle> connected_ends(std::optional<int> socket_type) {
    std::array<int, 2> ends{};
    const int status = socket_type ? socketpair(AF_UNIX, *socket_type | SOCK_CLOEXEC, 0, ends.data())
                                   : pipe2(ends.data(), O_CLOEXEC);
    if (status != 0) throw MeasurementError("cannot open a channel to a process: " + system_error_text());
    return {FileHandle(ends[0]), FileHandle(ends[1])};
}

pid_t fork_child(const std::function<int()>& body) {
    const pid_t id = fork();
    if (id < 0) throw MeasurementError("cannot start a process: " + system_error_text());
    // An exception must not unwind into the copy of our callers.
    if (id == 0) _exit([&]() noexcept { return body(); }());
    return id;
}

Process::Process(const Command& command, int inherited)
    : is_helper_(true), log_(memory_file("backlash-output")) {
    start(command, [&, parent = getpid()] {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        if (getppid() != parent) _exit(1);  // the launcher died before the line above
        take_on(detached_setup(log_.number(), log_.number()));
        if (inherited >= 0) fcntl(inherited, F_SETFD, 0);
    });
}

Process::Process(const Command& command, const JobSetup& setup) : is_helper_(false) {
    start(command, [&] { take_on(setup); });
}

void Process::start(const Command& command, const std::function<void()>& prepare) {
    signal(SIGCHLD, SIG_DFL);  // if it were ignored, the child's status would be lost

    // The child sends errno if exec fails; a successful exec just closes the pipe.
    std::pair<FileHandle, FileHandle> failures = connected_ends();
    id_ = fork_child([&] {
        prepare();
        execute(command);
        const int error = errno;
        return write(failures.second.number(), &error, sizeof error) < 0 ? 126 : 127;
    });
    failures.second = FileHandle();
    if (int error = 0; read(failures.first.number(), &error, sizeof error) > 0) {
        waitpid(id_, nullptr, 0);
        throw MeasurementError("cannot start {}: {}", command.arguments.front(), std::strerror(error));
    }
}

// The child is only reaped here, so until now its id cannot have passed to another process.
Process::~Process() {
    if (!is_helper_) {
        waitpid(id_, nullptr, WNOHANG);
        return;
    }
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

int shell_status(int wait_status) {
    constexpr int signalled = 128;
    return WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) : signalled + WTERMSIG(wait_status);
}

std::string describe_ending(int wait_status) {
    if (WIFEXITED(wait_status)) return fmt::format("exited with status {}", WEXITSTATUS(wait_status));
    const int signal = WTERMSIG(wait_status);
    const char* meaning = sigdescr_np(signal);
    return fmt::format("was killed by signal {} ({}){}", signal, meaning != nullptr ? meaning : "unknown",
                       signal == SIGKILL ? ", perhaps for lack of memory" : "");
}

void check_ending(int wait_status, const Command& command, const std::string& purpose,
                  std::string_view output) {
    if (wait_status == 0) return;
    throw MeasurementError("{} failed: {} {}{}", purpose, command.arguments.front(),
                           describe_ending(wait_status), last_lines(output, 20));
}

std::string run_to_end(const Command& command, const std::string& purpose, std::optional<double> timeout_ms) {
    Process process(command);
    const std::optional<int> status =
        process.wait(timeout_ms.value_or(std::numeric_limits<double>::infinity()));
    if (!status) {
        throw MeasurementError(purpose + " did not end in time; if it is only slow, raise --timeout");
    }
    std::string output = process.output();
    check_ending(*status, command, purpose, output);
    return output;
}

}  // namespace backlash::experiments
