#include "analyzers/tuning/remedies/remedies.hpp"
#include "base/text.hpp"

namespace backlash::analyzers::remedies {

JobRemedies huge_pages(const TunedJob& job) {
    const std::string tunables = job.environment.value_or("GLIBC_TUNABLES", "");
    if (!job.has_huge_pages || contains(tunables, "hugetlb")) return {};
    JobRemedy remedy{"huge_pages", "ask for huge pages"};
    remedy.environment["GLIBC_TUNABLES"] =
        (tunables.empty() ? "" : tunables + ":") + "glibc.malloc.hugetlb=1";
    if (job.has_torch) remedy.environment["THP_MEM_ALLOC_ENABLE"] = "1";
    return {remedy};
}

}  // namespace backlash::analyzers::remedies
