#include "reports/document.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/figures.hpp"
#include "base/text.hpp"
#include "reports/sections/sections.hpp"

namespace backlash::reports {

Document compose(Report report) {
    std::vector<Block> blocks;
    // It comes before any number, since it makes them all wrong.
    const auto is_debug_build = [](const Finding& finding) {
        return finding.kind == FindingKind::environment && !finding.causes.empty() &&
               finding.causes.front().cause == Suspect::debug_build;
    };
    if (std::ranges::any_of(report.findings, is_debug_build)) {
        blocks.emplace_back(Callout{"WARNING", Tone::bad, "",
                                    "this is a debug build, so the times below are not those of a release"});
    }
    blocks.emplace_back(Headline{report.summary});
    for (const auto add : {add_history_changes, add_findings, add_bisection, add_changes, add_history_tables,
                           add_course, add_suspects, add_logs, add_case_tables, add_training, add_job,
                           add_health, add_source, add_setting}) {
        add(report, blocks);
    }
    return {std::move(report), std::move(blocks)};
}

bool Table::has_courses() const {
    return std::ranges::any_of(groups, [](const RowGroup& group) {
        return std::ranges::any_of(group.rows, [](const Row& row) { return row.course.y.size() > 1; });
    });
}

const std::vector<Commit>& commits_in(const Document& document) {
    static const std::vector<Commit> none;
    return document.report.history ? document.report.history->commits : none;
}

PassSet passes_with_findings(const Report& report) {
    PassSet passes;
    for (const Finding& finding : report.findings) {
        if (finding.case_ && finding.pass) passes.emplace(*finding.case_, *finding.pass);
    }
    return passes;
}

void add_chart(std::optional<Chart> chart, std::vector<Block>& blocks) {
    if (chart) blocks.emplace_back(std::move(*chart));
}

std::string with_bounds(const Ratio& ratio) {
    return ratio.low ? times(ratio.ratio) + " " + bounds(*ratio.low, *ratio.high) : times(ratio.ratio);
}

std::string with_interval(const Ratio& ratio) {
    if (ratio.high.value_or(ratio.ratio) >= 2) return with_bounds(ratio);
    const auto end = [](double value) { return join(words(change_text(value), "%"), ""); };
    return change_text(ratio.ratio) +
           (ratio.low ? fmt::format(" [{}, {}]", end(*ratio.low), end(*ratio.high)) : "");
}

Callout failure_callout(const std::string& subject, const std::string& error) {
    const std::vector<std::string> lines = split(error, '\n');
    Callout callout{"FAILED", Tone::bad, subject, lines.front()};
    for (std::size_t i = 1; i < lines.size(); ++i) {
        callout.facts.push_back({i == 1 ? "output" : "", trimmed(lines[i]), Style::verbatim});
    }
    return callout;
}

std::string commit_title(const Commit& commit) {
    return trimmed(short_id(commit.id) + " " + commit.subject);
}

std::string title_of(const CaseReport& entry) {
    std::vector<std::string> notes;
    if (entry.name && !contains(entry.id, *entry.name)) notes.push_back(*entry.name);
    if (entry.repeats > 1) notes.push_back(fmt::format("{} times", entry.repeats));
    return notes.empty() ? entry.id : fmt::format("{} ({})", entry.id, join(notes, ", "));
}

}  // namespace backlash::reports
