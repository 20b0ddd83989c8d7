#pragma once

// The parts that documents are composed of. Each adds nothing where the report has nothing for it.

#include <set>
#include <span>

#include "reports/document.hpp"

namespace backlash::reports {

void add_changes(const Report& report, std::vector<Block>& blocks);
void add_findings(const Report& report, std::vector<Block>& blocks);
void add_history_changes(const Report& report, std::vector<Block>& blocks);
void add_history_tables(const Report& report, std::vector<Block>& blocks);
void add_bisection(const Report& report, std::vector<Block>& blocks);
void add_course(const Report& report, std::vector<Block>& blocks);
void add_suspects(const Report& report, std::vector<Block>& blocks);
void add_case_tables(const Report& report, std::vector<Block>& blocks);
void add_training(const Report& report, std::vector<Block>& blocks);
void add_logs(const Report& report, std::vector<Block>& blocks);
void add_source(const Report& report, std::vector<Block>& blocks);
void add_job(const Report& report, std::vector<Block>& blocks);
void add_health(const Report& report, std::vector<Block>& blocks);
void add_setting(const Report& report, std::vector<Block>& blocks);

/// Of a soak, without those of its layers.
std::vector<SeriesReport> series_of_whole(const Report& report);
void add_signals(const Named<Shift>& signals, std::vector<Block>& blocks);
std::string growth_in_words(Growth growth);

/// "0-3,8"
std::string cpu_list(const std::set<int>& cpus);

/// A ratio and its interval: "3.3x [3.2, 3.4]".
std::string with_bounds(const Ratio& ratio);

/// The same as a change: "+3.1% [+2.0, +4.2]".
std::string with_interval(const Ratio& ratio);

/// The error's first line is the text, and the others are the output of what failed.
Callout failure_callout(const std::string& subject, const std::string& error);

std::string change_with_verdict(const PassChange& change);

struct ChangesOfCase {
    const CaseReport* entry = nullptr;
    std::span<const PassChange> changes;
};

/// Those that slowed most first, then those that gained, then the unresolved.
std::vector<ChangesOfCase> changes_by_weight(const Report& report);

/// Cases and their passes.
using PassSet = std::set<std::pair<std::string, std::string>>;
PassSet passes_with_findings(const Report& report);

void add_chart(std::optional<Chart> chart, std::vector<Block>& blocks);

/// A case's id, with its name and repeat count where it has them.
std::string title_of(const CaseReport& entry);

}  // namespace backlash::reports
