#include "experiments/isolation/kept_job.hpp"

#include <poll.h>

#include <array>

namespace backlash::experiments {

KeptJob::KeptJob(const std::function<Command()>& command, const PrivateView* view, const Stopwatch& clock)
    : relay_(clock, {.keeps_output_free = true}), is_in_place_(view == nullptr) {
    try {
        process_.emplace(command, view,
                         JobSetup{relay_.job_output(), relay_.job_error(), signals_.earlier_mask()});
    } catch (const Unsupported&) {
        // The job may yet be started in another way, and must not find them blocked.
        sigprocmask(SIG_SETMASK, &signals_.earlier_mask(), nullptr);
        throw;
    }
    relay_.close_job_ends();
}

bool KeptJob::follow(double ms, const OutputSink& sink) {
    for (const Stopwatch watch; !status_ && watch.ms() < ms;) {
        std::array wanted{pollfd{.fd = signals_.descriptor(), .events = POLLIN},
                          pollfd{.fd = process_->descriptor(), .events = POLLIN},
                          pollfd{.fd = relay_.descriptor(), .events = POLLIN}};
        poll(wanted.data(), wanted.size(), whole_ms(ms - watch.ms()));
        if (const auto signal = wanted[0].revents != 0 ? signals_.take() : std::nullopt) {
            may_be_saving_ = is_in_place_ && signal->ssi_code > SI_USER;
            return false;
        }
        if (wanted[1].revents != 0) status_ = shell_status(process_->await_ending());
        if (wanted[2].revents == 0) continue;
        if (const auto piece = relay_.receive()) sink(*piece);
    }
    if (!status_) return true;
    relay_.ask_to_finish();
    while (const auto piece = relay_.receive()) sink(*piece);
    return false;
}

std::optional<int> KeptJob::finish() {
    constexpr double nap_ms = 100;
    if (may_be_saving_) {
        while (follow(nap_ms, [](const OutputPiece&) {})) {
        }
        status_.reset();
    }
    process_->kill_all();
    relay_.ask_to_finish();
    while (relay_.receive()) {
    }
    return status_;
}

}  // namespace backlash::experiments
