#include "probes/process/counters.hpp"

#include <papi.h>
#include <pthread.h>
#include <unistd.h>

#include <mutex>
#include <optional>

namespace backlash::probes {
namespace {

std::string describe(int status) {
    const char* text = PAPI_strerror(status);
    return text != nullptr ? text : "error " + std::to_string(status);
}

/// Why PAPI cannot count anything, if so.
std::optional<std::string> start_papi() {
    if (const int version = PAPI_library_init(PAPI_VER_CURRENT); version != PAPI_VER_CURRENT) {
        return "PAPI does not start: " + describe(version);
    }
    if (const int status = PAPI_thread_init(pthread_self); status != PAPI_OK) {
        return "PAPI cannot count threads: " + describe(status);
    }
    const PAPI_component_info_t* component = PAPI_get_component_info(PAPI_get_component_index("perf_event"));
    if (component == nullptr) return "PAPI has no perf_event component";
    if (component->disabled != 0 && component->disabled != PAPI_EDELAY_INIT) {
        return std::string("PAPI's perf_event component is off: ") + component->disabled_reason;
    }
    return std::nullopt;
}

std::string why_not_added(int status) {
    if (status == PAPI_ENOEVNT) {
        return "the machine offers no such counter; virtual machines often have no PMU";
    }
    if (status == PAPI_EPERM) return "not permitted; lower kernel.perf_event_paranoid to 2";
    return "PAPI says: " + describe(status);
}

/// PAPI fills its tables of events as they are first named, and not safely from two threads.
std::mutex set_up_mutex;

}  // namespace

const std::vector<CounterEvent>& standard_events() {
    // perf's generic events, since PAPI's presets lag years behind new processors.
    static const std::vector<CounterEvent> events{
        {"cycles", "perf::CYCLES"},
        {"instructions", "perf::INSTRUCTIONS"},
        {"cache_misses", "perf::CACHE-MISSES"},
        {"branch_misses", "perf::BRANCH-MISSES"},
        {"task_clock_ms", "perf::TASK-CLOCK", 1e-6},
        {"page_faults", "perf::PAGE-FAULTS"},
    };
    return events;
}

ThreadCounters::ThreadCounters(const std::vector<CounterEvent>& events) : owner_(gettid()) {
    // NOLINTNEXTLINE(misc-redundant-expression)
    static_assert(PAPI_NULL == -1, "the header spells it out, to keep papi.h to this file");
    const std::scoped_lock lock(set_up_mutex);
    static const std::optional<std::string> obstacle = start_papi();
    if (obstacle) {
        give_up(events, *obstacle);
        return;
    }
    if (const int status = PAPI_create_eventset(&event_set_); status != PAPI_OK) {
        give_up(events, why_not_added(status));
        return;
    }
    for (const CounterEvent& event : events) {
        if (const int status = PAPI_add_named_event(event_set_, event.papi_name.c_str()); status == PAPI_OK) {
            counted_.push_back(event);
        } else {
            absent_[event.name] = why_not_added(status);
        }
    }
}

ThreadCounters::~ThreadCounters() {
    if (event_set_ == PAPI_NULL || owner_ != gettid()) return;
    const std::scoped_lock lock(set_up_mutex);
    PAPI_cleanup_eventset(event_set_);
    PAPI_destroy_eventset(&event_set_);
}

// Counters stay with a thread that has ended, and would give plausible wrong numbers to its successor.
bool ThreadCounters::is_countable() {
    if (owner_ != gettid()) give_up(counted_, "OpenMP replaced the thread, as it does after a smaller team");
    return !counted_.empty();
}

void ThreadCounters::start() {
    if (!is_countable()) return;
    if (const int status = PAPI_start(event_set_); status != PAPI_OK) {
        give_up(counted_, why_not_added(status));
    }
}

Named<double> ThreadCounters::stop() {
    Named<double> counts;
    if (!is_countable()) return counts;
    std::vector<long long> values(counted_.size());
    if (const int status = PAPI_stop(event_set_, values.data()); status != PAPI_OK) {
        give_up(counted_, why_not_added(status));
    }
    for (std::size_t i = 0; i < counted_.size(); ++i) {
        counts[counted_[i].name] = static_cast<double>(values[i]) * counted_[i].scale;
    }
    return counts;
}

void ThreadCounters::give_up(const std::vector<CounterEvent>& events, const std::string& reason) {
    for (const CounterEvent& event : events) absent_[event.name] = reason;
    counted_.clear();
}

}  // namespace backlash::probes
