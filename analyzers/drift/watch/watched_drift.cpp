#include "analyzers/drift/watch/watched_drift.hpp"

#include <algorithm>
#include <cmath>

#include "analyzers/drift/causes/causes.hpp"
#include "analyzers/drift/watch/grown_code.hpp"

namespace backlash::analyzers {
namespace {

/// Gives a slowdown its causes and its kind, by what moved with it. Or says why it stays in doubt.
std::optional<Observation> attribute(LoggedDrift& drift, const SampledJob& job) {
    Finding& finding = drift.finding;
    Symptoms symptoms =
        job.symptoms_at(drift.onset_seconds.value_or(drift.onset_share * job.seconds()), drift.is_sudden);
    for (const auto& [name, shift] : drift.signals) symptoms.shifts[name] = shift;
    const LiveTrials live{job.trials, job.plan.threshold, drift.slowdowns};
    Blame blame = blame_by_signals({.symptoms = symptoms, .slowdown = *finding.ratio, .live = &live});
    finding.causes = std::move(blame.causes);
    if (!blame.owner && !drift.is_relative) {
        if (finding.low < beyond_luck) return seen::DriftRemark::no_signal_moved;
        if (finding.low < beyond_any_noise && has_several_parts(job.steps)) {
            return seen::DriftRemark::all_parts_alike;
        }
    }
    if (blame.owner != Owner::machine) return std::nullopt;

    const Cause& likeliest = finding.causes.front();
    const double share = likeliest.explains.value();
    if (share < decisive_share && std::pow(finding.low.value_or(1), 1 - share) >= beyond_luck) {
        return seen::MachinesPart{likeliest.cause, share};
    }
    finding.kind = FindingKind::environment;
    return std::nullopt;
}

/// Its size is the growth's, and the fit only tells when it came.
SeriesReport series_of(const GrownCode& grown, const SampledJob& job) {
    Series labels;
    for (const double seconds : grown.course.x) {
        labels.push_back(job.steps.within({.to = seconds}).back().label);
    }
    const Timeline timeline{grown.course.x, labels, grown.course.x, job.steps.axis};
    SeriesReport series = timeline.describe("step against its other parts", grown.course.y,
                                            [&](const Series& seconds, const Series& times) {
                                                return stats::guess_trend(seconds, times, job.plan.threshold);
                                            });
    if (!series.is_slowdown()) {
        series = {series.name, SeriesShape::ramp, labels.front(), labels.back()};
        series.axis = job.steps.axis;
        series.track = {labels, grown.course.y};
        series.seconds = grown.course.x;
    }
    const Ratio& size = grown.growth.slowdown;
    std::tie(series.ratio, series.low, series.high) = std::tie(size.ratio, size.low, size.high);
    series.verdict = SeriesVerdict::slower;
    series.speaks_for_the_job = false;
    return series;
}

std::optional<std::string> pass_in(std::optional<Phase> phase) {
    if (phase == Phase::forward) return pass::fwd;
    return phase == Phase::backward ? std::optional<std::string>(pass::bwd) : std::nullopt;
}

Finding finding_of(const GrownCode& grown, const SampledJob& job, LogResult& log) {
    const PartGrowth& growth = grown.growth;
    for (SeriesReport& series : log.series) {
        if (!series.speaks_for_the_job || !series.none_above) continue;
        // Such a bound is of the usual step, and a part may grow in bursts.
        series.verdict = SeriesVerdict::unsure;
        series.none_above.reset();
    }
    const SeriesReport& series = log.series.emplace_back(series_of(grown, job));
    Symptoms symptoms = job.symptoms_at(
        std::max(series.onset_seconds.value_or(growth.early.to), job.steps.spans[fewest_spans].seconds),
        false);
    symptoms.gained = grown.gained;
    LiveTrials live{job.trials, job.plan.threshold, grown.course};
    for (double& slowdown : live.slowdowns.y) slowdown *= 1 - growth.share.early;
    Place part = grown.largest;
    // A function or a phase that is nearly all one line is better told by that.
    constexpr double nearly_all = 0.8;
    const bool is_one_line = grown.where.front().share >= nearly_all && grown.where.front().function;
    if (part.function && !part.line && is_one_line) part = grown.where.front();
    return Finding{
        .kind = FindingKind::drift,
        .summary = {seen::Slowdown{timed::step, growth.slowdown, onset_in(series)},
                    seen::PartGrew{part, growth.share}},
        .pass = pass_in(grown.where.front().phase),
        .onset = series.onset,
        .causes = judge_causes({.symptoms = symptoms, .slowdown = growth.slowdown.ratio, .live = &live}),
        .where = grown.where}
        .sized(growth.slowdown);
}

}  // namespace

void drop_doubts_about_the_step(Report& report) {
    std::erase_if(report.unresolved, [](const Doubt& doubt) { return doubt.pass == timed::step; });
}

void add_watched_drifts(std::vector<LoggedDrift> drifts, const SampledJob& job, const Record& record,
                        LogResult& log, Report& report) {
    const auto leave_open = [&](Finding& finding, const Observation& why) {
        finding.summary.push_back(why);
        report.unresolved.push_back({"", timed::step, finding.summary});
    };
    const bool has_more_work =
        std::ranges::count(log.series, SeriesVerdict::workload, &SeriesReport::verdict) > 0;
    if (const std::optional<GrownCode> grown = has_more_work ? std::nullopt : find_grown_code(job, record)) {
        drop_doubts_about_the_step(report);
        // The series have that slowdown too, and the machine may have added its own.
        for (LoggedDrift& drift : drifts) {
            if (drift.finding.low < beyond_luck * *grown->growth.slowdown.high || attribute(drift, job) ||
                drift.finding.kind == FindingKind::drift) {
                continue;
            }
            drift.finding.summary.insert(drift.finding.summary.begin(), seen::DriftRemark::machine_slowed_it);
            report.findings.insert(report.findings.begin(), drift.finding);
        }
        report.findings.insert(report.findings.begin(), finding_of(*grown, job, log));
        return;
    }
    for (const JudgedTrial& trial : job.trials) {
        if (!trial.has_cured) continue;
        const SampledJob uncured = job.up_to(trial.live->from_seconds);
        if (const std::optional<GrownCode> grown = find_grown_code(uncured, record)) {
            drop_doubts_about_the_step(report);
            report.findings.insert(report.findings.begin(), finding_of(*grown, uncured, log));
            return;
        }
    }
    std::vector<Finding> of_job;
    std::vector<Finding> of_machine;
    for (LoggedDrift& drift : drifts) {
        if (const auto doubt = attribute(drift, job)) {
            leave_open(drift.finding, *doubt);
        } else {
            (drift.finding.kind == FindingKind::drift ? of_job : of_machine)
                .push_back(std::move(drift.finding));
        }
    }
    for (Finding& finding : of_machine) {
        if (of_job.empty()) {
            finding.summary.insert(finding.summary.begin(), seen::DriftRemark::machine_slowed_it);
        } else {
            leave_open(finding, seen::DriftRemark::job_or_machine);
        }
    }
    const std::vector<Finding>& sure = of_job.empty() ? of_machine : of_job;
    report.findings.insert(report.findings.begin(), sure.begin(), sure.end());
}

}  // namespace backlash::analyzers
