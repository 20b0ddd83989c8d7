// A user's worker whose kernel runs a smaller team and then the whole one. It fails if they share one CPU.

#include "backlash/worker.hpp"

namespace {

void two_teams() {
    cpu_set_t all{};
    for (const int threads : {2, 4}) {
#pragma omp parallel num_threads(threads)
        if (cpu_set_t own{}; omp_get_thread_num() >= 2 && sched_getaffinity(0, sizeof own, &own) == 0) {
#pragma omp critical
            CPU_OR(&all, &all, &own);
        }
    }
    if (CPU_COUNT(&all) < 2) throw std::runtime_error("the new threads have one CPU");
}

}  // namespace

int main() {
    const auto prepare = [] { return backlash::worker::Kernels{{{"fwd", two_teams}}, {}, {}}; };
    return backlash::worker::serve({{"teams", {"fwd"}, prepare}});
}
