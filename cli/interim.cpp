#include "cli/interim.hpp"

#include "analyzers/analysis.hpp"
#include "base/errors.hpp"
#include "base/text.hpp"
#include "cli/terminal.hpp"
#include "reports/wording/wording.hpp"

namespace backlash::cli {
namespace {

/// Its growth is then no leak, though it looks like one.
bool may_be_loading(const WatchResult& watched) {
    constexpr double longest_loading_seconds = 1200;
    return watched.job.seconds < longest_loading_seconds &&
           std::ranges::none_of(watched.output.series, [&](const SeriesReport& series) {
               return !series.seconds.empty() && series.seconds.front() < watched.job.seconds / 2;
           });
}

}  // namespace

bool InterimReports::operator()(const Record& record) {
    const Report report = analyzers::analyse(record);
    const std::set<std::string> earlier = std::exchange(seen_, {});
    bool is_awaited = false;
    for (const Finding& finding : report.findings) {
        if (finding.kind == FindingKind::memory && may_be_loading(*report.as<WatchResult>())) continue;
        const Cause first =
            finding.causes.empty() || !finding.causes.front().is_blamed() ? Cause{} : finding.causes.front();
        const std::string key = join(
            {name_of(finding.kind), finding.case_.value_or(""), first.cause, name_of(first.status)}, " ");
        seen_.insert(key);
        // Many looks would raise many false alarms, so only an experiment needs no second one.
        if (!earlier.contains(key) && first.status != Status::confirmed) {
            is_awaited = is_awaited || !told_.contains(key);
        } else if (told_.insert(key).second) {
            tell("backlash: " + reports::in_a_line(finding));
        }
    }
    try {
        if (output_->is_a_page()) output_->deliver(report);
    } catch (const MeasurementError&) {
        return false;  // the last report says why
    }
    return is_awaited;
}

}  // namespace backlash::cli
