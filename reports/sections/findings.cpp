#include <fmt/core.h>

#include <algorithm>

#include "base/figures.hpp"
#include "base/text.hpp"
#include "reports/charts/charts.hpp"
#include "reports/sections/sections.hpp"

namespace backlash::reports {
namespace {

bool is_cleared(const Cause& cause) {
    return cause.status > Status::suspected;
}

/// A job's slowdown has a verdict on every suspect.
bool has_line_up(const Finding& finding) {
    return !finding.case_ && std::ranges::any_of(finding.causes, is_cleared);
}

Table table_of_suspects(const Finding& finding) {
    Table table{"", {{"suspect"}, {"status"}, {"evidence"}}, {{}}};
    for (const Cause& cause : finding.causes) {
        const Tone blamed = cause.status == Status::confirmed ? Tone::bad : Tone::plain;
        table.groups.front().rows.push_back(
            {{spaced(name_of(cause.cause)), spaced(name_of(cause.status)), cause.evidence},
             is_cleared(cause) ? Tone::quiet : blamed});
    }
    return table;
}

void add_causes(const Finding& finding, std::vector<Fact>& facts) {
    for (const Cause& cause : finding.causes) {
        if (cause.evidence == finding.summary || (is_cleared(cause) && has_line_up(finding))) continue;
        facts.push_back(
            {facts.empty() ? "cause" : "", fmt::format("{}, {}: {}", spaced(name_of(cause.cause)),
                                                       spaced(name_of(cause.status)), cause.evidence)});
    }
}

void add_remedy(const Finding& finding, std::vector<Fact>& facts) {
    if (finding.no_remedy) facts.push_back({"remedy", *finding.no_remedy});
    for (const Cause& cause : finding.causes) {
        if (cause.fix) facts.push_back({"to do", *cause.fix});
    }
    if (finding.advice) facts.push_back({"to do", *finding.advice});
    if (!finding.remedy) return;
    const Remedy& remedy = *finding.remedy;
    facts.push_back(
        {"remedy",
         fmt::format("{}: the whole step is {} faster {}, {} against {} with all reorders, same results",
                     remedy.summary, times(remedy.speedup), bounds(remedy.low, remedy.high),
                     duration(remedy.after_ms), duration(remedy.before_ms))});
    facts.push_back({"try", remedy.command, Style::command});
}

Callout callout_for(const Finding& finding, const Report& report) {
    static const Named<std::pair<const char*, Tone>> labels{{"gap", {"GAP", Tone::bad}},
                                                            {"regression", {"SLOWER", Tone::bad}},
                                                            {"drift", {"DRIFT", Tone::bad}},
                                                            {"memory", {"MEMORY", Tone::bad}},
                                                            {"improvement", {"FASTER", Tone::plain}}};
    const auto* known = labels.find(name_of(finding.kind));
    const auto [label, tone] = known != nullptr ? *known : std::pair("NOTE", Tone::warning);
    Callout callout{label, tone, "", finding.summary};
    if (finding.case_) {
        callout.subject = title_of(*std::ranges::find(report.cases, *finding.case_, &CaseReport::id));
    }
    add_causes(finding, callout.facts);
    if (const auto& replay = finding.replay) {
        callout.facts.push_back({"replay", replay->summary});
        if (!replay->differences.empty()) {
            callout.facts.push_back({"", "not reproduced: " + listed(replay->differences)});
        }
    }
    add_remedy(finding, callout.facts);
    // A log may have many gaps, and then the lines for the worst are enough.
    if (finding.reproduce && (!report.input || &finding - report.findings.data() < 3)) {
        callout.facts.push_back({"again", finding.reproduce->backlash, Style::command});
        if (const auto& benchdnn = finding.reproduce->benchdnn) {
            callout.facts.push_back({"", *benchdnn, Style::command});
        }
    }
    return callout;
}

/// Cases that have no figures for one reason, each with the subject of their one callout.
Named<std::string> subjects_by(std::optional<std::string> CaseReport::*reason, const Report& report) {
    Named<std::vector<const CaseReport*>> by_reason;
    for (const CaseReport& entry : report.cases) {
        if (entry.*reason) by_reason[*(entry.*reason)].push_back(&entry);
    }
    Named<std::string> subjects;
    for (const auto& [text, entries] : by_reason) {
        subjects[text] = title_of(*entries.front());
        if (entries.size() > 1) subjects[text] += fmt::format(" and {} more", entries.size() - 1);
    }
    return subjects;
}

void add_failures(const Report& report, std::vector<Block>& blocks) {
    for (const auto& [error, subject] : subjects_by(&CaseReport::error, report)) {
        blocks.emplace_back(failure_callout(subject, error));
    }
    if (report.training && report.training->error) {
        blocks.emplace_back(failure_callout("", *report.training->error));
    }
    for (const auto& [reason, subject] : subjects_by(&CaseReport::skipped, report)) {
        blocks.emplace_back(Callout{"SKIPPED", Tone::quiet, subject, reason});
    }
}

}  // namespace

void add_findings(const Report& report, std::vector<Block>& blocks) {
    // A log with changing shapes can have one gap in thousands of sizes, and a comparison has its table.
    std::size_t most = report.comparison ? 100 : report.findings.size() + report.unresolved.size();
    if (report.input || report.history) most = 20;
    std::size_t gaps = 0;
    for (const bool is_note : {false, true}) {
        for (const Finding& finding : report.findings) {
            const bool is_in_a_group = report.history && finding.case_;
            if (is_in_a_group || is_note != (finding.kind == FindingKind::environment && !finding.ratio)) {
                continue;
            }
            if (!finding.case_ || ++gaps <= most) blocks.emplace_back(callout_for(finding, report));
        }
    }
    // A comparison's table has its unresolved passes.
    for (const Doubt& doubt : report.comparison ? std::vector<Doubt>{} : report.unresolved) {
        if (++gaps <= most) blocks.emplace_back(Callout{"UNSURE", Tone::warning, doubt.case_, doubt.summary});
    }
    if (gaps > most) blocks.emplace_back(Paragraph{fmt::format("--format json has {} more.", gaps - most)});
    if (report.command == "explain" && gaps > 0 && report.replayed.empty() &&
        std::ranges::any_of(report.findings,
                            [](const Finding& finding) { return finding.reproduce.has_value(); })) {
        blocks.emplace_back(Paragraph{
            "With --replay, the worst of these are run here, to test their causes and find remedies."});
    }
    add_failures(report, blocks);
    add_chart(chart_of_remedies(report), blocks);
}

void add_suspects(const Report& report, std::vector<Block>& blocks) {
    for (const Finding& finding : report.findings) {
        if (!has_line_up(finding)) continue;
        blocks.emplace_back(Heading{finding.kind == FindingKind::memory ? "The suspects for the growth"
                                                                        : "The suspects for the slowdown"});
        blocks.emplace_back(table_of_suspects(finding));
    }
}

}  // namespace backlash::reports
