#include "probes/process/counters.hpp"

#include <linux/perf_event.h>
#include <papi.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <mutex>
#include <utility>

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

std::span<const CounterEvent> standard_events() {
    // perf's generic events, since PAPI's presets lag years behind new processors.
    static const std::vector<CounterEvent> events{
        {"cycles", "perf::CYCLES", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},
        {"instructions", "perf::INSTRUCTIONS", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS},
        {"cache_misses", "perf::CACHE-MISSES", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES},
        {"branch_misses", "perf::BRANCH-MISSES", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES},
        {"task_clock_ms", "perf::TASK-CLOCK", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK, 1e-6},
        {"page_faults", "perf::PAGE-FAULTS", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS},
    };
    return events;
}

std::span<const CounterEvent> ipc_events() {
    return standard_events().first(2);
}

ThreadCounters::ThreadCounters(std::span<const CounterEvent> events) : thread_(gettid()) {
    const std::scoped_lock lock(set_up_mutex);
    static const std::optional<std::string> obstacle = start_papi();
    int set = PAPI_NULL;
    const int created = obstacle ? PAPI_ENOINIT : PAPI_create_eventset(&set);
    if (created == PAPI_OK) papi_set_ = set;
    // Events are tried by really adding them, since PAPI lists some that the machine cannot count.
    for (const CounterEvent& event : events) {
        const int status = papi_set_ ? PAPI_add_named_event(set, event.papi_name.c_str()) : created;
        if (status == PAPI_OK) {
            counters_.push_back({event, FileHandle()});
        } else {
            absent_[event.name] = obstacle ? *obstacle : why_not_added(status);
        }
    }
    start_papi_set();
}

ThreadCounters::ThreadCounters(pid_t thread, std::span<const CounterEvent> events) : thread_(thread) {
    for (const CounterEvent& event : events) {
        perf_event_attr attributes{.type = event.type, .size = sizeof attributes, .config = event.config};
        attributes.exclude_kernel = attributes.exclude_hv = 1;  // so that it needs no root
        const long file = syscall(SYS_perf_event_open, &attributes, thread, -1, -1, PERF_FLAG_FD_CLOEXEC);
        if (file >= 0) {
            counters_.push_back({event, FileHandle(static_cast<int>(file))});
        } else {
            absent_[event.name] = "the kernel says: " + system_error_text();
        }
    }
}

ThreadCounters::~ThreadCounters() {
    if (!papi_set_ || thread_ != gettid()) return;
    const std::scoped_lock lock(set_up_mutex);
    pause();
    PAPI_cleanup_eventset(*papi_set_);
    PAPI_destroy_eventset(&*papi_set_);
}

void ThreadCounters::start_papi_set() {
    if (counters_.empty()) return;
    for (Counter& counter : counters_) counter.total = 0;
    if (const int status = PAPI_start(*papi_set_); status != PAPI_OK) give_up(why_not_added(status));
}

void ThreadCounters::pause() {
    if (papi_set_ && thread_ == gettid() && !std::exchange(is_paused_, true)) PAPI_stop(*papi_set_, nullptr);
}

std::optional<std::string> ThreadCounters::read_totals(std::vector<long long>& totals) const {
    if (papi_set_) {
        // Counters stay with a thread that has ended, and would give plausible wrong numbers to its
        // successor.
        if (thread_ != gettid()) return "OpenMP replaced the thread, as it does after a smaller team";
        const int status = PAPI_read(*papi_set_, totals.data());
        return status == PAPI_OK ? std::nullopt : std::optional(why_not_added(status));
    }
    for (std::size_t i = 0; i < totals.size(); ++i) {
        if (read(counters_[i].file.number(), &totals[i], sizeof totals[i]) <= 0) return "it cannot be read";
    }
    return std::nullopt;
}

Named<double> ThreadCounters::take() {
    if (thread_ == gettid() && std::exchange(is_paused_, false)) start_papi_set();
    if (counters_.empty()) return {};
    std::vector<long long> totals(counters_.size());
    if (const auto failure = read_totals(totals)) give_up(*failure);
    Named<double> counts;
    for (std::size_t i = 0; i < counters_.size(); ++i) {
        const long long count = totals[i] - std::exchange(counters_[i].total, totals[i]);
        counts[counters_[i].event.name] = static_cast<double>(count) * counters_[i].event.scale;
    }
    return counts;
}

void ThreadCounters::give_up(const std::string& reason) {
    for (const Counter& counter : counters_) absent_[counter.event.name] = reason;
    counters_.clear();
}

}  // namespace backlash::probes
