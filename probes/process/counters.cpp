#include "probes/process/counters.hpp"

#include <linux/perf_event.h>
#include <papi.h>
#include <pthread.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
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

std::size_t open_counters = 0;  // under that mutex

FileHandle open_in_kernel(const CounterEvent& event, pid_t thread) {
    perf_event_attr attributes{.type = event.type, .size = sizeof attributes, .config = event.config};
    attributes.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    attributes.exclude_kernel = attributes.exclude_hv = 1;  // so that it needs no root
    return FileHandle(
        static_cast<int>(syscall(SYS_perf_event_open, &attributes, thread, -1, -1, PERF_FLAG_FD_CLOEXEC)));
}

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

std::optional<double> count_between(const CounterTotal& before, const CounterTotal& after) {
    const auto enabled = static_cast<double>(after.enabled_ns - before.enabled_ns);
    const auto running = static_cast<double>(after.running_ns - before.running_ns);
    if (enabled > 0 && running == 0) return std::nullopt;
    return static_cast<double>(after.count - before.count) * (enabled > 0 ? enabled / running : 1);
}

ThreadCounters::ThreadCounters(std::span<const CounterEvent> events) : thread_(gettid()) {
    const std::scoped_lock lock(set_up_mutex);
    if (!has_room_for(events)) return;
    static const std::optional<std::string> obstacle = start_papi();
    int set = PAPI_NULL;
    const int created = obstacle ? PAPI_ENOINIT : PAPI_create_eventset(&set);
    if (created == PAPI_OK) papi_set_ = set;
    // Events are tried by really adding them, since PAPI lists some that the machine cannot count.
    for (const CounterEvent& event : events) {
        const int status = papi_set_ ? PAPI_add_named_event(set, event.papi_name.c_str()) : created;
        if (status == PAPI_OK) {
            by_papi_.push_back({event, FileHandle()});
        } else if (!add_in_kernel(event)) {  // which knows processors that PAPI does not
            absent_[event.name] = obstacle ? *obstacle : why_not_added(status);
        }
    }
    start_papi_set();
    open_counters += descriptors_ = by_papi_.size() + by_kernel_.size();
}

ThreadCounters::ThreadCounters(pid_t thread, std::span<const CounterEvent> events)
    : thread_(thread), is_own_(false) {
    const std::scoped_lock lock(set_up_mutex);
    if (!has_room_for(events)) return;
    for (const CounterEvent& event : events) {
        if (!add_in_kernel(event)) absent_[event.name] = "the kernel says: " + system_error_text();
    }
    open_counters += descriptors_ = by_papi_.size() + by_kernel_.size();
}

ThreadCounters::~ThreadCounters() {
    const std::scoped_lock lock(set_up_mutex);
    open_counters -= descriptors_;
    if (!papi_set_ || thread_ != gettid()) return;
    pause();
    PAPI_cleanup_eventset(*papi_set_);
    PAPI_destroy_eventset(&*papi_set_);
}

/// Each takes a descriptor, and half of those are left for all else.
bool ThreadCounters::has_room_for(std::span<const CounterEvent> events) {
    rlimit limit{};
    getrlimit(RLIMIT_NOFILE, &limit);
    if (open_counters + events.size() <= limit.rlim_cur / 2) return true;
    for (const CounterEvent& event : events) absent_[event.name] = "so many threads need a higher ulimit -n";
    return false;
}

bool ThreadCounters::add_in_kernel(const CounterEvent& event) {
    FileHandle file = open_in_kernel(event, thread_);
    if (file.number() < 0) return false;
    by_kernel_.push_back({event, std::move(file)});
    return true;
}

void ThreadCounters::start_papi_set() {
    if (by_papi_.empty()) return;
    for (Counter& counter : by_papi_) counter.total = {};
    if (const int status = PAPI_start(*papi_set_); status != PAPI_OK) {
        give_up(by_papi_, why_not_added(status));
    }
}

void ThreadCounters::pause() {
    if (thread_ != gettid() || std::exchange(is_paused_, true)) return;
    if (papi_set_) PAPI_stop(*papi_set_, nullptr);
    for (const Counter& counter : by_kernel_) ioctl(counter.file.number(), PERF_EVENT_IOC_DISABLE, 0);
}

Named<double> ThreadCounters::take() {
    // Counters stay with a thread that has ended, and would give plausible wrong numbers to its successor.
    if (is_own_ && thread_ != gettid()) {
        for (auto* counters : {&by_papi_, &by_kernel_}) {
            give_up(*counters, "OpenMP replaced the thread, as it does after a smaller team");
        }
    }
    if (std::exchange(is_paused_, false)) {
        start_papi_set();
        for (const Counter& counter : by_kernel_) ioctl(counter.file.number(), PERF_EVENT_IOC_ENABLE, 0);
    }
    Named<double> counts;
    const auto add = [&](Counter& counter, const CounterTotal& total) {
        if (const auto count = count_between(std::exchange(counter.total, total), total)) {
            counts[counter.event.name] = *count * counter.event.scale;
        }
    };
    std::vector<long long> totals(by_papi_.size());
    if (const int status = totals.empty() ? PAPI_OK : PAPI_read(*papi_set_, totals.data());
        status != PAPI_OK) {
        give_up(by_papi_, why_not_added(status));
    }
    for (std::size_t i = 0; i < by_papi_.size(); ++i) add(by_papi_[i], {totals[i]});
    for (Counter& counter : by_kernel_) {
        if (CounterTotal total; read(counter.file.number(), &total, sizeof total) > 0) add(counter, total);
    }
    return counts;
}

void ThreadCounters::give_up(std::vector<Counter>& counters, const std::string& reason) {
    for (const Counter& counter : counters) absent_[counter.event.name] = reason;
    counters.clear();
}

}  // namespace backlash::probes
