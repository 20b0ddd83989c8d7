// Preloaded in front of oneDNN, it plants the faults of planted_aging.hpp, and a step that is $SLOWDOWN
// percent slower from the start. All fall on one layer's backward weights: the one that comes $LAYER-th in a
// step.

#include <dlfcn.h>
#include <oneapi/dnnl/dnnl.h>

#include <algorithm>
#include <array>
#include <ctime>

#include "base/stopwatch.hpp"
#include "benchmarks/planted_aging.hpp"

namespace backlash {
namespace {

bool is_backward_weights(const_dnnl_primitive_t primitive) {
    const_dnnl_primitive_desc_t descriptor = nullptr;
    dnnl_prop_kind_t kind = dnnl_prop_kind_undef;
    dnnl_primitive_get_primitive_desc(primitive, &descriptor);
    dnnl_primitive_desc_query(descriptor, dnnl_query_prop_kind, 0, &kind);
    return kind == dnnl_backward_weights;
}

bool is_faulty(const_dnnl_primitive_t primitive) {
    static const_dnnl_primitive_t chosen = nullptr;
    static double to_pass = std::max(planted_number("LAYER"), 1.0);
    if (chosen == nullptr && is_backward_weights(primitive) && --to_pass == 0) chosen = primitive;
    return primitive == chosen;
}

/// By this thread's CPU time, which stands still between turns.
class StepClock {
public:
    /// The median of the last few, so that a neighbour's burst is not multiplied.
    double step_ms() {
        recent_.at(steps_++ % recent_.size()) = cpu_ms() - last_ms_;
        auto sorted = recent_;
        std::ranges::sort(sorted);
        return sorted[sorted.size() / 2];
    }

    void restart() { last_ms_ = cpu_ms(); }

private:
    static double cpu_ms() {
        timespec now{};
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
        return static_cast<double>(now.tv_sec) * 1e3 + static_cast<double>(now.tv_nsec) / 1e6;
    }

    std::array<double, 3> recent_{};
    std::size_t steps_ = 0;
    double last_ms_ = 0;
};

void do_harm() {
    static StepClock clock;
    static const double slowdown = planted_number("SLOWDOWN") / 100;
    const Stopwatch watch;
    const double lost_ms = (slowdown + decay_so_far()) * clock.step_ms();
    leak_for_a_step();
    while (watch.ms() < lost_ms) {
    }
    clock.restart();
}

}  // namespace
}  // namespace backlash

extern "C" dnnl_status_t dnnl_primitive_execute(const_dnnl_primitive_t primitive, dnnl_stream_t stream,
                                                int nargs, const dnnl_exec_arg_t* args) {
    static const auto real =
        reinterpret_cast<decltype(&dnnl_primitive_execute)>(dlsym(RTLD_NEXT, "dnnl_primitive_execute"));
    if (backlash::is_faulty(primitive)) backlash::do_harm();
    return real(primitive, stream, nargs, args);
}
