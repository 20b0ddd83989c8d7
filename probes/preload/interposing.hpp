#pragma once

#include <dlfcn.h>

#include <atomic>

namespace backlash::probes {

/// The function that ours of that name hides.
template <class Function>
Function* following(std::atomic<Function*>& known, const char* name) {
    Function* function = known.load(std::memory_order_relaxed);
    if (function == nullptr) known = function = reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
    return function;
}

/// One of the job's own libraries', or null.
template <class Function>
Function* function_named(const char* name) {
    return reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, name));
}

}  // namespace backlash::probes
