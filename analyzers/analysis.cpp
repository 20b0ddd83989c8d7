#include "analyzers/analysis.hpp"

#include <algorithm>
#include <stdexcept>

#include "analyzers/gaps/rounds.hpp"
#include "analyzers/machine/environment.hpp"
#include "analyzers/sharding.hpp"
#include "base/errors.hpp"
#include "stats/descriptive.hpp"

namespace backlash::analyzers {
namespace {

bool has_times(const Samples& side) {
    return std::ranges::all_of(side.turns, [](const auto& item) {
        const Turns& turns = item.second;
        return !turns.ms.empty() && stats::is_a_time(turns.min_ms) &&
               std::ranges::all_of(turns.ms, stats::is_a_time);
    });
}

bool is_whole(const Samples& side) {
    return has_times(side) && std::ranges::all_of(side.turns, [&](const auto& item) {
               return item.second.ms.size() == rounds_of(side);
           });
}

/// What the analyzers take for granted, and a record that was edited may not hold to.
void check_samples(const Record& record) {
    bool sound = true;
    for (const Measurement* measurement : record.all<Measurement>()) {
        sound = sound && is_whole(measurement->own) && is_whole(measurement->twin.value_or(Samples{}));
    }
    for (const Trial* trial : record.all<Trial>()) {
        sound = sound && is_whole(trial->base) && is_whole(trial->changed);
    }
    for (const Pair* pair : record.all<Pair>()) {
        sound = sound && has_times(pair->base.side) && has_times(pair->new_.side);
    }
    for (const BisectSample* sample : record.all<BisectSample>()) {
        sound = sound &&
                (!sample->pair || (has_times(sample->pair->base.side) && has_times(sample->pair->new_.side)));
    }
    for (const Limits* limits : record.all<Limits>()) sound = sound && !limits->bandwidths.empty();
    if (!sound) throw std::invalid_argument("some samples are missing, or are not positive");
}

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
    for (const Context* context : record.all<Context>()) {
        for (Finding& finding : check_setting(*context)) {
            if (std::ranges::count(report.findings, finding.summary, &Finding::summary) == 0) {
                report.findings.push_back(std::move(finding));
            }
        }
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
        {"bisect", analyse_bisection}, {"history", analyse_history}};
    Report report = start_report(record);
    if (!commands.contains(report.command)) {
        throw InputError("the record is of the command '" + report.command +
                         "', which this backlash does not have; use backlash " + report.context.version +
                         " or later");
    }
    try {
        check_samples(record);
        commands.at(report.command)(record, report);
        if (report.summary.ends_with('.')) {
            report.summary.insert(report.summary.size() - 1, shards_in_words(report));
        }
    } catch (const std::logic_error& contradiction) {
        throw InputError(std::string("the record is damaged: ") + contradiction.what());
    }
    return report;
}

}  // namespace backlash::analyzers
