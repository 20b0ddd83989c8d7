#include "analyzers/analysis.hpp"

#include <algorithm>

#include "analyzers/drift/verdicts.hpp"
#include "analyzers/machine/environment.hpp"
#include "analyzers/sharding.hpp"
#include "analyzers/soundness.hpp"
#include "analyzers/unjudged.hpp"
#include "base/errors.hpp"

namespace backlash::analyzers {
namespace {

Report start_report(const Record& record) {
    const Header& header = *record.first<Header>();
    Report report{.command = header.command,
                  .context = {.version = header.version, .started = header.started}};
    const auto* end = record.first<End>();
    report.complete = end != nullptr && !end->interrupted;
    if (end != nullptr) report.context.seconds = end->seconds;
    if (const auto* limits = record.first<Limits>()) report.context.limits = *limits;
    if (const auto* context = record.first<Context>()) {
        report.context.machine = context->machine;
        report.context.worker = context->worker;
        report.context.threads = context->threads;
        report.context.pinned_to = context->pinned_to;
    }
    // Shards mostly have the same faults, and each kind is worth one note.
    for (const Context* context : record.all<Context>()) {
        std::vector<Finding> findings = check_setting(*context);
        std::erase_if(findings, [&](const Finding& finding) {
            const auto kind_of = [](const Finding& one) { return one.summary.front().value().index(); };
            return std::ranges::count(report.findings, kind_of(finding), kind_of) > 0;
        });
        report.findings.insert(report.findings.end(), findings.begin(), findings.end());
    }
    describe_shards(record, report);
    return report;
}

}  // namespace

Report analyse(const Record& record) {
    static const Named<void (*)(const Record&, Report&)> commands{
        {"run", analyse_run},          {"compare", analyse_comparison},
        {"soak", analyse_soak},        {"explain", analyse_explanation},
        {"watch", analyse_watch},      {"doctor", analyse_checkup},
        {"bisect", analyse_bisection}, {"history", analyse_history},
        {"profile", analyse_profile},  {"tune", analyse_tuning}};
    Report report = start_report(record);
    if (!commands.contains(report.command)) {
        throw InputError("the record is of the command '" + report.command +
                         "', which this backlash does not have; use backlash " + report.context.version +
                         " or later");
    }
    check_soundness(record);
    commands.at(report.command)(record, report);
    reconcile_verdicts(report);
    report.unjudged = unjudged_in(report);
    return report;
}

}  // namespace backlash::analyzers
