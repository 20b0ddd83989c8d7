#pragma once

// The parts that documents are composed of.

#include <set>
#include <span>
#include <unordered_set>

#include "reports/document.hpp"
#include "reports/wording/wording.hpp"

namespace backlash::reports {

using Blocks = std::vector<Block>;

/// How much of a long list is shown.
struct Limit {
    std::size_t findings = SIZE_MAX;  // of those that are about a case
    std::size_t reproductions = SIZE_MAX;
    bool has_doubts = true;
};

/// Also the doubts, and the cases that failed.
void add_findings(const Report& report, const Limit& limit, Blocks& blocks, Blocks& notes);
inline void add_findings(const Report& report, const Limit& limit, Blocks& blocks) {
    add_findings(report, limit, blocks, blocks);
}
void add_suspects(const Report& report, Blocks& blocks);
void add_case_tables(const RunResult& run, const Report& report, Blocks& blocks);
void add_logged_cases(const LogResult& log, const Report& report, Blocks& blocks);
void add_changes(const CompareResult& compared, const BisectReport* bisect, Medium medium, Blocks& blocks,
                 Blocks& notes);
void add_step_parts(const CompareResult& compared, Blocks& blocks);
void add_code_changes(const std::vector<CodeChange>& changes, Blocks& blocks);
void add_commands(const CompareResult& compared, Blocks& blocks);
void add_paired_soaks(const CompareResult& compared, Blocks& blocks);
void add_bisection(const BisectReport& bisect, Blocks& blocks);
void add_history_changes(const HistoryReport& history, const Report& report, Blocks& blocks);
void add_history_tables(const HistoryReport& history, Blocks& blocks);
void add_series(const std::vector<SeriesReport>& judged, Blocks& blocks);
void add_signals(const Named<Shift>& signals, Blocks& blocks);
void add_training(const SoakResult& soak, Blocks& blocks);
void add_trace(const TraceReport& trace, Blocks& blocks);
void add_source(const LogResult& log, Blocks& blocks);
void add_job(const JobReport& job, Blocks& blocks);
void add_step(const ProfileReport& profile, Blocks& blocks);
void add_profile(const ProfileReport& profile, Blocks& blocks);
void add_tuning(const TuningReport& tuning, Blocks& blocks);
void add_health(const Health& health, const Machine& machine, Blocks& blocks);
/// `comparison` is null where there are no sides.
void add_setting(const Report& report, const ComparisonReport* comparison, Blocks& blocks);

/// Without those of its layers.
std::vector<SeriesReport> series_of_whole(const SoakResult& soak);
std::string growth_in_words(Growth growth);

/// Its name, and its levels early and late.
std::array<std::string, 3> cells_of_signal(const std::string& name, const Shift& shift);
/// The action, the speed-up and the rounds.
Row row_of_experiment(const ExperimentReport& tried);

/// "0-3,8"
std::string cpu_list(const std::set<int>& cpus);

/// The error's first line is the text, and the others are the output of what failed.
Callout failure_callout(const std::string& subject, const std::string& error);

std::string change_with_verdict(const PassChange& change);
std::string change_with_standing(const HistoryChange& change);

struct ChangesOfCase {
    const CaseReport* entry = nullptr;
    std::span<const PassChange> changes;
};

/// Those that slowed most first, then those that gained, then the unresolved.
std::vector<ChangesOfCase> changes_by_weight(const CompareResult& compared);

using PassOfCase = std::pair<std::string_view, std::string_view>;

struct CaseHash {
    std::size_t operator()(const PassOfCase& key) const { return std::hash<std::string_view>()(key.first); }
};

/// It points into the report. A tree of copies would cost a table of 50,000 shapes a twentieth of its time.
using PassSet = std::unordered_set<PassOfCase, CaseHash>;
PassSet passes_with_findings(const Report& report);

/// The stacks must be in the order of their frames.
Flames flames_of(const std::vector<FoldedStack>& stacks);

void add_chart(std::optional<Chart> chart, Blocks& blocks);

/// A case's id, with its name and repeat count where it has them.
std::string title_of(const CaseReport& entry);

}  // namespace backlash::reports
