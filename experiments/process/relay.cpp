#include "experiments/process/relay.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <termios.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <tuple>

#include "base/errors.hpp"
#include "experiments/process/process.hpp"
#include "experiments/process/verbose_filter.hpp"

namespace backlash::experiments {
namespace {

constexpr std::size_t longest_piece = 1 << 16;

struct PieceHeader {
    std::size_t stream;
    double seconds;
    bool follows_loss;
};

struct Channel {
    FileHandle source;
    int destination = -1;
    VerboseFilter filter;
    bool has_lost_output = false;
};

[[noreturn]] void fail_to_relay() {
    throw MeasurementError("cannot pass the job's output on: " + system_error_text());
}

void copy_window_size(const Channel& channel) {
    if (winsize size{}; ioctl(channel.destination, TIOCGWINSZ, &size) == 0) {
        ioctl(channel.source.number(), TIOCSWINSZ, &size);
    }
}

/// Gives the job's end.
FileHandle open_channel(Channel& channel) {
    if (termios modes{}; tcgetattr(channel.destination, &modes) == 0) {
        channel.source = FileHandle(posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC));
        if (!channel.source || unlockpt(channel.source.number()) != 0) fail_to_relay();
        FileHandle terminal(open(ptsname(channel.source.number()), O_RDWR | O_NOCTTY | O_CLOEXEC));
        modes.c_oflag &= ~OPOST;  // the real terminal will turn the newlines
        if (!terminal || tcsetattr(terminal.number(), TCSANOW, &modes) != 0) fail_to_relay();
        copy_window_size(channel);
        return terminal;
    }
    auto [source, job_end] = connected_ends();
    channel.source = std::move(source);
    return std::move(job_end);
}

/// Then they must stay one stream, or their lines would change places.
bool output_and_error_are_one() {
    struct stat output {};
    struct stat error {};
    return fstat(STDOUT_FILENO, &output) == 0 && fstat(STDERR_FILENO, &error) == 0 &&
           output.st_dev == error.st_dev && output.st_ino == error.st_ino;
}

bool becomes_ready(int descriptor, short event, int wait_ms) {
    pollfd wanted{.fd = descriptor, .events = event};
    return poll(&wanted, 1, wait_ms) > 0;
}

/// What runs in the relay's process.
class Pump {
public:
    Pump(std::vector<Channel> channels, FileHandle copies, const Stopwatch& clock, bool hides_verbose)
        : channels_(std::move(channels)),
          copies_(std::move(copies)),
          clock_(clock),
          hides_verbose_(hides_verbose) {}

    void run() {
        sigset_t signals;
        sigfillset(&signals);
        sigprocmask(SIG_BLOCK, &signals, nullptr);
        sigemptyset(&signals);
        sigaddset(&signals, SIGWINCH);
        const FileHandle resizes(signalfd(-1, &signals, 0));

        constexpr int longest_hold_ms = 50;
        while (std::ranges::any_of(channels_,
                                   [](const Channel& one) { return static_cast<bool>(one.source); })) {
            std::vector<pollfd> wanted{{.fd = copies_.number(), .events = POLLIN},
                                       {.fd = resizes.number(), .events = POLLIN}};
            for (const Channel& channel : channels_) {
                wanted.push_back({.fd = channel.source.number(), .events = POLLIN});
            }
            const bool holds =
                std::ranges::any_of(channels_, [](const Channel& one) { return one.filter.holds_bytes(); });
            if (poll(wanted.data(), wanted.size(), holds ? longest_hold_ms : -1) == 0) release_held();

            for (std::size_t stream = 0; stream < channels_.size(); ++stream) {
                if (wanted[2 + stream].revents != 0) carry(stream);
            }
            if (signalfd_siginfo info{};
                wanted[1].revents != 0 && read(resizes.number(), &info, sizeof info) > 0) {
                std::ranges::for_each(channels_, copy_window_size);
            }
            if (wanted[0].revents != 0) finish_copying();
        }
    }

private:
    void carry(std::size_t stream) {
        Channel& channel = channels_[stream];
        const ssize_t count = read(channel.source.number(), buffer_.data(), buffer_.size());
        if (count <= 0) {
            show(channel, channel.filter.release());
            channel.source = FileHandle();
            return;
        }
        const std::string_view bytes(buffer_.data(), static_cast<std::size_t>(count));
        const double seconds = clock_.seconds();
        show(channel, hides_verbose_ ? channel.filter.pass(bytes) : bytes);
        if (copies_) send_copy({stream, seconds, is_behind_}, bytes);
    }

