#pragma once

#include "records/results/report.hpp"
#include "records/samples/record.hpp"

namespace backlash::analyzers {

/// Says which shards there are, and on what machines.
void describe_shards(const Record& record, Report& report);

/// For a report that lists the plan's cases: each gets its shard's machine, and those of other shards go.
void assign_cases(const Record& record, const Report& report, std::vector<CaseReport>& cases);

/// Whether the cases' times may be added up: they are all there, and from one kind of machine.
bool is_of_one_piece(const Record& record);

}  // namespace backlash::analyzers
