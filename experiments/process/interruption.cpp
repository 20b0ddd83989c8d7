#include "experiments/process/interruption.hpp"

#include <poll.h>

#include <algorithm>
#include <csignal>

#include "base/stopwatch.hpp"

namespace backlash::experiments {
namespace {

volatile std::sig_atomic_t received = 0;
int undisturbed_scopes = 0;

void remember(int signal) {
    received = signal;
}

}  // namespace

void catch_interruptions() {
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
        struct sigaction action {};
        sigaction(signal, nullptr, &action);
        if (signal == SIGHUP && action.sa_handler == SIG_IGN) continue;  // under nohup
        action.sa_handler = remember;
        action.sa_flags = SA_RESTART;
        sigaction(signal, &action, nullptr);
    }
}

int interrupting_signal() {
    return received;
}

void throw_if_interrupted() {
    if (received != 0 && undisturbed_scopes == 0) throw Interrupted{};
}

void sleep_ms(double ms) {
    constexpr double nap_ms = 50;
    for (const Stopwatch watch; watch.ms() < ms;) {
        throw_if_interrupted();
        poll(nullptr, 0, static_cast<int>(std::clamp(ms - watch.ms(), 1.0, nap_ms)));
    }
}

Undisturbed::Undisturbed() {
    ++undisturbed_scopes;
}

Undisturbed::~Undisturbed() {
    --undisturbed_scopes;
}

}  // namespace backlash::experiments
