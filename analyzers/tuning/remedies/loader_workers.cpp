#include <fmt/core.h>

#include "analyzers/tuning/remedies/remedies.hpp"

namespace backlash::analyzers::remedies {

JobRemedies loader_workers(const TunedJob& job) {
    constexpr double notable_share = 0.05;
    constexpr int most_workers = 8;
    if (job.share_of(Phase::data) < notable_share) return {};
    const int workers = std::clamp(job.cpus, 2, most_workers);
    return {{.name = "loader_workers",
             .summary = fmt::format("give each DataLoader num_workers={}", workers),
             .code = {fmt::format(R"(
def give_workers(loader, dataset, *arguments, usual=torch.utils.data.DataLoader.__init__, **options):
    # Each worker gets a copy of the dataset for one epoch. It would repeat an iterable one, and the draws of
    # a generator that the dataset holds. What __getitem__ caches is lost.
    kinds = [type(value).__name__ for value in getattr(dataset, "__dict__", {{}}).values()]
    draws = any(kind in ("Generator", "Random", "RandomState") for kind in kinds)
    if not draws and not isinstance(dataset, torch.utils.data.IterableDataset):
        options["num_workers"] = max(options.get("num_workers", 0), {})
    usual(loader, dataset, *arguments, **options)

torch.utils.data.DataLoader.__init__ = give_workers
)",
                                  workers)}}};
}

}  // namespace backlash::analyzers::remedies
