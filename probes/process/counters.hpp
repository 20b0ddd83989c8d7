#pragma once

#include <sys/types.h>

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/fields.hpp"
#include "base/files.hpp"

namespace backlash::probes {

/// One of the kernel's generic events, and the name and unit under which it is reported.
struct CounterEvent {
    std::string name;
    std::string papi_name;
    unsigned type = 0;  // these two are those of perf_event_open
    unsigned long config = 0;
    double scale = 1;
};

/// Cycles, instructions, cache and branch misses, which need a PMU; task clock and page faults, which do not.
std::span<const CounterEvent> standard_events();

/// Only cycles and instructions.
std::span<const CounterEvent> ipc_events();

/// As the kernel gives it.
struct CounterTotal {
    long long count = 0;
    long long enabled_ns = 0;
    long long running_ns = 0;
};

/// Scaled up where the event shared its counter with others. Nothing if it never had its turn.
std::optional<double> count_between(const CounterTotal& before, const CounterTotal& after);

/// The counters of one thread, which run from now on.
class ThreadCounters {
public:
    /// Of the calling thread, which must also be the one to read and destroy them. PAPI counts those that it
    /// knows.
    explicit ThreadCounters(std::span<const CounterEvent> events = standard_events());
    /// Of any thread. These come straight from the kernel: without a PMU, PAPI cannot attach to a thread.
    ThreadCounters(pid_t thread, std::span<const CounterEvent> events);
    ThreadCounters(const ThreadCounters&) = delete;
    ThreadCounters& operator=(const ThreadCounters&) = delete;
    ~ThreadCounters();

    /// The counts since the last call.
    Named<double> take();

    /// Stops the calling thread's counters until the next `take`, since they make each switch of threads
    /// dearer.
    void pause();

    /// The events that are not counted, and why.
    const Named<std::string>& absent() const { return absent_; }

private:
    struct Counter {
        CounterEvent event;
        FileHandle file;  // unless PAPI has it
        CounterTotal total;
    };

    bool has_room_for(std::span<const CounterEvent> events);
    bool add_in_kernel(const CounterEvent& event);
    void start_papi_set();
    void give_up(std::vector<Counter>& counters, const std::string& reason);

    pid_t thread_;
    bool is_own_ = true;
    std::optional<int> papi_set_;
    bool is_paused_ = false;
    std::vector<Counter> by_papi_;
    std::vector<Counter> by_kernel_;
    std::size_t descriptors_ = 0;
    Named<std::string> absent_;
};

}  // namespace backlash::probes
