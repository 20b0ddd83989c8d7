#include "experiments/isolation/kept_job.hpp"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>

#include "probes/process/process_files.hpp"

namespace backlash::experiments {
namespace {

// The keeper says the job's id, its status if it ends by itself, and this when asked to end it.
constexpr int all_have_ended = -1;
constexpr char refused_view = 'V';

void tell_number(const FileHandle& line, int number) {
    send(line.number(), &number, sizeof number, MSG_NOSIGNAL);
}

int start_in(const PrivateView* view, const std::function<Command()>& make_command, const JobSetup& setup,
             const FileHandle& failures) {
    try {
        if (view != nullptr) view->enter();
    } catch (const std::exception& reason) {
        return write_all(failures.number(), refused_view + std::string(reason.what())) ? 1 : 2;
    }
    const Command command = make_command();
    become_job(command, setup);
    return write_all(failures.number(),
                     " cannot start " + command.arguments.front() + ": " + system_error_text())
               ? 1
               : 2;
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
            if (child == job) tell_number(line, shell_status(ending));
        }
        if (wanted[0].revents == 0) continue;
        int request = 0;
        const bool is_dismissed = read(line.number(), &request, sizeof request) <= 0;
        kill_descendants();
        if (is_dismissed) return;
        tell_number(line, all_have_ended);
    }
}

}  // namespace

KeptJob::KeptJob(const std::function<Command()>& command, const PrivateView* view, const Stopwatch& clock)
    : relay_(clock, {.keeps_output_free = true}) {
    FileHandle keepers_end;
    std::tie(line_, keepers_end) = connected_ends(SOCK_SEQPACKET);
    std::pair<FileHandle, FileHandle> failures = connected_ends(SOCK_SEQPACKET);
    const JobSetup setup{relay_.job_output(), relay_.job_error(), signals_.earlier_mask()};
    keeper_ = fork_child([&] {
        line_ = FileHandle();
        prctl(PR_SET_NAME, "job-keeper");  // so that killing backlash by its name spares it
        prctl(PR_SET_CHILD_SUBREAPER, 1);
        sigset_t all;
        sigfillset(&all);
        sigprocmask(SIG_BLOCK, &all, nullptr);
        signal(SIGCHLD, SIG_DFL);
        const pid_t job = fork_child([&] { return start_in(view, command, setup, failures.second); });
        failures.first = FileHandle();
        failures.second = FileHandle();
        relay_.close_job_ends();
        close(STDOUT_FILENO);
        keep(job, keepers_end);
        if (view != nullptr) view->discard();
        return 0;
    });
    keepers_end = FileHandle();
    failures.second = FileHandle();
    relay_.close_job_ends();
    id_ = hear_from_keeper().value_or(-1);
    std::array<char, 4096> failure{};
    if (read(failures.first.number(), failure.data(), failure.size() - 1) <= 0) return;
    dismiss_keeper();
    // The job may yet be started in another way, and must not find them blocked.
    sigprocmask(SIG_SETMASK, &signals_.earlier_mask(), nullptr);
    if (failure.front() == refused_view) throw Unsupported(&failure[1]);
    throw InputError(&failure[1]);
}

KeptJob::~KeptJob() {
    dismiss_keeper();
}

void KeptJob::dismiss_keeper() {
    line_ = FileHandle();
    waitpid(keeper_, nullptr, 0);
}

std::optional<int> KeptJob::hear_from_keeper() const {
    int number = 0;
    return read(line_.number(), &number, sizeof number) > 0 ? std::optional(number) : std::nullopt;
}

bool KeptJob::follow(double ms, const OutputSink& sink) {
    for (const Stopwatch watch; !status_ && watch.ms() < ms;) {
        std::array wanted{pollfd{.fd = signals_.descriptor(), .events = POLLIN},
                          pollfd{.fd = line_.number(), .events = POLLIN},
                          pollfd{.fd = relay_.descriptor(), .events = POLLIN}};
        poll(wanted.data(), wanted.size(), whole_ms(ms - watch.ms()));
        if (wanted[0].revents != 0) return false;
        if (wanted[1].revents != 0) status_ = hear_from_keeper().value_or(shell_status(SIGKILL));
        if (wanted[2].revents == 0) continue;
        if (const auto piece = relay_.receive()) sink(*piece);
    }
    if (!status_) return true;
    relay_.ask_to_finish();
    while (const auto piece = relay_.receive()) sink(*piece);
    return false;
}

std::optional<int> KeptJob::finish() {
    tell_number(line_, 0);
    while (hear_from_keeper().value_or(all_have_ended) != all_have_ended) {
    }
    relay_.ask_to_finish();
    while (relay_.receive()) {
    }
    return status_;
}

}  // namespace backlash::experiments
