#include "experiments/process/watched_job.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cmath>
#include <csignal>

#include "base/errors.hpp"
#include "experiments/process/signal_queue.hpp"
#include "probes/process/process_files.hpp"

namespace backlash::experiments {
namespace {

class StartedJob : public WatchedJob {
public:
    StartedJob(const Command& command, const Stopwatch& clock, const Relaying& relaying)
        : relay_(clock, relaying) {
        try {
            job_.emplace(command, JobSetup{relay_.job_output(), relay_.job_error(), signals_.earlier_mask()});
        } catch (const MeasurementError& error) {
            throw InputError(error.what());
        }
        relay_.close_job_ends();
    }

    pid_t id() const override { return job_->id(); }

    bool follow(double ms, const OutputSink& sink) override {
        for (const Stopwatch watch; !status_ && watch.ms() < ms;) {
            std::array wanted{pollfd{.fd = signals_.descriptor(), .events = POLLIN},
                              pollfd{.fd = relay_.descriptor(), .events = POLLIN}};
            poll(wanted.data(), wanted.size(), whole_ms(ms - watch.ms()));
            if (wanted[0].revents != 0) pass_signals_on();
            if (wanted[1].revents == 0) continue;
            if (const auto piece = relay_.receive()) sink(*piece);
        }
        if (!status_) return true;
        relay_.ask_to_finish();
        while (const auto piece = relay_.receive()) sink(*piece);
        return false;
    }

    std::optional<int> finish() override {
        constexpr double a_minute_ms = 60'000;
        while (follow(a_minute_ms, [](const OutputPiece&) {})) {
        }
        return status_;
    }

private:
    void pass_signals_on() {
        while (const auto info = signals_.take()) {
            // What the terminal sends reaches the job by itself, but for a hangup when backlash leads the
            // session.
            const bool is_ours_alone =
                info->ssi_code <= SI_USER || (info->ssi_signo == SIGHUP && getsid(0) == getpid());
            const bool is_from_job = static_cast<pid_t>(info->ssi_pid) == id();
            if (is_ours_alone && !is_from_job) kill(id(), static_cast<int>(info->ssi_signo));
        }
        if (const std::optional<int> ending = job_->wait(0)) status_ = shell_status(*ending);
    }

    SignalQueue signals_{SIGCHLD, SIGINT,  SIGTERM, SIGHUP,   SIGQUIT,
                         SIGUSR1, SIGUSR2, SIGALRM, SIGWINCH, SIGCONT};
    Relay relay_;
    std::optional<Process> job_;
    std::optional<int> status_;
};

class RunningJob : public WatchedJob {
public:
    RunningJob(pid_t process, const Stopwatch& clock) : id_(process), clock_(clock) {
        if (!is_alive()) throw InputError("there is no process {} that can be seen from here", process);
        const auto path = [&](int standard) { return fmt::format("/proc/{}/fd/{}", process, standard); };
        std::error_code ignored;
        for (const int standard : {STDOUT_FILENO, STDERR_FILENO}) {
            if (!std::filesystem::is_regular_file(path(standard), ignored)) continue;
            if (standard == STDERR_FILENO &&
                std::filesystem::equivalent(path(standard), path(STDOUT_FILENO), ignored)) {
                continue;
            }
            lseek(logs_.emplace_back(open(path(standard).c_str(), O_RDONLY | O_CLOEXEC)).number(), 0,
                  SEEK_END);
        }
    }

    pid_t id() const override { return id_; }

    bool follow(double ms, const OutputSink& sink) override {
        constexpr double nap_ms = 100;
        for (const Stopwatch watch; watch.ms() < ms;) {
            pollfd wanted{.fd = signals_.descriptor(), .events = POLLIN};
            const bool is_over =
                poll(&wanted, 1, whole_ms(std::min(nap_ms, ms - watch.ms()))) > 0 || !is_alive();
            std::array<char, 1 << 16> bytes;
            const double seconds = clock_.seconds();
            for (std::size_t stream = 0; stream < logs_.size(); ++stream) {
                for (ssize_t count = 0;
                     (count = read(logs_[stream].number(), bytes.data(), bytes.size())) > 0;) {
                    sink({stream, seconds, false, {bytes.data(), static_cast<std::size_t>(count)}});
                }
            }
            if (is_over) return false;
        }
        return true;
    }

    std::optional<int> finish() override { return std::nullopt; }

private:
    bool is_alive() const { return probes::read_thread(id_, id_) || probes::threads_of(id_).size() > 1; }

    SignalQueue signals_{SIGINT, SIGTERM, SIGHUP};
    pid_t id_;
    Stopwatch clock_;
    std::vector<FileHandle> logs_;
};

}  // namespace

std::unique_ptr<WatchedJob> start_job(const Command& command, const Stopwatch& clock,
                                      const Relaying& relaying) {
    return std::make_unique<StartedJob>(command, clock, relaying);
}

std::unique_ptr<WatchedJob> attach_to(pid_t process, const Stopwatch& clock) {
    return std::make_unique<RunningJob>(process, clock);
}

}  // namespace backlash::experiments
