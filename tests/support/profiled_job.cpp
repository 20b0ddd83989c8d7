// A job for `profile`: profiled_job alone|family|barrier [FILE]. It marks its steps, until FILE exists.

#include <omp.h>
#include <unistd.h>

#include <string_view>
#include <thread>

[[gnu::always_inline]] inline void count_to(int end) {
    for (volatile int i = 0; i < end;) i = i + 1;
}

[[gnu::noinline]] void dear_part() {
    count_to(3'000'000);
}

[[gnu::noinline]] void cheap_part() {
    count_to(300'000);
}

[[gnu::noinline]] void take_step(int parts) {
    for (int part = 0; part < parts; ++part) {
        dear_part();
        cheap_part();
    }
    static_cast<void>(access("backlash:step", 0));
}

[[noreturn, gnu::noinline]] void in_a_thread() {
    for (;;) count_to(1000);
}

[[noreturn, gnu::noinline]] void in_a_child() {
    for (;;) count_to(2000);
}

int main(int argc, char** argv) {
    const std::string_view mode = argv[1];
    if (mode == "family") {
        if (fork() == 0) in_a_child();
        std::thread(in_a_thread).detach();
    }
    omp_set_num_threads(mode == "barrier" ? 2 : 1);
    // Threads that share a CPU change places at a tick, which is also when the probe samples. A step has to
    // outlast many ticks, or each sample would find it at the same place.
    const int parts_in_a_step = mode == "barrier" ? 30 : 1;
    while (argc < 3 || access(argv[2], F_OK) != 0) {
#pragma omp parallel
        if (omp_get_thread_num() == 0) take_step(parts_in_a_step);
    }
}
