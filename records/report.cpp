#include "records/report.hpp"

#include <algorithm>

namespace backlash {

std::vector<const CaseReport*> longest_first(const std::vector<CaseReport>& cases) {
    std::vector<std::pair<double, const CaseReport*>> timed;
    for (const CaseReport& entry : cases) {
        double ms = 0;
        for (const auto& [name, pass] : entry.passes) ms += pass.total_ms.value_or(pass.ms);
        timed.emplace_back(ms, &entry);
    }
    std::ranges::stable_sort(timed, std::greater(), [](const auto& item) { return item.first; });
    std::vector<const CaseReport*> sorted;
    sorted.reserve(timed.size());
    for (const auto& [ms, entry] : timed) sorted.push_back(entry);
    return sorted;
}

}  // namespace backlash
