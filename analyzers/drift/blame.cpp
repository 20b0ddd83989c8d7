#include "analyzers/drift/blame.hpp"

#include <algorithm>
#include <map>

namespace backlash::analyzers {

std::string fix_for(Suspect suspect) {
    static const std::map<Suspect, const char*> fixes{
        {Suspect::denormals,
         "set FTZ and DAZ on every thread, inside a parallel region; in PyTorch, call "
         "torch.set_flush_denormal(True) before the first operation, so that its threads inherit it"},
        {Suspect::leak,
         "find what each step keeps, with heaptrack or tracemalloc; a list of losses that hold their graphs "
         "is common"},
        {Suspect::allocator,
         "reuse buffers of one size, call malloc_trim(0) between epochs, or preload jemalloc or tcmalloc"},
        {Suspect::affinity,
         "find what calls taskset or sched_setaffinity, often a data loader or a second OpenMP runtime, and "
         "give each thread a core"},
        {Suspect::oversubscription,
         "set OMP_NUM_THREADS, or call torch.set_num_threads, so that all threads and data loaders together "
         "are no more than the CPUs"},
        {Suspect::primitive_creation,
         "pad batches to a few shapes, or raise ONEDNN_PRIMITIVE_CACHE_CAPACITY"},
        {Suspect::workload, "look for values that take slow paths, such as NaN and infinities"},
        {Suspect::contention, "stop the other work, or keep clear of it with taskset and fewer threads"},
        {Suspect::quota, "use fewer threads, or raise the container's CPU limit"},
        {Suspect::frequency, "check the cooling, the power limit and the governor"},
        {Suspect::memory_pressure, "use a smaller batch, or free memory on the machine"}};
    return fixes.at(suspect);
}

void rank_with_fixes(std::vector<Cause>& causes) {
    std::ranges::stable_sort(causes, {}, &Cause::status);
    for (Cause& cause : causes) {
        if (is_blamed(cause)) cause.fix = fix_for(cause.cause);
    }
}

}  // namespace backlash::analyzers
