#include "probes/preload/sampling.hpp"

#include <dlfcn.h>
#include <malloc.h>
#include <sched.h>
#include <sys/shm.h>
#include <ucontext.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <cwchar>

#include "probes/preload/allocation.hpp"
#include "probes/preload/posting.hpp"
#include "probes/preload/python_objects.hpp"
#include "probes/preload/switches.hpp"
#include "probes/preload/threads.hpp"
#include "probes/process/heap.hpp"

namespace backlash::probes {
namespace {

Interpreter interpreter;
std::atomic<bool> has_interpreter = false;
bool has_usual_heap = false;
std::atomic<pid_t> collecting_thread = 0;

void announce_interpreter() {
    interpreter.main_state = python_state();
    post_bytes(Letter::Kind::interpreter, &interpreter, sizeof interpreter);
}

bool ends_turn(bool is_mark) {
    if (mailbox == nullptr || !mailbox->turnstile.is_on) return false;
    Turnstile& turnstile = mailbox->turnstile;
    if (pid_t none = 0; turnstile.thread.compare_exchange_strong(none, gettid())) {
        turnstile.process = getpid();
        turnstile.goes_by_marks = is_mark;
    }
    return turnstile.thread == gettid() && turnstile.goes_by_marks == is_mark && --turnstile.steps_left <= 0;
}

/// Gives the CPUs that the calling thread had, if that one is among them.
std::optional<cpu_set_t> keep_to(int cpu) {
    cpu_set_t allowed{};
    cpu_set_t one{};
    CPU_SET(cpu, &one);
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0 || !CPU_ISSET(cpu, &allowed)) return std::nullopt;
    sched_setaffinity(0, sizeof one, &one);
    return allowed;
}

void await_turn() {
    Turnstile& turnstile = mailbox->turnstile;
    const int earlier_errno = errno;
    turnstile.ended_ns = monotonic_ns();
    if (turnstile.samples_densely) sample_by_wall_clock(0);
    if (turnstile.reads_heap.exchange(false)) {
        turnstile.in_use_bytes =
            static_cast<std::int64_t>(Heap::find().statistics().in_use_bytes.value_or(0));
    }
    const std::optional<cpu_set_t> allowed = turnstile.has_home ? keep_to(turnstile.home_cpu) : std::nullopt;
    turnstile.set_held(true);
    while (turnstile.is_held != 0) turnstile.wait_while_held_is(true);
    if (allowed) sched_setaffinity(0, sizeof *allowed, &*allowed);
    if (turnstile.keeps_heap.exchange(false)) {
        constexpr int largest_in_the_heap = 32 << 20;  // as far as malloc raises it by itself
        mallopt(M_MMAP_THRESHOLD, largest_in_the_heap);
        mallopt(M_TRIM_THRESHOLD, -1);
    }
    if (turnstile.samples_densely) sample_by_wall_clock(ns_between_samples());
    turnstile.began_ns = monotonic_ns();
    errno = earlier_errno;
}

/// Whether it is glibc's, with no settings of the user's.
bool is_heap_as_usual() {
    Dl_info owner{};
    const auto is_set = [](const char* variable) { return std::getenv(variable) != nullptr; };
    return dladdr(dlsym(RTLD_NEXT, "malloc"), &owner) != 0 &&
           std::strstr(owner.dli_fname, "/libc.so") != nullptr &&
           std::ranges::none_of(std::array{"GLIBC_TUNABLES", "MALLOC_TRIM_THRESHOLD_",
                                           "MALLOC_MMAP_THRESHOLD_", "MALLOC_TOP_PAD_", "MALLOC_MMAP_MAX_"},
                                is_set);
}

Registers registers_in(const mcontext_t& context) {
#if defined(__x86_64__)
    const auto value = [&](int number) { return static_cast<std::uint64_t>(context.gregs[number]); };
    return {value(REG_RIP), value(REG_RSP), value(REG_RBP)};
#else
    return {context.pc, context.sp, context.regs[29], context.regs[30]};
#endif
}

}  // namespace

void* open_shared(const char* variable, std::size_t size, std::uint64_t magic) {
    const char* name = std::getenv(variable);
    const int id = name != nullptr ? static_cast<int>(std::strtol(name, nullptr, 10)) : -1;
    shmid_ds facts{};
    if (id < 0 || shmctl(id, IPC_STAT, &facts) != 0 || facts.shm_segsz < size) return nullptr;
    void* memory = shmat(id, nullptr, 0);
    if (reinterpret_cast<std::intptr_t>(memory) == -1) return nullptr;
    if (*static_cast<std::uint64_t*>(memory) == magic) return memory;
    shmdt(memory);
    return nullptr;
}

