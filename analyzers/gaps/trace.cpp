// Where a verbose log's time went, and what takes too much of it.

#include <algorithm>
#include <map>
#include <set>

#include "analyzers/drift/causes/causes.hpp"
#include "analyzers/drift/logs/log_findings.hpp"
#include "analyzers/gaps/causes/causes.hpp"
#include "analyzers/gaps/impl_class.hpp"
#include "analyzers/gaps/job_share.hpp"
#include "base/text.hpp"

namespace backlash::analyzers {
namespace {

constexpr double notable_reorder_share = 0.2;
constexpr double notable_creation_share = 0.1;
/// Higher than those, since a better kernel would still take a part of that time.
constexpr double notable_gemm_share = 0.3;
/// Less than the default threshold of a change is not worth one.
constexpr double least_share_of_job = 0.05;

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

bool repeats_creations(const Trace& trace) {
    constexpr double notable_share = 0.25;
    return static_cast<double>(trace.repeated_creations) >=
           std::max<double>(many_shapes, notable_share * static_cast<double>(trace.creations));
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
    if (!repeats_creations(trace)) return std::nullopt;
    return seen::RepeatedCreations{trace.repeated_creations, trace.creations};
}

/// A primitive whose creation takes about as long as the log's execution, or longer.
std::optional<seen::SlowCreation> slow_creation_in(const Record& record, const TraceReport& trace) {
    // Generating code takes tens of milliseconds at most, which a short log can have beside next to nothing.
    constexpr double longest_usual_ms = 250;
    seen::SlowCreation slowest{.ms = 0};
    double slow_ms = 0;
    for (const LoggedCase* logged : record.all<LoggedCase>()) {
        for (const auto& [name, pass] : logged->passes) {
            if (pass.create_ms < longest_usual_ms) continue;
            slow_ms += pass.create_ms;
            if (pass.create_ms > slowest.ms) slowest = {logged->id, name, pass.impl, pass.create_ms};
        }
    }
    return slow_ms > decisive_share * trace.execution_ms ? std::optional(slowest) : std::nullopt;
}

std::optional<Cause> cause_of_creation(const Record& record, const TraceReport& trace, const Report& report) {
    const auto suspect = [](Observation sign, std::optional<std::string> fix) {
        return causes::primitive_creation.named(
            {.status = Status::suspected, .evidence = {std::move(sign)}, .fix = std::move(fix)});
    };
    const bool is_notable =
        trace.execution_ms > 0 && trace.creation_ms >= notable_creation_share * trace.execution_ms;
    const auto churn = is_notable ? sign_of_churn(record, trace.log) : std::nullopt;
    // Where shapes change too, it takes the blame only for most of the time, in few creations.
    if (const auto slow = slow_creation_in(record, trace);
        slow &&
        (!churn || (slow->ms >= decisive_share * trace.creation_ms && !repeats_creations(trace.log)))) {
        return suspect(*slow,
                       "create it once and keep it; another version of oneDNN, or an older ISA in "
                       "ONEDNN_MAX_CPU_ISA, may generate its code faster");
    }
    if (!churn) return std::nullopt;
    // A larger cache helps only with primitives that come again, and takes memory.
    const bool memory_grows = std::ranges::count(report.findings, FindingKind::memory, &Finding::kind) > 0;
    if (!repeats_creations(trace.log) || memory_grows) return suspect(*churn, std::nullopt);
    return suspect(
        *churn, std::string(causes::primitive_creation.fix) + ", or raise ONEDNN_PRIMITIVE_CACHE_CAPACITY");
}

std::optional<Finding> creation_finding(const Record& record, const TraceReport& trace,
                                        const Report& report) {
    const auto cause = cause_of_creation(record, trace, report);
    if (!cause) return std::nullopt;
    return Finding{.summary = {seen::CreationTime{trace.creation_ms, trace.execution_ms}},
                   .lost_ms = trace.creation_ms,
                   .causes = {*cause}};
}

/// A pass can be on the fallback and have no gap, where forward is too. Those with a gap have been told of.
std::optional<Finding> gemm_finding(const Record& record, const TraceReport& trace, const Report& report) {
    std::set<std::pair<std::string, std::string>> gaps;
    for (const Finding& finding : report.findings) {
        gaps.emplace(finding.case_.value_or(""), finding.pass.value_or(""));
    }
    seen::GemmShare share{0, 0, trace.execution_ms};
    seen::CostliestPass costliest{.ms = 0};
    for (const LoggedCase* logged : record.all<LoggedCase>()) {
        // Of a primitive that is no kind of layer, it is not known what it should run.
        if (!logged->kind()) continue;
        for (const auto& [name, pass] : logged->passes) {
            if (classify(pass.impl, logged->kind()) != ImplClass::gemm || gaps.contains({logged->id, name}) ||
                pass.total_ms < least_lost_ms * static_cast<double>(pass.executions)) {
                continue;
            }
            ++share.passes;
            share.ms += pass.total_ms;
            if (pass.total_ms > costliest.ms) costliest = {logged->id, name, pass.impl, pass.total_ms};
        }
    }
    if (share.ms <= notable_gemm_share * trace.execution_ms ||
        share.ms < least_share_of_job * length_of(trace).ms) {
        return std::nullopt;
    }
    return Finding{.summary = {share},
                   .lost_ms = share.ms,
                   .causes = {{gap_cause::implementation, Status::suspected, {costliest}}}};
}

std::optional<Finding> reorder_finding(const Record& record, const TraceReport& trace,
                                       const Report& /*report*/) {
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
                   .causes = {{gap_cause::reorders, Status::suspected, {seen::CostliestReorder{route, ms}}}}};
}

}  // namespace

void judge_trace(const Record& record, LogResult& log, Report& report) {
    const auto* trace = record.first<Trace>();
    if (trace == nullptr || record.first<LoggedCase>() == nullptr) return;
    log.trace = time_by_primitive(record, *trace);
    for (const auto judge : {creation_finding, reorder_finding, gemm_finding}) {
        if (auto finding = judge(record, *log.trace, report)) report.findings.push_back(std::move(*finding));
    }
    rank_for_job(report.findings, length_of(*log.trace));
}

}  // namespace backlash::analyzers
