#include "analyzers/gaps/case_report.hpp"

#include <algorithm>

#include "analyzers/gaps/roofline.hpp"
#include "analyzers/gaps/rounds.hpp"
#include "analyzers/gaps/trials.hpp"

namespace backlash::analyzers {
namespace {

PassReport report_pass(const Case& layer, const std::string& pass, const Measurement& steady,
                       const Limits& limits) {
    const Turns& turns = steady.own.turns.at(pass);
    const PassPlan& plan = steady.own.plan.at(pass);
    PassReport report = figures_of(turns.ms, plan);
    report.min_ms = turns.min_ms;
    report.gflops = layer.passes.at(pass).flops / report.ms / 1e6;
    report.flops_per_byte = layer.passes.at(pass).flops / layer.passes.at(pass).bytes;
    const Roof roof = roof_of(layer, pass, limits);
    // Part of a tensor may stay in a nearer cache than the one that holds all of it.
    report.roofline_share = std::min(roof.ms / report.ms, 1.0);
    report.bound_by = roof.bound_by;

    if (pass != pass::fwd && layer.passes.contains(pass::fwd)) {
        report.to_forward = stats::paired_ratio(turns.ms, steady.own.turns.at(pass::fwd).ms);
    }
    if (steady.twin) {
        report.to_twin = stats::paired_ratio(turns.ms, steady.twin->turns.at(pass).ms);
        report.twin_ms = stats::median(steady.twin->turns.at(pass).ms);
    }
    if (const double* first = steady.first_ms.find(pass)) report.first_ms = *first;
    if (const Turns* reorders = steady.own.turns.find(timed::reorders_of(pass))) {
        report.reorder_ms = stats::median(reorders->ms);
    }
    if (const ProbeReading* probe = steady.probes.find(pass)) {
        report.counters = probe->totals();
        report.probe = *probe;
    }
    return report;
}

}  // namespace

PassReport figures_of(const std::vector<double>& ms, const PassPlan& plan) {
    PassReport report{.ms = stats::median(ms),
                      .min_ms = std::ranges::min(ms),
                      .impl = plan.impl,
                      .layout = plan.layout,
                      .create_ms = plan.create_ms,
                      .reorders = plan.reorders,
                      .rounds = ms.size()};
    if (const auto interval = stats::median_interval(ms)) {
        report.low = interval->low;
        report.high = interval->high;
    }
    return report;
}

void fill_passes(CaseReport& report, const Case& layer, const Measurement& measurement,
                 const Limits& limits) {
    const Measurement steady = without_warmup(measurement);
    for (const std::string& pass : layer.passes.names()) {
        report.passes[pass] = report_pass(layer, pass, steady, limits);
        report.passes[pass].warmup_rounds = rounds_of(measurement.own) - rounds_of(steady.own);
    }
    const Series step_ms = whole_step(steady.own);
    report.step_ms = stats::median(step_ms);
    if (const auto interval = stats::median_interval(step_ms)) {
        report.step_low = interval->low;
        report.step_high = interval->high;
    }
    if (const auto baseline = elementwise_baseline(layer); baseline && steady.twin) {
        report.twin = baseline->id;
    }
}

std::vector<SweepPoint> sweep_of(const Case& layer, const CaseReport& report,
                                 const std::vector<Trial>& trials, int threads) {
    std::vector<SweepPoint> points;
    for (const Trial& trial : trials) {
        if (trial.purpose != Purpose::sweep) continue;
        SweepPoint& point = points.emplace_back();
        point.threads = trial.change.threads.value_or(threads);
        point.mb = layer.with(trial.change.options).problem.batch;
        point.skipped = trial.dropped;
        if (!was_timed(trial)) continue;
        for (const std::string& pass : layer.passes.names()) {
            const Ratio speed =
                stats::paired_ratio(trial.base.turns.at(pass).ms, trial.changed.turns.at(pass).ms);
            // Each point is timed at another moment, and only its ratio is free of the machine's speed then.
            point.ms[pass] = report.passes.at(pass).ms / speed.ratio;
            point.throughput[pass] = stats::scaled(
                speed, static_cast<double>(point.mb) / static_cast<double>(layer.problem.batch));
        }
    }
    if (points.empty()) return points;

    SweepPoint& own = points.emplace_back(SweepPoint{.threads = threads, .mb = layer.problem.batch});
    for (const auto& [pass, figures] : report.passes) {
        own.ms[pass] = figures.ms;
        own.throughput[pass] = {1};
    }
    std::ranges::sort(points, {}, [](const SweepPoint& point) { return std::pair(point.threads, point.mb); });
    return points;
}

}  // namespace backlash::analyzers
