// The probe that `watch` and `profile` preload into a job. It must change nothing that the job can notice,
// so:
// - it starts no thread, which would make forks unsafe;
// - it needs only libc, since the job may bring a newer C++ runtime than the system's;
// - it looks at a thread from a timer of that thread's CPU time, which never interrupts a sleep;
// - that timer's signal is SIGURG, which does no harm where the handler is gone, and the timers end if
//   the job takes that signal for itself;
// - its handler has a stack of its own, since oneDNN's GEMM points the stack pointer into the heap.

#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <ctime>
#include <utility>

#include "probes/preload/allocation.hpp"
#include "probes/preload/interposing.hpp"
#include "probes/preload/kept_blocks.hpp"
#include "probes/preload/posting.hpp"
#include "probes/preload/sampling.hpp"
#include "probes/preload/switches.hpp"
#include "probes/preload/threads.hpp"
#include "probes/process/float_mode.hpp"

namespace backlash::probes {
namespace {

constexpr long nanoseconds_between_looks = 50'000'000;

/// Code that saves the floating-point mode and sets it again may undo the first few.
constexpr int looks_to_end_flushing = 20;

std::atomic<bool> has_handler = false;

/// It is used again by later threads. One that has a signal stack already keeps that.
class SignalStack {
public:
    /// False if the calling thread has none, and can get none.
    bool lend() {
        constexpr std::size_t bytes = 256 << 10;  // the job's own handlers may come to run on it
        if (current() != nullptr) return true;
        if (memory_ == nullptr) {
            void* mapped =
                mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
            if (mapped == MAP_FAILED) return false;
            memory_ = mapped;
        }
        const stack_t stack{.ss_sp = memory_, .ss_size = bytes};
        return sigaltstack(&stack, nullptr) == 0;
    }

    void take_back() const {
        const stack_t none{.ss_flags = SS_DISABLE};
        if (current() == memory_) sigaltstack(&none, nullptr);
    }

private:
    static void* current() {
        stack_t stack{};
        sigaltstack(nullptr, &stack);
        return (stack.ss_flags & SS_DISABLE) == 0 ? stack.ss_sp : nullptr;
    }

    void* memory_ = nullptr;
};

/// One thread's timer, where any other can end it.
struct Timer {
    std::atomic<bool> is_taken;
    std::atomic<bool> runs;
    std::atomic<pid_t> thread;
    std::atomic<int> looks_to_restore;  // after an experiment has flushed denormals
    bool flushes_by_itself = false;
    timer_t id{};
    std::int64_t period_ns = 0;
    std::int64_t cpu_ns = 0;    // at its last signal
    std::uint64_t creator = 0;  // the Python state of the thread that started this one
    SignalStack stack;
    clockid_t clock = CLOCK_THREAD_CPUTIME_ID;

    /// For the calling thread.
    void begin(clockid_t on) {
        sigevent event{};
        event.sigev_notify = SIGEV_THREAD_ID;
        event.sigev_signo = SIGURG;
        event._sigev_un._tid = gettid();
        clock = on;
        period_ns = 0;
        if (timer_create(clock, &event, &id) != 0) return;
        set_period();
        runs = true;
        if (!has_handler) end();
    }

    void set_period() {
        if (clock == CLOCK_MONOTONIC) return;
        const std::int64_t for_samples = ns_between_samples();
        const std::int64_t ns = for_samples > 0 ? for_samples : nanoseconds_between_looks;
        const itimerspec period{{0, ns}, {0, ns}};
        if (std::exchange(period_ns, ns) != ns) timer_settime(id, 0, &period, nullptr);
    }

    void hurry() const {
        const itimerspec soon{{0, period_ns}, {0, 1}};
        if (runs) timer_settime(id, 0, &soon, nullptr);
    }

