#include "reports/document.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/figures.hpp"
#include "base/text.hpp"
#include "reports/charts/charts.hpp"
#include "reports/sections/sections.hpp"

namespace backlash::reports {
namespace {

/// A log with changing shapes can have one gap in thousands of sizes, and the commands for the worst are
/// enough.
constexpr Limit for_logs{.findings = 20, .reproductions = 3};
/// The table has them all.
constexpr Limit for_comparisons{.findings = 100, .has_doubts = false};

void add_log(const LogResult& log, const Named<Track>& signals, const Report& report, Blocks& blocks) {
    add_series(log.series, blocks);
    add_chart(chart_of_timeline(log.series, signals, nullptr), blocks);
    for (Chart& chart : charts_of_series(log.series)) blocks.emplace_back(std::move(chart));
    add_suspects(report, blocks);
    if (log.trace) add_trace(*log.trace, blocks);
    add_logged_cases(log, report, blocks);
}

/// Each command's sections, in their order.
struct Composer {
    const Report& report;
    Medium medium;
    Blocks& blocks;

    void operator()(const NoResult& /*result*/) const {
        add_findings(report, {}, blocks);
        add_setting(report, nullptr, blocks);
    }

    void operator()(const RunResult& run) const {
        add_findings(report, {}, blocks);
        add_case_tables(run, report, blocks);
        add_setting(report, nullptr, blocks);
    }

    void operator()(const CompareResult& compared) const {
        Blocks notes;
        Blocks& aside = medium == Medium::comment ? notes : blocks;
        add_findings(report, for_comparisons, blocks, aside);
        add_commands(compared, blocks);
        add_changes(compared, nullptr, medium, blocks, aside);
        add_step_parts(compared, blocks);
        add_code_changes(compared.code_changes, aside);
        add_paired_soaks(compared, blocks);
        add_suspects(report, blocks);
        add_setting(report, &compared.comparison, aside);
        if (!notes.empty()) blocks.emplace_back(Heading{"Notes and setting", true});
        std::ranges::move(notes, std::back_inserter(blocks));
    }

    void operator()(const BisectResult& bisected) const {
        add_findings(report, for_comparisons, blocks);
        for (const BisectSearch* search : bisected.searches()) add_bisection(search->bisect, blocks);
        add_code_changes(bisected.culprits_code, blocks);
        add_changes(bisected.ends, &bisected.bisect, medium, blocks, blocks);
        add_paired_soaks(bisected.ends, blocks);
        add_suspects(report, blocks);
        add_setting(report, &bisected.ends.comparison, blocks);
    }

    void operator()(const SoakResult& soak) const {
        add_findings(report, {}, blocks);
        if (soak.training.error) blocks.emplace_back(failure_callout("", *soak.training.error));
        if (soak.series.front().shape != SeriesShape::too_short) add_series(series_of_whole(soak), blocks);
        add_chart(chart_of_timeline(soak.series, soak.signals, &soak.training), blocks);
        add_suspects(report, blocks);
        add_training(soak, blocks);
        add_setting(report, nullptr, blocks);
    }

    void operator()(const LogResult& log) const {
        add_findings(report, for_logs, blocks);
        const auto can_be_run = [](const Finding& finding) { return finding.reproduce.has_value(); };
        if (log.replayed.empty() && std::ranges::any_of(report.findings, can_be_run)) {
            blocks.emplace_back(Paragraph{
                "With --replay, the worst of these are run here, to test their causes and find remedies."});
        }
        add_log(log, {}, report, blocks);
        add_source(log, blocks);
        if (report.context.machine) add_setting(report, nullptr, blocks);
    }

    void operator()(const WatchResult& watched) const {
        add_findings(report, for_logs, blocks);
        add_log(watched.output, watched.signals, report, blocks);
        add_job(watched.job, blocks);
        if (watched.output.input.value_or(Source{}).lines > 0) add_source(watched.output, blocks);
        add_setting(report, nullptr, blocks);
    }

    void operator()(const ProfileResult& result) const {
        // A network repeats its layers, and their gaps with them.
        constexpr Limit for_layers{.findings = 6, .reproductions = 6};
        add_step(result.profile, blocks);
        add_findings(report, for_layers, blocks);
        add_profile(result.profile, blocks);
        add_setting(report, nullptr, blocks);
    }

    void operator()(const TuningResult& result) const {
        add_tuning(result.tuning, blocks);
        add_setting(report, nullptr, blocks);
    }

    void operator()(const DoctorResult& result) const {
        add_findings(report, {}, blocks);
        add_health(result.health, *report.context.machine, blocks);
        add_setting(report, nullptr, blocks);
    }

    void operator()(const HistoryResult& result) const {
        add_history_changes(result.history, report, blocks);
        // The groups have told of the findings that are about a case.
        Report rest{.findings = report.findings, .unresolved = report.unresolved};
        std::erase_if(rest.findings, [](const Finding& finding) { return finding.case_.has_value(); });
        add_findings(rest, for_logs, blocks);
        add_history_tables(result.history, blocks);
    }
};

}  // namespace

Document compose(Report report, Medium medium) {
    Blocks blocks;
    // It comes before any number, since it makes them all wrong.
    const auto is_debug_build = [](const Finding& finding) {
        return find_in<seen::DebugBuild>(finding.summary) != nullptr;
    };
    if (std::ranges::any_of(report.findings, is_debug_build)) {
        blocks.emplace_back(Callout{"WARNING", Tone::bad, "",
                                    "this is a debug build, so the times below are not those of a release"});
    }
    blocks.emplace_back(Headline{headline_of(report)});
    std::visit(Composer{report, medium, blocks}, report.result);
    return {std::move(report), std::move(blocks)};
}

bool Table::has_courses() const {
    return std::ranges::any_of(groups, [](const RowGroup& group) {
        return std::ranges::any_of(group.rows, [](const Row& row) { return row.course.y.size() > 1; });
    });
}

const std::vector<Commit>& commits_in(const Document& document) {
    static const std::vector<Commit> none;
    const auto* result = document.report.as<HistoryResult>();
    return result != nullptr ? result->history.commits : none;
}

PassSet passes_with_findings(const Report& report) {
    PassSet passes;
    for (const Finding& finding : report.findings) {
        if (finding.case_ && finding.pass) passes.emplace(*finding.case_, *finding.pass);
    }
    return passes;
}

void add_chart(std::optional<Chart> chart, Blocks& blocks) {
    if (chart) blocks.emplace_back(std::move(*chart));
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
