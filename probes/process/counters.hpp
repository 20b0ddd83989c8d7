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

/// The counters of one thread, which run from now on.
class ThreadCounters {
public:
    /// Of the calling thread, which must also be the one to read and destroy them. PAPI counts these.
    explicit ThreadCounters(std::span<const CounterEvent> events = standard_events());
    /// Of any thread. These come straight from the kernel: without a PMU, PAPI cannot attach to a thread.
    ThreadCounters(pid_t thread, std::span<const CounterEvent> events);
    ThreadCounters(const ThreadCounters&) = delete;
    ThreadCounters& operator=(const ThreadCounters&) = delete;
    ~ThreadCounters();

    /// The counts since the last call.
    Named<double> take();

    /// Stops PAPI's counters until the next `take`, since they make each switch of threads dearer.
    void pause();

    /// The events that are not counted, and why.
    const Named<std::string>& absent() const { return absent_; }

private:
    struct Counter {
        CounterEvent event;
        FileHandle file;  // unless PAPI has it
        long long total = 0;
    };

    void start_papi_set();
    /// Gives the reason if it fails.
    std::optional<std::string> read_totals(std::vector<long long>& totals) const;
    void give_up(const std::string& reason);

    pid_t thread_;
    std::optional<int> papi_set_;
    bool is_paused_ = false;
    std::vector<Counter> counters_;
    Named<std::string> absent_;
};

}  // namespace backlash::probes
