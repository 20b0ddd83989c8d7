#pragma once

// What a process that ages badly does, by its variables: $DECAY is the percentage that it has lost a minute
// after its start, evenly, and $LEAK the bytes that it keeps with each step.

#include <chrono>
#include <cstdlib>
#include <cstring>

namespace backlash {

inline double planted_number(const char* variable) {
    const char* text = std::getenv(variable);
    return text != nullptr ? std::atof(text) : 0;
}

/// As a share of the time.
inline double decay_so_far() {
    static const auto start = std::chrono::steady_clock::now();
    static const double in_a_minute = planted_number("DECAY") / 100;
    return in_a_minute *
           std::chrono::duration<double, std::ratio<60>>(std::chrono::steady_clock::now() - start).count();
}

inline void leak_for_a_step() {
    static const auto bytes = static_cast<std::size_t>(planted_number("LEAK"));
    [[maybe_unused]] static void* volatile forgotten = nullptr;
    if (bytes > 0) forgotten = std::memset(std::malloc(bytes), 1, bytes);  // NOLINT(*-no-malloc)
}

}  // namespace backlash
