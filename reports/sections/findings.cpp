#include <fmt/core.h>

#include <algorithm>

#include "base/figures.hpp"
#include "base/text.hpp"
#include "reports/charts/charts.hpp"
#include "reports/sections/sections.hpp"
#include "reports/wording/words.hpp"

namespace backlash::reports {
namespace {

/// A job's slowdown has a verdict on every suspect.
bool has_line_up(const Finding& finding) {
    return (!finding.case_ || finding.side) && !finding.layer &&
           !std::ranges::all_of(finding.causes, &Cause::is_blamed);
}

Table table_of_suspects(const Finding& finding) {
    Table table{"", {{"suspect"}, {"status"}, {"evidence"}}, {{}}};
    for (const Cause& cause : finding.causes) {
        const Tone blamed = cause.status == Status::confirmed ? Tone::bad : Tone::plain;
        table.groups.front().rows.push_back(
            {{spaced(cause.cause), spaced(name_of(cause.status)), in_words(cause.evidence)},
             cause.is_blamed() ? blamed : Tone::quiet});
    }
    return table;
}

void add_causes(const Finding& finding, std::vector<Fact>& facts) {
    for (const Cause& cause : finding.causes) {
        if (cause.evidence.empty() || (!cause.is_blamed() && has_line_up(finding))) continue;
        facts.push_back({facts.empty() ? "cause" : "",
                         fmt::format("{}, {}: {}", spaced(cause.cause), spaced(name_of(cause.status)),
                                     in_words(cause.evidence))});
    }
}

std::string share_in_words(double share, JobTime whole) {
    return percent(share) + " of " +
           pick(whole, {"the job's wall time", "the job's time in oneDNN", "the suite's step"});
}

std::string gain_in_words(const JobGain& gain) {
    return fmt::format("the layer takes {}, so expect {} to become about {} faster{}",
                       share_in_words(gain.layer_share, gain.share_of),
                       pick(gain.share_of, {"the job", "that time", "that step"}), times(gain.speedup),
                       gain.share_of == JobTime::wall ? "" : "; a job that also does other work gains less");
}

/// `told` has the commands of the remedies so far: the passes of a case often share one.
void add_remedy(const Finding& finding, std::set<std::string>& told, std::vector<Fact>& facts) {
    if (finding.no_remedy) facts.push_back({"remedy", in_words({*finding.no_remedy})});
    for (const Cause& cause : finding.causes) {
        if (cause.fix) facts.push_back({cause.is_blamed() ? "to do" : "to try", *cause.fix});
    }
    if (const auto advice = advice_for(finding)) facts.push_back({"to do", *advice});
    if (!finding.remedy) return;
    const Remedy& remedy = *finding.remedy;
    if (!told.insert(remedy.command).second) {
        return facts.push_back({"remedy", "as above: " + remedy.summary});
    }
    facts.push_back(
        {"remedy",
         fmt::format("{}: this layer is {}, with all its passes and reorders and the same results ({})",
                     remedy.summary, times_in_words({remedy.speedup, remedy.low, remedy.high}, "faster"),
                     medians_in_words(remedy.after_ms, remedy.before_ms, 1 / remedy.speedup))});
    if (remedy.pytorch) facts.push_back({"PyTorch", *remedy.pytorch});
    if (remedy.job) facts.push_back({"job", gain_in_words(*remedy.job)});
    facts.push_back({"try", remedy.command, Style::command});
}

std::string places_in_words(const Finding& finding) {
    std::vector<std::string> places;
    for (const Place& place : finding.where) {
        std::vector<std::string> notes{percent(place.share)};
        if (finding.kind == FindingKind::drift && place.function && !finding.side) {
            if (place.phase && place.phase != Phase::other) notes.push_back("in " + name_of(*place.phase));
            if (place.layer) notes.push_back("layer " + *place.layer);
        }
        places.push_back(fmt::format("{} ({})", in_words(place), join(notes, ", ")));
    }
    return listed(places);
}

std::string breakdown_in_words(const Breakdown& time) {
    constexpr double least_share = 0.02;
    std::vector<std::pair<double, std::string>> parts{
        {time.generated, fmt::format("in generated kernels ({} of code)", byte_size(time.generated_bytes))},
        {time.packing, "in packing and reorders"},
        {time.library, "in C++ code"},
        {time.system, fmt::format("in page faults ({:.0f} each time)", time.page_faults)},
        {time.barriers, "waiting at barriers"}};
    std::ranges::sort(parts, std::greater());
    std::vector<std::string> large;
    for (const auto& [share, place] : parts) {
        if (share >= least_share) large.push_back(fmt::format("{:.0f}% {}", 100 * share, place));
    }
    return listed(large) +
           (time.balance ? fmt::format("; the threads are {:.0f}% balanced", 100 * *time.balance) : "") +
           (time.ipc ? fmt::format("; {:.1f} instructions a cycle", *time.ipc) : "");
}

void add_breakdowns(const Finding& finding, std::vector<Fact>& facts) {
    if (!finding.time) return;
    if (!finding.base_time) return facts.push_back({"time", breakdown_in_words(*finding.time)});
    facts.push_back({"time", "base: " + breakdown_in_words(*finding.base_time)});
    facts.push_back({"", "new: " + breakdown_in_words(*finding.time)});
}

void add_lines_to_paste(const Finding& finding, std::set<std::string>& told, Blocks& blocks) {
    for (const Cause& cause : finding.causes) {
        if (cause.code && told.insert(*cause.code).second) blocks.emplace_back(Listing{*cause.code});
    }
}

Callout callout_for(const Finding& finding, const std::vector<CaseReport>& cases, bool with_commands,
                    std::set<std::string>& told) {
    static const Named<std::pair<const char*, Tone>> labels{
        {"gap", {"GAP", Tone::bad}},         {"regression", {"SLOWER", Tone::bad}},
        {"drift", {"DRIFT", Tone::bad}},     {"memory", {"MEMORY", Tone::bad}},
        {"hotspot", {"HOTSPOT", Tone::bad}}, {"improvement", {"FASTER", Tone::plain}}};
    const auto* known = labels.find(name_of(finding.kind));
    const auto [label, tone] = known != nullptr ? *known : std::pair("NOTE", Tone::warning);
    Callout callout{finding.side == Whose::base ? "BETTER" : label,
                    finding.is_shared() ? Tone::warning : tone, "", in_words(finding.summary)};
    if (find_in<seen::FunctionGrew>(finding.summary) != nullptr) {
        callout = {"GREW", Tone::warning, "", callout.text};
    }
    if (finding.layer) {
        callout.subject = *finding.layer;
    } else if (finding.case_ != two_commands && finding.case_) {
        callout.subject = title_of(*std::ranges::find(cases, *finding.case_, &CaseReport::id));
    }
    add_causes(finding, callout.facts);
    const bool is_told = finding.where.size() == 1 && finding.where.front().function && finding.case_ &&
                         finding.kind != FindingKind::gap;
    if (!finding.where.empty() && !is_told) {
        callout.facts.insert(callout.facts.begin(), {"where", places_in_words(finding)});
    }
    add_breakdowns(finding, callout.facts);
    if (finding.lost_share && finding.kind != FindingKind::hotspot) {
        callout.facts.push_back({"cost", share_in_words(*finding.lost_share, finding.share_of.value())});
    }
    if (const auto& replay = finding.replay) {
        callout.facts.push_back({"replay", in_words(replay->summary)});
        std::vector<std::string> differences;
        for (const seen::Unmatched& difference : replay->differences) {
            differences.push_back(in_words(difference));
        }
        if (!differences.empty()) callout.facts.push_back({"", "not reproduced: " + listed(differences)});
    }
    add_remedy(finding, told, callout.facts);
    if (finding.reproduce && with_commands) {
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
    for (const CaseReport& entry : cases_in(report)) {
        if (entry.*reason) by_reason[*(entry.*reason)].push_back(&entry);
    }
    Named<std::string> subjects;
    for (const auto& [text, entries] : by_reason) {
        subjects[text] = title_of(*entries.front());
        if (entries.size() > 1) subjects[text] += fmt::format(" and {} more", entries.size() - 1);
    }
    return subjects;
}

void add_failures(const Report& report, Blocks& blocks) {
    for (const auto& [error, subject] : subjects_by(&CaseReport::error, report)) {
        blocks.emplace_back(failure_callout(subject, error));
    }
    for (const auto& [reason, subject] : subjects_by(&CaseReport::skipped, report)) {
        blocks.emplace_back(Callout{"SKIPPED", Tone::quiet, subject, reason});
    }
}

}  // namespace

void add_findings(const Report& report, const Limit& limit, Blocks& blocks, Blocks& notes) {
    std::size_t of_cases = 0;
    std::set<std::string> remedies;
    for (const bool is_note : {false, true}) {
        for (const Finding& finding : report.findings) {
            const bool has_size = finding.ratio || finding.lost_share;
            if (is_note != (finding.kind == FindingKind::environment && !has_size)) continue;
            if ((finding.case_ || finding.layer) && ++of_cases > limit.findings) continue;
            Blocks& place = is_note ? notes : blocks;
            place.emplace_back(
                callout_for(finding, cases_in(report), of_cases <= limit.reproductions, remedies));
            add_lines_to_paste(finding, remedies, place);
        }
    }
    for (const Doubt& doubt : report.unresolved) {
        if (limit.has_doubts && ++of_cases <= limit.findings) {
            blocks.emplace_back(Callout{"UNSURE", Tone::warning, doubt.case_, in_words(doubt.summary)});
        }
    }
    if (of_cases > limit.findings) {
        blocks.emplace_back(Paragraph{fmt::format("--format json has {} more.", of_cases - limit.findings)});
    }
    add_failures(report, blocks);
    add_chart(chart_of_remedies(report), blocks);
}

void add_suspects(const Report& report, Blocks& blocks) {
    for (const Finding& finding : report.findings) {
        if (!has_line_up(finding)) continue;
        blocks.emplace_back(
            Heading{fmt::format("The suspects for the {}{}{}", finding.is_shared() ? "shared " : "",
                                finding.kind == FindingKind::memory ? "growth" : "slowdown",
                                finding.case_ ? " of " + *finding.case_ : "")});
        blocks.emplace_back(table_of_suspects(finding));
    }
}

}  // namespace backlash::reports