    void end() {
        if (runs.exchange(false)) timer_delete(id);
    }
};

constinit std::array<Timer, most_threads> timers;
pthread_key_t timer_key;

bool wants_flushing = false;
std::atomic<bool> tries_flushing = false;
std::atomic<sighandler_t (*)(int, sighandler_t)> real_signal;

void sample(Timer& timer, const void* context) {
    timespec used{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    const std::int64_t cpu_ns = used.tv_sec * 1'000'000'000 + used.tv_nsec;
    const std::int64_t weight_ns = cpu_ns - std::exchange(timer.cpu_ns, cpu_ns);
    const bool was_asleep = timer.clock == CLOCK_MONOTONIC && weight_ns < ns_between_samples() / 8;
    if (ns_between_samples() > 0 && !was_asleep) post_sample(context, weight_ns, timer.creator);
    if (timer.runs) timer.set_period();
}

/// Nothing where the thread is to be left as it is.
std::optional<bool> flushing_for(Timer* timer) {
    if (wants_flushing) return true;
    if (timer == nullptr || timer->looks_to_restore == 0) return std::nullopt;
    if (tries_flushing) return true;
    --timer->looks_to_restore;
    return timer->flushes_by_itself;
}

void look(int /*signal*/, siginfo_t* /*info*/, void* context) {
    auto* timer = static_cast<Timer*>(pthread_getspecific(timer_key));
    if (timer != nullptr) sample(*timer, context);
    if (board == nullptr && !wants_flushing) return;
    switch_off_if_overdue();
    const std::optional<bool> flushing = flushing_for(timer);
    const FloatState state = take_interrupted_state(context, flushing);
    if (board == nullptr) return;
    if (timer != nullptr && !flushing) timer->flushes_by_itself = state.flushes;
    BoardSlot& slot = board->claim(gettid());
    slot.flushes = state.flushes;
    slot.looks_with_denormals += state.met_denormal ? 1 : 0;
    ++slot.looks;
}

void begin_thread(std::uint64_t creator = 0) {
    if (wants_flushing) set_flushing(true);
    if (!has_handler) return;
    auto* const timer = std::ranges::find_if(timers, [](Timer& one) { return !one.is_taken.exchange(true); });
    if (timer == timers.end()) return;
    pthread_setspecific(timer_key, timer);
    timer->cpu_ns = 0;
    timer->creator = creator;
    timer->thread = gettid();
    timer->flushes_by_itself = !tries_flushing && flushes_denormals();
    timer->looks_to_restore = tries_flushing ? looks_to_end_flushing : 0;
    if (timer->stack.lend()) timer->begin(CLOCK_THREAD_CPUTIME_ID);
}

void end_thread(void* own) {
    static_cast<Timer*>(own)->end();
    static_cast<Timer*>(own)->stack.take_back();
    static_cast<Timer*>(own)->is_taken = false;
}

/// A fork has none of its parent's timers.
void begin_fork() {
    if (const auto* own = static_cast<Timer*>(pthread_getspecific(timer_key));
        own != nullptr && has_handler) {
        own->stack.take_back();
    }
    for (Timer& timer : timers) {
        if (timer.is_taken) timer.runs = timer.is_taken = false;
    }
    await_no_steps();
    forget_blocks_in_fork();
    switch_off_in_fork();
    begin_sampling_in_fork();
    begin_thread();
}

void before_new_handler(int signal, sighandler_t handler) {
    if (signal != SIGURG || handler == SIG_DFL || handler == SIG_IGN || !has_handler.exchange(false)) return;
    for (Timer& timer : timers) timer.end();
}

void begin_process() {
    const int earlier_errno = errno;
    wants_flushing = std::getenv(flush_variable) != nullptr;
    following(real_signal, "signal");  // now, since a handler may be the first to call it
    heap = Heap::find();
    board = static_cast<Board*>(open_shared(board_variable, sizeof(Board), Board::expected_magic));
    begin_sampling();
    struct sigaction action {};
    sigaction(SIGURG, nullptr, &action);
    if (action.sa_handler == SIG_DFL && pthread_key_create(&timer_key, end_thread) == 0) {
        action.sa_sigaction = look;
        action.sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK;
        has_handler = sigaction(SIGURG, &action, nullptr) == 0;
    }
    pthread_atfork(nullptr, nullptr, begin_fork);
    begin_thread();
    errno = earlier_errno;
}

/// Another library may start its threads before the loader comes to this one.
[[gnu::constructor]] void begin_once() {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, begin_process);
}

struct ThreadStart {
    void* (*routine)(void*);
    void* argument;
    std::uint64_t creator;
};

void* start_thread(void* boxed) {
    const ThreadStart start = *static_cast<ThreadStart*>(boxed);
    std::free(boxed);
    begin_thread(start.creator);
    return start.routine(start.argument);
}

}  // namespace

void sample_by_wall_clock(std::int64_t period_ns) {
    auto* timer = has_handler ? static_cast<Timer*>(pthread_getspecific(timer_key)) : nullptr;
    if (timer == nullptr || !timer->runs) return;
    if (timer->clock != CLOCK_MONOTONIC) {
        timer->end();
        timer->begin(CLOCK_MONOTONIC);
    }
    // The first comes at random, or each would meet the same place of the step.
    const itimerspec period{{0, period_ns}, {0, period_ns > 0 ? 1 + monotonic_ns() % period_ns : 0}};
    if (timer->runs) timer_settime(timer->id, 0, &period, nullptr);
}

pid_t thread_at(std::size_t place) {
    return timers[place].is_taken ? timers[place].thread.load() : 0;
}

void flush_all_threads(bool on, bool caller_flushes_by_itself) {
    tries_flushing = on;
    const pid_t own = gettid();
    for (Timer& timer : timers) {
        if (!timer.is_taken) continue;
        timer.looks_to_restore = looks_to_end_flushing;
        if (timer.thread == own) {
            timer.flushes_by_itself = caller_flushes_by_itself;
        } else {
            timer.hurry();
        }
    }
}

}  // namespace backlash::probes

#pragma GCC visibility push(default)
extern "C" {

int sigaction(int sig, const struct sigaction* act, struct sigaction* oact) noexcept {
    static std::atomic<int (*)(int, const struct sigaction*, struct sigaction*)> real;
    if (act != nullptr) backlash::probes::before_new_handler(sig, act->sa_handler);
    return backlash::probes::following(real, "sigaction")(sig, act, oact);
}

sighandler_t signal(int sig, sighandler_t handler) noexcept {
    backlash::probes::before_new_handler(sig, handler);
    return backlash::probes::following(backlash::probes::real_signal, "signal")(sig, handler);
}

int access(const char* name, int type) noexcept {
    static std::atomic<int (*)(const char*, int)> real;
    backlash::probes::post_step_if_marked(name);
    return backlash::probes::following(real, "access")(name, type);
}

int pthread_create(pthread_t* newthread, const pthread_attr_t* attr, void* (*start_routine)(void*),
                   void* arg) noexcept {
    static std::atomic<int (*)(pthread_t*, const pthread_attr_t*, void* (*)(void*), void*)> real;
    backlash::probes::begin_once();
    auto* start =
        static_cast<backlash::probes::ThreadStart*>(std::calloc(1, sizeof(backlash::probes::ThreadStart)));
    if (start == nullptr) return EAGAIN;
    *start = {start_routine, arg, backlash::probes::python_state()};
    const int error = backlash::probes::following(real, "pthread_create")(
        newthread, attr, backlash::probes::start_thread, start);
    if (error != 0) std::free(start);
    return error;
}

}  // extern "C"
#pragma GCC visibility pop
