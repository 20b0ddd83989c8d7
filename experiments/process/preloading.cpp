#include "experiments/process/preloading.hpp"

#include "base/errors.hpp"
#include "base/text.hpp"
#include "probes/process/installation.hpp"

namespace backlash::experiments {

void preload_probe(Environment& environment) {
    const std::filesystem::path probe = probes::installation::probe();
    if (!std::filesystem::exists(probe)) {
        throw InputError(probe.string() + " is missing; install backlash again");
    }
    // The loader parts this list at spaces too, but not its search path.
    const bool has_space = contains(probe.string(), " ");
    put_first(environment, "LD_PRELOAD", has_space ? probe.filename() : probe);
    if (has_space) put_first(environment, "LD_LIBRARY_PATH", probe.parent_path());
    // A job that was built with AddressSanitizer would refuse to start after any preloaded library.
    put_first(environment, "ASAN_OPTIONS", "verify_asan_link_order=0");
}

}  // namespace backlash::experiments
