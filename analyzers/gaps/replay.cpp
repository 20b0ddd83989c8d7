// A replay is a `run` of the log's worst cases, in the same record.

#include <algorithm>

#include "analyzers/analysis.hpp"
#include "analyzers/changes/differences.hpp"
#include "analyzers/drift/logs/log_findings.hpp"
#include "analyzers/gaps/job_share.hpp"
#include "base/text.hpp"
#include "cases/case.hpp"

namespace backlash::analyzers {
namespace {

using What = seen::Unmatched::What;

/// Versions name one instruction set in more or fewer words, so only its last level counts.
std::string isa_level(const std::string& name) {
    const std::string lower = lowered(name);
    if (contains(lower, "amx")) return "AMX";
    if (contains(lower, "512")) return "AVX-512";
    return contains(lower, "avx2") ? "AVX2" : lower;
}

std::vector<seen::Unmatched> differences_in_setting(const Record& record) {
    const auto* trace = record.first<Trace>();
    const auto* context = record.first<Context>();
    if (trace == nullptr || context == nullptr) return {{What::setting}};
    const Library& library = context->worker.library;
    std::vector<seen::Unmatched> differences;
    const auto compare = [&](What what, const std::optional<std::string>& logged, const std::string& here) {
        if (logged && *logged != here) differences.push_back({what, *logged, here});
    };
    compare(What::version, trace->version, library.version);
    if (trace->isa && library.isa) compare(What::isa, isa_level(*trace->isa), isa_level(*library.isa));
    if (trace->threads) {
        compare(What::threads, std::to_string(*trace->threads), std::to_string(context->threads));
    }
    return differences;
}

Finding* gap_in(Report& report, const Finding& like) {
    const auto found = std::ranges::find_if(report.findings, [&](const Finding& finding) {
        return finding.kind == FindingKind::gap && finding.case_ == like.case_ && finding.pass == like.pass;
    });
    return found != report.findings.end() ? &*found : nullptr;
}

/// What is proved here is proved for the log only if the same implementation ran there.
void replay_gap(Finding& finding, const LoggedCase& logged, const CaseReport& here, const Finding* gap_here,
                Replay replay, const std::optional<JobLength>& job) {
    const PassReport* pass = here.passes.find(finding.pass.value());
    if (pass == nullptr) {
        replay.summary = {seen::NotReplayed{here.error ? here.error : here.skipped}};
        finding.replay = std::move(replay);
        return;
    }
    const std::string& logged_impl = logged.passes.at(*finding.pass).impl;
    for (const std::string& extra : logged.extras) replay.differences.push_back({What::attribute, extra});
    if (is_other_implementation(logged_impl, pass->impl)) {
        replay.differences.push_back({What::implementation, logged_impl, pass->impl});
    }
    replay.reproduced = gap_here != nullptr;
    replay.summary = gap_here != nullptr ? Evidence{seen::GapRemark::here_too, gap_here->summary.front()}
                                         : Evidence{seen::NoGapHere{pass->ms, pass->impl}};
    finding.replay = std::move(replay);
    if (gap_here == nullptr) return;
    finding.remedy = gap_here->remedy;
    finding.no_remedy = gap_here->no_remedy;
    finding.reproduce = gap_here->reproduce;
    if (logged_impl.empty() || is_other_implementation(logged_impl, pass->impl)) return;
    finding.causes = gap_here->causes;
    if (!finding.remedy || !job) return;
    double layer_ms = 0;
    for (const auto& [name, own] : logged.passes) layer_ms += own.total_ms;
    finding.remedy->job = gain_for_job(*finding.remedy, layer_ms, *job);
}

/// Only a run has a roofline, so it can find a gap that the log could not show.
void add_roofline_gaps(const LoggedCase& logged, const CaseReport& here, const Report& run, Report& report) {
    for (const Finding& found : run.findings) {
        const LoggedPass* pass = found.case_ == logged.id ? logged.passes.find(found.pass.value()) : nullptr;
        if (pass == nullptr || pass->impl.empty() || found.against != Baseline::roofline ||
            gap_in(report, found) != nullptr ||
            is_other_implementation(pass->impl, here.passes.at(*found.pass).impl)) {
            continue;
        }
        Finding& gap = report.findings.emplace_back(found);
        // As the log's other gaps, for all its executions.
        if (pass->executions > 0) gap.lost_ms = pass->total_ms * (1 - 1 / *found.ratio);
    }
}

}  // namespace

void add_replay(const Record& record, LogResult& log, Report& report) {
    if (record.first<RunPlan>() == nullptr) return;
    Report run{.context = report.context};
    analyse_run(record, run);
    log.replayed = cases_in(run);
    const Replay setting{.differences = differences_in_setting(record)};
    const auto job = log.trace ? std::optional(length_of(*log.trace)) : std::nullopt;
    for (const LoggedCase* logged : record.all<LoggedCase>()) {
        const auto here = std::ranges::find(log.replayed, logged->id, &CaseReport::id);
        if (here == log.replayed.end()) continue;
        add_roofline_gaps(*logged, *here, run, report);
        for (Finding& finding : report.findings) {
            if (finding.kind != FindingKind::gap || finding.case_ != logged->id) continue;
            replay_gap(finding, *logged, *here, gap_in(run, finding), setting, job);
        }
    }
    for (const Finding& finding : run.findings) {
        if (finding.kind == FindingKind::environment) report.findings.push_back(finding);
    }
    if (job) rank_for_job(report.findings, *job);
}

std::vector<PlannedCase> worst_cases(const std::vector<LoggedCase>& cases, double gap) {
    constexpr std::size_t most_cases = 3;
    LogResult log;
    Report report;
    judge_logged_cases({{cases.begin(), cases.end()}}, gap, log, report);
    std::vector<PlannedCase> worst;
    const auto offer = [&](const std::string& id) {
        if (worst.size() == most_cases || std::ranges::count(worst, id, &PlannedCase::id) > 0) return;
        const PlannedCase planned{.id = id};
        const Case* layer = planned.try_layer();
        if (layer != nullptr && layer->problem.kind != LayerKind::reorder) worst.push_back(planned);
    };
    for (const Finding& finding : report.findings) offer(finding.case_.value_or(""));
    for (const Doubt& doubt : report.unresolved) offer(doubt.case_);
    if (!worst.empty()) return worst;
    for (const CaseReport* entry : longest_first(log.cases)) offer(entry->id);
    return worst;
}

}  // namespace backlash::analyzers
