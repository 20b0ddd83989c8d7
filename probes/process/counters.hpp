#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "base/fields.hpp"

namespace backlash::probes {

/// A PAPI event, and the name and unit under which it is reported.
struct CounterEvent {
    std::string name;
    std::string papi_name;
    double scale = 1;
};

/// Cycles, instructions, cache and branch misses, which need a PMU; task clock and page faults, which do not.
const std::vector<CounterEvent>& standard_events();

/// PAPI counters of the thread that makes this object, which must also be the one to use and destroy it.
/// Events are tried by really adding them, since PAPI lists some that the machine cannot count.
class ThreadCounters {
public:
    explicit ThreadCounters(const std::vector<CounterEvent>& events = standard_events());
    ThreadCounters(const ThreadCounters&) = delete;
    ThreadCounters& operator=(const ThreadCounters&) = delete;
    ~ThreadCounters();

    void start();
    /// The counts since `start`.
    Named<double> stop();

    /// The events that are not counted, and why.
    const Named<std::string>& absent() const { return absent_; }

private:
    void give_up(const std::vector<CounterEvent>& events, const std::string& reason);

    bool is_countable();

    pid_t owner_;
    int event_set_ = -1;
    std::vector<CounterEvent> counted_;
    Named<std::string> absent_;
};

}  // namespace backlash::probes
