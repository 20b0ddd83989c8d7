#include <fmt/core.h>

#include "analyzers/tuning/remedies/remedies.hpp"
#include "base/figures.hpp"

namespace backlash::analyzers::remedies {

JobRemedies thread_count(const TunedJob& job) {
    constexpr double much_idling = 0.15;
    constexpr double full = 0.75;
    const int ranks = std::max(static_cast<int>(job.profile.ranks.size()), 1);
    const int fitting = std::max(job.cpus / ranks, 1);
    const bool idles = job.profile.idle_share >= much_idling;
    std::vector<int> counts;
    // Too few leave CPUs unused, and too many wait at their barriers.
    if (idles || job.profile.cpus_in_use < full * job.cpus) counts.push_back(fitting);
    for (int fewer = fitting / 2; idles && fewer >= 1; fewer /= fewer > 4 ? 4 : 2) counts.push_back(fewer);
    JobRemedies all;
    for (const int count : job.cpus > 1 || idles ? counts : std::vector<int>{}) {
        all.push_back({.name = fmt::format("threads_{}", count),
                       .summary = "run on " + counted(count, "thread"),
                       .instead = "threads",
                       .environment = {{"OMP_NUM_THREADS", std::to_string(count)}},
                       .model_code = job.has_torch ? fmt::format("torch.set_num_threads({})", count) : ""});
    }
    return all;
}

}  // namespace backlash::analyzers::remedies
