#include "experiments/process/interruption.hpp"

#include <csignal>
#include <initializer_list>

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

Undisturbed::Undisturbed() {
    ++undisturbed_scopes;
}

Undisturbed::~Undisturbed() {
    --undisturbed_scopes;
}

}  // namespace backlash::experiments
