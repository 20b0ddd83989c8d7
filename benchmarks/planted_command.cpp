// A command to compare: planted_command compute|sleep|read|fork|threads ROUNDS [EXTRA_ROUNDS]. As a library,
// it gives PyTorch jobs a native function to grow.

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <random>
#include <string>
#include <thread>
#include <vector>

namespace {

std::vector<unsigned> random_numbers(std::size_t count) {
    std::vector<unsigned> numbers(count);
    std::ranges::generate(numbers, std::mt19937());
    return numbers;
}

}  // namespace

extern "C" [[gnu::noinline]] unsigned checksum(long rounds) {
    static const std::vector<unsigned> numbers = random_numbers(4096);
    unsigned sum = 0;
    for (long round = 0; round < rounds; ++round) {
        for (const unsigned number : numbers) sum = sum * 31 + number;
    }
    return sum;
}

[[gnu::noinline]] unsigned sort_numbers(long rounds) {
    unsigned middles = 0;
    for (long round = 0; round < rounds; ++round) {
        std::vector<unsigned> numbers = random_numbers(10'000);
        std::ranges::sort(numbers);
        middles += numbers[numbers.size() / 2];
    }
    return middles;
}

int main(int argc, char** argv) {
    if (argc < 3) return 2;
    const std::string mode = argv[1];
    const long rounds = std::stol(argv[2]);
    volatile unsigned result = checksum(argc > 3 ? std::stol(argv[3]) : 0);
    const auto work = [&](long share) { result = sort_numbers(rounds / share); };
    if (mode == "threads") {
        const std::jthread other(sort_numbers, rounds);
        work(1);
    }
    constexpr long parts = 10;
    for (long part = 0; part < parts && mode != "threads"; ++part) {
        if (mode == "sleep") usleep(20'000);
        if (mode == "read") {
            std::ifstream file("data");
            for (std::string line; std::getline(file, line);) result = static_cast<unsigned>(line.size());
        }
        const pid_t child = mode == "fork" ? fork() : -1;
        if (child <= 0) work(parts);
        if (child == 0) _exit(0);
        if (child > 0) waitpid(child, nullptr, 0);
    }
}
