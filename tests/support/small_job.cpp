// A job for `watch` to watch: small_job MODE [FILE]. It prints its steps, and runs until FILE exists. In the
// modes `keep` and `free`, it takes step N when the file `step-N` exists, and keeps or frees 4 MB in it.

#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cstdio>
#include <ctime>
#include <filesystem>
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

void step_on_command(bool keeps, const char* stop) {
    std::vector<std::string> blocks;
    for (int step = 1; !std::filesystem::exists(stop);) {
        // The name is allocated each time, which lets the probe read the allocator.
        if (!std::filesystem::exists(std::filesystem::absolute("step-" + std::to_string(step)))) {
            usleep(1000);
            continue;
        }
        blocks.emplace_back(4'000'000, 'x');
        if (!keeps) blocks.clear();
        // Enough CPU time for the probe to look at the denormal flag.
        for (const std::clock_t start = std::clock(); std::clock() - start < CLOCKS_PER_SEC / 10;) {
            spin(false);
        }
        std::printf("step %d done\n", step++);
        std::fflush(stdout);
    }
}

}  // namespace

int main(int argc, char** argv) {
    const std::string mode = argv[1];
    if (argc == 2) {
        std::thread([] { std::puts(times_a_denormal() == 0 ? "flushed" : "kept"); }).join();
        return 0;
    }
    if (mode == "keep" || mode == "free") {
        step_on_command(mode == "keep", argv[2]);
        return 0;
    }
    std::atomic<bool> is_over = false;
    std::vector<std::jthread> threads(mode == "threads" ? 7 : 0);
    for (std::jthread& thread : threads) {
        thread = std::jthread([&] {
            while (!is_over) spin(false);
        });
    }
    for (int step = 1; access(argv[2], F_OK) != 0; ++step) {
        spin(mode == "denormals");
        std::printf("step %d took 10.0 ms\n", step);
        std::fflush(stdout);
        if (mode == "threads") static_cast<void>(access("backlash:step", 0));
    }
    is_over = true;
}
