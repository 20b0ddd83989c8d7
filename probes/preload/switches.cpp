#include "probes/preload/switches.hpp"

#include <utility>

#include "probes/preload/interposing.hpp"
#include "probes/preload/posting.hpp"
#include "probes/preload/threads.hpp"
#include "probes/process/float_mode.hpp"

namespace backlash::probes {
namespace {

struct Placement {
    pid_t thread;
    cpu_set_t cpus;
};

std::int64_t steps_done = 0;
TimedTurn timed;  // while it lasts, `ns` is its start
std::optional<Intervention> active;
std::atomic<pid_t> switching_thread;
std::atomic<std::int64_t> deadline_ns;  // 0 while there is nothing to put back, or that is being done

bool flushed_before = false;
std::array<Placement, most_threads> placements;
cpu_set_t own_cpus;
cpu_set_t all_cpus;

void set_flushing_everywhere(bool on) {
    if (on) flushed_before = flushes_denormals();
    flush_all_threads(on, flushed_before);
    if (!flushed_before) set_flushing(on);
}

void unpin_threads() {
    sched_getaffinity(0, sizeof own_cpus, &own_cpus);
    for (std::size_t place = 0; place < most_threads; ++place) {
        Placement& one = placements[place];
        if (const pid_t thread = thread_at(place);
            thread != 0 && sched_getaffinity(thread, sizeof one.cpus, &one.cpus) == 0) {
            one.thread = thread;
            sched_setaffinity(thread, sizeof all_cpus, &mailbox->trial.cpus);
        }
    }
    sched_getaffinity(0, sizeof all_cpus, &all_cpus);  // as far as its cgroup allows
}

/// One that the job has placed meanwhile stays there, and a new one goes where its creator was.
void pin_threads_again() {
    for (std::size_t place = 0; place < most_threads; ++place) {
        const pid_t thread = thread_at(place);
        cpu_set_t now;
        if (thread == 0 || sched_getaffinity(thread, sizeof now, &now) != 0 || !CPU_EQUAL(&now, &all_cpus)) {
            continue;
        }
        const Placement& one = placements[place];
        sched_setaffinity(thread, sizeof now, one.thread == thread ? &one.cpus : &own_cpus);
    }
}

void switch_to(std::optional<Intervention> wanted) {
    if (wanted == active) return;
    const int earlier_errno = errno;
    if (active == Intervention::flush) set_flushing_everywhere(false);
    if (active == Intervention::unpin) pin_threads_again();
    if (wanted == Intervention::flush) set_flushing_everywhere(true);
    if (wanted == Intervention::unpin) unpin_threads();
    active = wanted;
    errno = earlier_errno;
}

/// Where they fit the CPUs by themselves, it is others of the job that crowd them.
int fewer_threads(int threads, const TrialPlan& plan) {
    return threads > CPU_COUNT(&plan.cpus) ? CPU_COUNT(&plan.cpus) : threads / 2;
}

}  // namespace

int switch_after_step(int threads, bool can_freeze) {
    if (mailbox == nullptr) return 0;
    TrialPlan& plan = mailbox->trial;
    deadline_ns = 0;
    plan.steps = ++steps_done;
    const std::int64_t first_step = plan.first_step;
    if (first_step == 0 || steps_done < first_step) {
        switch_off();
        return 0;
    }
    const std::int64_t turn = (steps_done - first_step) / plan.steps_in_a_turn();
    const std::int64_t done = (steps_done - first_step) % plan.steps_in_a_turn();
    if (done == 0 && timed.first_step == first_step && timed.turn + 1 == turn) {
        timed.ns = monotonic_ns() - timed.ns;
        post_bytes(Letter::Kind::turn, &timed, sizeof timed);
    }
    if (!active && plan.what == Intervention::threads) plan.threads = fewer_threads(threads, plan);
    if ((plan.what == Intervention::freeze && !can_freeze) ||
        (plan.what == Intervention::threads && plan.threads == 0)) {
        plan.is_refused = true;
    }
    switch_to(plan.is_on_in(turn) && !plan.is_refused ? std::optional(plan.what) : std::nullopt);
    if (done == plan.lead_in && turn < 2 * std::int64_t{plan.rounds}) {
        timed = {first_step, turn, monotonic_ns()};
    }
    if (active) {
        switching_thread = gettid();
        deadline_ns = monotonic_ns() + plan.longest_turn_ns;
    }
    if (plan.what == Intervention::freeze && turn < 2 * std::int64_t{plan.rounds}) {
        return active ? keep_frozen : keep_thawed;
    }
    return active == Intervention::threads ? plan.threads.load() : 0;
}

void switch_at_mark() {
    static std::atomic<pid_t> leader;
    static int usual_threads = 0;
    // PyTorch's steps take over from marks.
    static std::int64_t marks = 0;
    if (pid_t none = 0; !leader.compare_exchange_strong(none, gettid()) && none != gettid()) return;
    if (!mailbox->is_watching || marks != steps_done) return;
    ++marks;
    const bool may_count = mailbox->trial.first_step != 0 && mailbox->trial.what == Intervention::threads;
    const auto get = may_count ? function_named<int()>("omp_get_max_threads") : nullptr;
    const int threads = get != nullptr ? get() : 0;
    const int wanted = switch_after_step(threads, false);
    if ((wanted > 0) == (usual_threads > 0)) return;
    function_named<void(int)>("omp_set_num_threads")(wanted > 0 ? wanted : usual_threads);
    usual_threads = wanted > 0 ? threads : 0;
}

void switch_off() {
    deadline_ns = 0;
    timed.first_step = 0;
    switch_to(std::nullopt);
}

void switch_off_if_overdue() {
    if (deadline_ns != 0 && monotonic_ns() > deadline_ns && switching_thread == gettid()) switch_off();
}

void switch_off_in_fork() {
    if (active == Intervention::unpin) sched_setaffinity(0, sizeof own_cpus, &own_cpus);
    switch_off();
}

void note_collection(bool starts) {
    constexpr std::int64_t long_ns = 2'000'000;
    static std::int64_t began_ns = 0;
    static std::int64_t last_step = 0;
    if (starts) {
        began_ns = monotonic_ns();
    } else if (mailbox != nullptr && steps_done > last_step && monotonic_ns() - began_ns >= long_ns) {
        mailbox->trial.steps_between_collections = steps_done - std::exchange(last_step, steps_done);
    }
}

}  // namespace backlash::probes
