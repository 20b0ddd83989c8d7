// Preloaded, it stands in for a oneDNN that is linked to LLVM's OpenMP. It ends the process if two threads of
// that runtime's team have one CPU between them.

#include <dlfcn.h>
#include <sched.h>

#include <cstdlib>
#include <mutex>

namespace {

using Task = void (*)(int*, int*);

void* const runtime = dlopen("libomp.so.5", RTLD_NOW);
cpu_set_t all_cpus;

void add_own_cpus(int* /*thread*/, int* /*place*/) {
    static std::mutex turn;
    const std::scoped_lock lock(turn);
    cpu_set_t own{};
    sched_getaffinity(0, sizeof own, &own);
    CPU_OR(&all_cpus, &all_cpus, &own);
}

}  // namespace

extern "C" int dnnl_primitive_execute(const void* primitive, void* stream, int count, const void* arguments) {
    reinterpret_cast<void (*)(void*, int, Task, ...)>(dlsym(runtime, "__kmpc_fork_call"))(nullptr, 0,
                                                                                          add_own_cpus);
    if (CPU_COUNT(&all_cpus) < 2) std::abort();
    static auto* const real =
        reinterpret_cast<decltype(&dnnl_primitive_execute)>(dlsym(RTLD_NEXT, "dnnl_primitive_execute"));
    return real(primitive, stream, count, arguments);
}
