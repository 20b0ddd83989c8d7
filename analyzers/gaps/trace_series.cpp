// A verbose log's timestamps as series over time.

#include <algorithm>
#include <cmath>

#include "analyzers/drift/logs/log_findings.hpp"
#include "stats/intervals.hpp"

namespace backlash::analyzers {
namespace {

using TimedPasses = std::vector<const LoggedPass*>;

/// Each execution counts against its own primitive's median, so that a change in the mix of layers is no
/// drift.
LoggedSeries kernel_series(const TimedPasses& passes, std::size_t bins, double seconds) {
    Series weighted(bins);
    Series weights(bins);
    for (const LoggedPass* pass : passes) {
        const double usual = stats::median(pass->ms);
        const double weight =
            usual * static_cast<double>(pass->executions) / static_cast<double>(pass->ms.size());
        for (std::size_t i = 0; i < pass->ms.size(); ++i) {
            const double share = std::fmax(std::fmin(pass->seconds[i] / seconds, 1), 0);
            const auto bin = std::min(static_cast<std::size_t>(share * static_cast<double>(bins)), bins - 1);
            weighted[bin] += weight * pass->ms[i] / usual;
            weights[bin] += weight;
        }
    }
    LoggedSeries series{
        .axis = "second",
        .columns = {{.name = "time in kernels", .values = stats::ratios_of(weighted, weights)}}};
    for (std::size_t bin = 0; bin < bins; ++bin) {
        series.labels.push_back(seconds * static_cast<double>(bin) / static_cast<double>(bins));
    }
    return series;
}

/// The samples are an even number of executions apart, so their spacing is the pace of the whole job.
LoggedSeries pace_series(const LoggedPass& pass) {
    constexpr std::size_t samples_in_a_point = 4;
    LoggedSeries series{.axis = "second", .columns = {{.name = "time between executions"}}};
    for (std::size_t i = samples_in_a_point; i < pass.seconds.size(); i += samples_in_a_point) {
        const double start = pass.seconds[i - samples_in_a_point];
        if (!(pass.seconds[i] > start) || (!series.labels.empty() && start <= series.labels.back())) continue;
        series.labels.push_back(start);
        series.columns.front().values.push_back(pass.seconds[i] - start);
    }
    return series;
}

}  // namespace

std::vector<LoggedSeries> series_in_trace(const Record& record) {
    constexpr std::size_t fewest_samples = 16;
    constexpr std::size_t most_bins = 64;
    const auto* trace = record.first<Trace>();
    TimedPasses passes;
    TimedPasses backward;
    double lead_of_sampled_ms = 0;
    for (const LoggedCase* logged : record.all<LoggedCase>()) {
        for (const auto& [name, pass] : logged->passes) {
            const bool is_sampled =
                pass.seconds.size() >= fewest_samples && pass.seconds.size() == pass.ms.size();
            if (is_sampled) passes.push_back(&pass);
            if (is_sampled && name.starts_with(pass::bwd)) backward.push_back(&pass);
            lead_of_sampled_ms += is_sampled ? pass.total_ms : -pass.total_ms;
        }
    }
    if (trace == nullptr || !(trace->wall_ms > 0)) return {};
    // They must be most of the time to speak for it.
    if (passes.empty() || lead_of_sampled_ms < 0) {
        return {{.axis = "second", .labels = {0}, .columns = {{.name = "time in kernels", .values = {1}}}}};
    }
    const double seconds = *trace->wall_ms / 1000;
    const LoggedPass& heaviest = *std::ranges::max(passes, {}, &LoggedPass::total_ms);
    std::vector<LoggedSeries> series{
        kernel_series(passes, std::min(heaviest.ms.size() / 2, most_bins), seconds)};
    // Validation runs forward passes at a pace of its own.
    const LoggedPass& pacer =
        backward.empty() ? heaviest : *std::ranges::max(backward, {}, &LoggedPass::total_ms);
    constexpr double most_of_the_log = 0.8;
    if (pacer.seconds.back() - pacer.seconds.front() >= most_of_the_log * seconds) {
        series.push_back(pace_series(pacer));
    }
    return series;
}

}  // namespace backlash::analyzers
