// A job for `watch` to watch: small_job MODE [FILE]. It prints its steps, and runs until FILE exists.

#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cstdio>
#include <limits>
#include <string>
#include <thread>
#include <vector>

namespace {

float times_a_denormal() {
    const volatile float tiny = std::numeric_limits<float>::denorm_min();
    return tiny * 1e30F;
}

void spin(bool on_denormals) {
    const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(10);
    while (std::chrono::steady_clock::now() < end) {
        if (on_denormals && times_a_denormal() < 0) return;
    }
}

}  // namespace

int main(int argc, char** argv) {
    const std::string mode = argv[1];
    if (argc == 2) {
        std::thread([] { std::puts(times_a_denormal() == 0 ? "flushed" : "kept"); }).join();
        return 0;
    }
    std::atomic<bool> is_over = false;
    std::vector<std::jthread> threads(mode == "threads" ? 7 : 0);
    for (std::jthread& thread : threads) {
        thread = std::jthread([&] {
            while (!is_over) spin(false);
        });
    }
    const auto start = std::chrono::steady_clock::now();
    std::vector<std::string> kept;
    for (int step = 1; access(argv[2], F_OK) != 0; ++step) {
        spin(mode == "denormals");
        // By the clock, so that the leak keeps its pace on a busy machine.
        const auto due = static_cast<std::size_t>((std::chrono::steady_clock::now() - start) /
                                                  std::chrono::milliseconds(10));
        while (mode == "leak" && kept.size() < due) kept.emplace_back(100'000, 'x');
        std::printf("step %d took 10.0 ms\n", step);
        std::fflush(stdout);
    }
    is_over = true;
}
