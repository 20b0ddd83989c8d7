#include "analyzers/tuning/remedies/remedies.hpp"
#include "base/text.hpp"

namespace backlash::analyzers::remedies {

JobRemedies other_allocators(const TunedJob& job) {
    const std::string preloaded = job.environment.value_or("LD_PRELOAD", "");
    JobRemedies all;
    for (const auto& [name, file] : job.allocators) {
        if (contains(preloaded, name)) continue;
        JobRemedy& one = all.emplace_back(JobRemedy{name, "allocate with " + name, "allocator"});
        one.environment["LD_PRELOAD"] = preloaded.empty() ? file : join({file, preloaded}, ":");
        if (name == "jemalloc") one.environment["MALLOC_CONF"] = "dirty_decay_ms:-1,muzzy_decay_ms:-1";
    }
    return all;
}

}  // namespace backlash::analyzers::remedies
