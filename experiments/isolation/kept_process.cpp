#include "experiments/isolation/kept_process.hpp"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>

#include "base/text.hpp"
#include "experiments/process/interruption.hpp"
#include "experiments/process/signal_queue.hpp"
#include "probes/process/process_files.hpp"

namespace backlash::experiments {
namespace {

// The keeper says the job's id, its wait status if it ends by itself, and this when asked to end it.
constexpr int all_have_ended = -1;
constexpr char refused_view = 'V';
constexpr char unknown_program = 'P';
constexpr char other_failure = 'F';

void tell_number(const FileHandle& line, int number) {
    send(line.number(), &number, sizeof number, MSG_NOSIGNAL);
}

int start_in(const PrivateView* view, const std::function<Command()>& make_command, const JobSetup& setup,
             const FileHandle& failures) {
    const auto fail = [&](char kind, const std::string& message) {
        return write_all(failures.number(), kind + message) ? 1 : 2;
    };
    try {
        if (view != nullptr) view->enter();
    } catch (const std::exception& reason) {
        return fail(refused_view, reason.what());
    }
    try {
        sigprocmask(SIG_SETMASK, &setup.signal_mask, nullptr);
        const Command command = make_command();
        become_job(command, setup);
        return fail(unknown_program,
                    "cannot start " + command.arguments.front() + ": " + system_error_text());
    } catch (const std::exception& error) {
        return fail(other_failure, error.what());
    }
}

/// One that forks meanwhile is caught in the next round.
void kill_descendants() {
    do {
        for (const pid_t process : probes::with_descendants(getpid())) {
            if (process != getpid()) kill(process, SIGKILL);
        }
    } while (wait(nullptr) > 0);
}

void keep(pid_t job, const FileHandle& line) {
    tell_number(line, job);
    const SignalQueue children{SIGCHLD};
    for (;;) {
        std::array wanted{pollfd{.fd = line.number(), .events = POLLIN},
                          pollfd{.fd = children.descriptor(), .events = POLLIN}};
        poll(wanted.data(), wanted.size(), -1);
        children.take();
        int ending = 0;
        for (pid_t child = 0; (child = waitpid(-1, &ending, WNOHANG)) > 0;) {
            if (child == job) tell_number(line, ending);
        }
        if (wanted[0].revents == 0) continue;
        int request = 0;
        const bool is_dismissed = read(line.number(), &request, sizeof request) <= 0;
        kill_descendants();
        if (is_dismissed) return;
        tell_number(line, all_have_ended);
    }
}

void await_input(int descriptor) {
    constexpr int nap_ms = 100;
    for (pollfd wanted{.fd = descriptor, .events = POLLIN}; poll(&wanted, 1, nap_ms) <= 0;) {
        throw_if_interrupted();
    }
}

}  // namespace

KeptProcess::KeptProcess(const std::function<Command()>& command, const PrivateView* view,
                         const JobSetup& setup) {
    FileHandle keepers_end;
    std::tie(line_, keepers_end) = connected_ends(SOCK_SEQPACKET);
    std::pair<FileHandle, FileHandle> failures = connected_ends(SOCK_SEQPACKET);
    keeper_ = fork_child([&] {
        line_ = FileHandle();
        // So that killing backlash by its name, or by its group, spares it.
        prctl(PR_SET_NAME, "job-keeper");
        if (setup.is_detached) setsid();
        prctl(PR_SET_CHILD_SUBREAPER, 1);
        sigset_t all;
        sigfillset(&all);
        sigprocmask(SIG_BLOCK, &all, nullptr);
        signal(SIGCHLD, SIG_DFL);
        const pid_t job = fork_child([&] { return start_in(view, command, setup, failures.second); });
        failures.first = FileHandle();
        failures.second = FileHandle();
        for (const int descriptor : {setup.output, setup.error, STDOUT_FILENO}) close(descriptor);
        keep(job, keepers_end);
        if (view != nullptr) view->discard();
        return 0;
    });
    keepers_end = FileHandle();
    failures.second = FileHandle();
    id_ = hear_from_keeper().value_or(-1);
    try {
        await_input(failures.first.number());
    } catch (const Interrupted&) {
        dismiss_keeper();
        throw;
    }
    std::array<char, 4096> failure{};
    if (read(failures.first.number(), failure.data(), failure.size() - 1) <= 0) return;
    dismiss_keeper();
    if (failure.front() == refused_view) throw Unsupported(&failure[1]);
    if (failure.front() == unknown_program) throw InputError(&failure[1]);
    throw MeasurementError(&failure[1]);
}

void KeptProcess::dismiss_keeper() {  // NOLINT(readability-make-member-function-const)
    // Closing would not do, since later keepers have copies of our end.
    shutdown(line_.number(), SHUT_RDWR);
    waitpid(keeper_, nullptr, 0);
}

std::optional<int> KeptProcess::hear_from_keeper() const {
    int number = 0;
    return read(line_.number(), &number, sizeof number) > 0 ? std::optional(number) : std::nullopt;
}

std::vector<pid_t> KeptProcess::family() const {
    std::vector<pid_t> all = probes::with_descendants(keeper_);
    all.erase(all.begin());
    return all;
}

int KeptProcess::await_ending() const {
    return hear_from_keeper().value_or(SIGKILL);
}

void KeptProcess::kill_all() const {
    tell_number(line_, 0);
    while (hear_from_keeper().value_or(all_have_ended) != all_have_ended) {
    }
}

void run_with_keeper(const Command& command, const std::string& purpose) {
    const FileHandle log = memory_file("backlash-output");
    const KeptProcess process([&] { return command; }, nullptr, detached_setup(log.number(), log.number()));
    await_input(process.descriptor());
    check_ending(process.await_ending(), command, purpose, try_read(path_of(log)).value_or(""));
}

}  // namespace backlash::experiments