void begin_sampling() {
    mailbox = static_cast<Mailbox*>(open_shared(mailbox_variable, sizeof(Mailbox), Mailbox::expected_magic));
    has_usual_heap = mailbox != nullptr && is_heap_as_usual();
    if (mailbox != nullptr && std::getenv(lines_variable) != nullptr) setlinebuf(stdout);
}

void begin_sampling_in_fork() {
    if (has_interpreter) announce_interpreter();
}

std::uint64_t python_state() {
    if (!has_interpreter) return 0;
    // It only reads a thread's own key.
    return reinterpret_cast<std::uint64_t (*)()>(  // NOLINT(performance-no-int-to-ptr)
        interpreter.layout.state_getter_address)();
}

std::int64_t ns_between_samples() {
    return mailbox != nullptr ? mailbox->sample_ns.load() : 0;
}

void read_stack(const void* context, std::uint64_t creator, std::size_t most_bytes, StackSample& sample) {
    const std::uint64_t own = python_state();
    sample.is_waiting = false;
    sample.is_collecting = collecting_thread == sample.thread;
    sample.has_creators_frames = own == 0;
    sample.registers = registers_in(static_cast<const ucontext_t*>(context)->uc_mcontext);
    sample.python.phase = sample.python.layer_pass = -1;
    sample.python.depth = 0;
    if (has_interpreter) {
        read_python_stack(sample.process, interpreter.layout, own != 0 ? own : creator, sample.bytes,
                          sample.python);
    }
    sample.size = static_cast<std::uint32_t>(
        read_memory(sample.process, sample.registers.sp, std::span(sample.bytes).first(most_bytes)));
}

void post_sample(const void* context, std::int64_t cpu_ns, std::uint64_t creator) {
    // OpenMP's threads only mirror the one that leads them.
    if (mailbox->is_watching && has_interpreter && python_state() == 0) return;
    post(Letter::Kind::sample, [&](StackSample& sample) {
        sample.weight_ns = cpu_ns;
        read_stack(context, creator, mailbox->is_watching ? inner_stack_bytes : sample.bytes.size(), sample);
    });
}

void count_large_block(std::size_t bytes) {
    if (has_usual_heap) mailbox->turnstile.large_bytes += static_cast<std::int64_t>(bytes);
}

void post_step_if_marked(const char* path) {
    constexpr std::int64_t ns_between_letters = 2'000'000;
    static std::atomic<std::int64_t> steps;
    static std::atomic<std::int64_t> due_ns;
    if (mailbox == nullptr || path == nullptr || std::strcmp(path, step_mark) != 0) return;
    if (ends_turn(true)) await_turn();
    if (mailbox->turnstile.is_on) return;
    read_memory_after_step();
    switch_at_mark();
    ++steps;
    if (monotonic_ns() < due_ns) return;
    post(Letter::Kind::mark, [](StackSample& content) {
        content.weight_ns = steps.exchange(0);
        due_ns = content.clock_ns + ns_between_letters;
    });
}

}  // namespace backlash::probes

// For probes/python.
#pragma GCC visibility push(default)
extern "C" {

std::array<std::int32_t, 2> backlash_tags{-1, -1};

int backlash_is_watching() {
    using namespace backlash::probes;
    return static_cast<int>(mailbox != nullptr && mailbox->is_watching);
}

/// One of `gc.callbacks`. One that was written in Python would swallow a KeyboardInterrupt.
void backlash_collection(const wchar_t* stage, void* /*facts*/) {
    using namespace backlash::probes;
    const bool starts = std::wcscmp(stage, L"start") == 0;
    collecting_thread = starts ? gettid() : 0;
    note_collection(starts);
    follow_python_objects();
}

/// At the end of each step of a job that is watched. See `switch_after_step`.
int backlash_switch(int threads, int can_freeze) {
    using namespace backlash::probes;
    follow_python_objects();
    read_memory_after_step();
    return switch_after_step(threads, can_freeze != 0);
}

void backlash_switch_off() {
    backlash::probes::switch_off();
}

void backlash_python(const std::int64_t* layout, int fields) {
    using namespace backlash::probes;
    if (fields * sizeof *layout != sizeof(PythonLayout)) return;
    std::memcpy(&interpreter.layout, layout, sizeof(PythonLayout));
    has_interpreter = true;
    announce_interpreter();
}

/// 0 once nobody listens.
int backlash_post(const char* text, std::size_t size) {
    using namespace backlash::probes;
    post_bytes(Letter::Kind::message, text, size);
    return static_cast<int>(mailbox != nullptr && !mailbox->is_closed);
}

/// At the end of each step.
int backlash_ends_turn() {
    return static_cast<int>(backlash::probes::ends_turn(false));
}

/// Gives whether the layers are to be timed in that turn.
int backlash_await_turn() {
    using namespace backlash::probes;
    await_turn();
    return static_cast<int>(mailbox->turnstile.times_layers.load());
}

}  // extern "C"
#pragma GCC visibility pop
