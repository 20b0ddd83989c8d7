#pragma once

#include <chrono>

namespace backlash::inline base {

class Stopwatch {
public:
    double ms() const { return static_cast<double>((Clock::now() - start_).count()) / 1e6; }
    double seconds() const { return ms() / 1000; }

private:
    using Clock = std::chrono::steady_clock;
    static_assert(std::is_same_v<Clock::period, std::nano>);

    Clock::time_point start_ = Clock::now();
};

}  // namespace backlash::inline base
