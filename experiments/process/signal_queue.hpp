#pragma once

#include <sys/signalfd.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <csignal>

#include "base/errors.hpp"
#include "base/files.hpp"

namespace backlash::experiments {

/// Signals as something to read. They stay blocked afterwards, so that a second Ctrl-C does not cost the
/// report.
class SignalQueue {
public:
    explicit SignalQueue(std::initializer_list<int> signals) {
        sigset_t set;
        sigemptyset(&set);
        for (const int signal : signals) sigaddset(&set, signal);
        sigprocmask(SIG_BLOCK, &set, &earlier_mask_);
        file_ = FileHandle(signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK));
        if (!file_) throw MeasurementError("cannot listen for signals: " + system_error_text());
    }

    int descriptor() const { return file_.number(); }
    const sigset_t& earlier_mask() const { return earlier_mask_; }

    std::optional<signalfd_siginfo> take() const {
        signalfd_siginfo info{};
        return read(file_.number(), &info, sizeof info) > 0 ? std::optional(info) : std::nullopt;
    }

private:
    sigset_t earlier_mask_{};
    FileHandle file_;
};

/// For poll.
inline int whole_ms(double ms) {
    return static_cast<int>(std::ceil(std::max(ms, 0.0)));
}

}  // namespace backlash::experiments
