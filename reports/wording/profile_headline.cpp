#include <fmt/core.h>

#include "reports/wording/phrases.hpp"

namespace backlash::reports {

Phrases verdicts_on(const ProfileResult& result, const Report& report) {
    const ProfileReport& profile = result.profile;
    Phrases phrases;
    if (profile.error) phrases.push_back(split(*profile.error, '\n').front());
    if (profile.step_ms) phrases.push_back("a step takes " + duration(*profile.step_ms));
    const std::size_t gaps =
        count_of(report.findings, [](const Finding& one) { return one.kind == FindingKind::gap; });
    const auto hotspot = std::ranges::find(report.findings, FindingKind::hotspot, &Finding::kind);
    if (hotspot != report.findings.end()) phrases.push_back(in_words(hotspot->summary));
    add_count(gaps, "layer", gaps == 1 ? "has a slow backward pass" : "have a slow backward pass", phrases);
    if (report.findings.empty() && profile.judges_gaps) {
        phrases.emplace_back("no layer has a gap, and no line stands out");
    } else if (report.findings.empty() && !profile.costs.empty()) {
        phrases.push_back(fmt::format("the largest part, {}, is in {}", percent(profile.costs.front().share),
                                      in_words(profile.costs.front())));
    }
    if (phrases.empty()) phrases.emplace_back("nothing was sampled");
    if (!report.complete) phrases.emplace_back("the profile was cut short");
    return phrases;
}

}  // namespace backlash::reports