    /// When the reader has gone, the job learns of it as it would have without us.
    static void show(Channel& channel, std::string_view bytes) {
        while (!bytes.empty()) {
            const ssize_t written = write(channel.destination, bytes.data(), bytes.size());
            if (written < 0 && errno == EPIPE) channel.source = FileHandle();
            if (written < 0 && errno != EPIPE && errno != EAGAIN &&
                !std::exchange(channel.has_lost_output, true)) {
                write_all(STDERR_FILENO, "backlash: the job goes on, but its output is being lost: " +
                                             system_error_text() + "\n");
                return;
            }
            if (written < 0 && !(errno == EAGAIN && becomes_ready(channel.destination, POLLOUT, -1))) return;
            if (written > 0) bytes.remove_prefix(static_cast<std::size_t>(written));
        }
    }

    /// If backlash is stopped, the job waits for it once, and briefly.
    void send_copy(PieceHeader header, std::string_view bytes) {
        constexpr int patience_ms = 1000;
        std::array parts{iovec{&header, sizeof header}, iovec{buffer_.data(), bytes.size()}};
        const msghdr message{.msg_iov = parts.data(), .msg_iovlen = parts.size()};
        becomes_ready(copies_.number(), POLLOUT, is_behind_ ? 0 : patience_ms);
        is_behind_ = sendmsg(copies_.number(), &message, MSG_DONTWAIT | MSG_NOSIGNAL) < 0;
    }

    void release_held() {
        for (Channel& channel : channels_) show(channel, channel.filter.release());
    }

    void finish_copying() {
        // More than a pipe holds, and an end even if a child of the job writes for ever.
        constexpr int most_reads = 64;
        for (std::size_t stream = 0; stream < channels_.size(); ++stream) {
            const FileHandle& source = channels_[stream].source;
            for (int reads = 0; reads < most_reads && source && becomes_ready(source.number(), POLLIN, 0);
                 ++reads) {
                carry(stream);
            }
        }
        release_held();
        copies_ = FileHandle();
    }

    std::vector<Channel> channels_;
    FileHandle copies_;
    Stopwatch clock_;
    bool hides_verbose_;
    bool is_behind_ = false;
    std::vector<char> buffer_ = std::vector<char>(longest_piece);
};

}  // namespace

Relay::Relay(const Stopwatch& clock, const Relaying& relaying) {
    std::vector<Channel> channels(relaying.keeps_output_free || output_and_error_are_one() ? 1 : 2);
    for (Channel& channel : channels) {
        channel.destination =
            job_ends_.empty() && !relaying.keeps_output_free ? STDOUT_FILENO : STDERR_FILENO;
        job_ends_.push_back(open_channel(channel));
    }
    FileHandle relay_end;
    std::tie(copies_, relay_end) = connected_ends(SOCK_SEQPACKET);
    fork_child([&] {
        prctl(PR_SET_NAME, "output-relay");  // so that killing backlash by its name spares it
        close_job_ends();
        copies_ = FileHandle();
        close(STDIN_FILENO);
        Pump(std::move(channels), std::move(relay_end), clock, relaying.hides_verbose).run();
        return 0;
    });
}

std::optional<OutputPiece> Relay::receive() {
    PieceHeader header{};
    std::array<char, longest_piece> bytes;
    std::array parts{iovec{&header, sizeof header}, iovec{bytes.data(), bytes.size()}};
    const ssize_t count = readv(copies_.number(), parts.data(), parts.size());
    if (count <= static_cast<ssize_t>(sizeof header)) {
        copies_ = FileHandle();
        return std::nullopt;
    }
    return OutputPiece{header.stream,
                       header.seconds,
                       header.follows_loss,
                       {bytes.data(), static_cast<std::size_t>(count) - sizeof header}};
}

void Relay::ask_to_finish() {  // NOLINT(readability-make-member-function-const)
    shutdown(copies_.number(), SHUT_WR);
}

}  // namespace backlash::experiments
