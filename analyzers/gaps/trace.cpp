#include <algorithm>
#include <cmath>
#include <map>

#include "analyzers/drift/causes/causes.hpp"
#include "analyzers/drift/logs/log_findings.hpp"
#include "base/text.hpp"
#include "stats/intervals.hpp"

namespace backlash::analyzers {
namespace {

constexpr double notable_reorder_share = 0.2;
constexpr double notable_creation_share = 0.1;

/// A network has one layer in a few sizes at most. More come from inputs that change.
constexpr std::size_t many_shapes = 8;

TraceReport time_by_primitive(const Record& record, const Trace& trace) {
    TraceReport report{trace};
    std::map<std::pair<std::string, std::string>, TimeShare> shares;
    for (const LoggedCase* logged : record.all<LoggedCase>()) {
        for (const auto& [name, pass] : logged->passes) {
            TimeShare& share =
                shares.try_emplace({logged->primitive(), name}, TimeShare{logged->primitive(), name})
                    .first->second;
            share.executions += std::clamp<std::int64_t>(pass.executions, 0, std::int64_t{1} << 40);
            share.ms += pass.total_ms;
            share.create_ms += pass.create_ms;
            report.execution_ms += pass.total_ms;
            report.creation_ms += pass.create_ms;
            if (logged->kind() == LayerKind::reorder) report.reorder_ms += pass.total_ms;
        }
    }
    for (const auto& [key, share] : shares) {
        report.by_primitive.push_back(share);
        if (report.execution_ms > 0) report.by_primitive.back().share = share.ms / report.execution_ms;
    }
    std::ranges::stable_sort(report.by_primitive, std::greater(), &TimeShare::ms);
    if (trace.wall_ms) report.wall_share = (report.execution_ms + report.creation_ms) / *trace.wall_ms;
    return report;
}

/// A layer without the sizes that come from its input: the batch, the image and the sequence.
std::string family_of(const LoggedCase& logged) {
    const std::string descriptor = split(logged.id, ',').front().substr(logged.primitive().size());
    if (contains(descriptor, "x")) {
        // Of a matmul, the weights; of an image, the channels; of a sequence, the features.
        const std::vector<std::string> sizes = split(descriptor.substr(descriptor.rfind(':') + 1), 'x');
        if (logged.kind() == LayerKind::matmul) return logged.primitive() + join(sizes, "x");
        return logged.primitive() + (sizes.size() > 3 ? sizes[1] : sizes.back());
    }
    std::string family = logged.primitive();
    for (const auto& [key, value] : descriptor_keys(descriptor.substr(descriptor.find(':') + 1))) {
        if (!is_one_of(key, {"mb", "t", "id", "ih", "iw", "od", "oh", "ow"})) family += key + value;
    }
    return family;
}

/// Why creation is more than the start-up that every job has, if it is.
std::optional<Observation> sign_of_churn(const Record& record, const Trace& trace) {
    std::map<std::string, std::size_t> shapes;
    std::pair<std::size_t, const LoggedCase*> most{0, nullptr};
    for (const LoggedCase* logged : record.all<LoggedCase>()) {
        if (logged->kind() == LayerKind::reorder) continue;
        if (const std::size_t count = ++shapes[family_of(*logged)]; count > most.first) {
            most = {count, logged};
        }
    }
    if (most.first >= many_shapes) return seen::ManyShapes{most.first, most.second->id};
    constexpr double notable_share = 0.25;
    const double least = std::max<double>(many_shapes, notable_share * static_cast<double>(trace.creations));
    if (static_cast<double>(trace.repeated_creations) < least) return std::nullopt;
    return seen::RepeatedCreations{trace.repeated_creations, trace.creations};
}

std::optional<Finding> creation_finding(const Record& record, const TraceReport& trace) {
    if (trace.execution_ms <= 0 || trace.creation_ms < notable_creation_share * trace.execution_ms) {
        return std::nullopt;
    }
    const auto sign = sign_of_churn(record, trace.log);
    if (!sign) return std::nullopt;
    return Finding{.summary = {seen::CreationTime{trace.creation_ms, trace.execution_ms}},
                   .lost_ms = trace.creation_ms,
                   .causes = {causes::primitive_creation.named(judged(Status::suspected, {*sign}))}};
}

std::optional<Finding> reorder_finding(const Record& record, const TraceReport& trace) {
    if (trace.reorder_ms <= 0 || trace.reorder_ms < notable_reorder_share * trace.execution_ms) {
        return std::nullopt;
    }
    std::map<std::string, double> by_route;
    for (const LoggedCase* logged : record.all<LoggedCase>()) {
        if (logged->kind() != LayerKind::reorder || logged->passes.empty()) continue;
        by_route[logged->id.substr(logged->id.find(',') + 1)] += logged->passes.begin()->second.total_ms;
    }
    const auto& [route, ms] =
        *std::ranges::max_element(by_route, {}, [](const auto& item) { return item.second; });
    return Finding{.summary = {seen::ReorderShare{trace.reorder_ms, trace.execution_ms}},
                   .lost_ms = trace.reorder_ms,
                   .causes = {{"reorders", Status::suspected, {seen::CostliestReorder{route, ms}}}}};
}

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

void judge_trace(const Record& record, LogResult& log, Report& report) {
    const auto* trace = record.first<Trace>();
    if (trace == nullptr || record.first<LoggedCase>() == nullptr) return;
    log.trace = time_by_primitive(record, *trace);
    for (const auto judge : {creation_finding, reorder_finding}) {
        if (auto finding = judge(record, *log.trace)) report.findings.push_back(std::move(*finding));
    }
}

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
