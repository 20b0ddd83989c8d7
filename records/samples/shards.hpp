#pragma once

// A command's work can be split into shards. Each holds the whole plan, so that its verdicts share their
// chance of a false alarm with the whole table, and measures every Nth case of it.

#include <set>
#include <span>

#include "records/samples/record.hpp"

namespace backlash::inline records {

/// What one process recorded. A record has several if it was resumed or merged.
struct RecordPart {
    const Shard* shard = nullptr;  // null if the work was not split
    const Context* context = nullptr;
    const Limits* limits = nullptr;
    std::span<const Entry> entries;
    std::set<std::size_t> finished;  // cases
};

std::vector<RecordPart> record_parts(const Record& record);

/// Those of the plan that this process has yet to measure. Throws InputError if an earlier part had
/// another plan.
std::vector<std::size_t> cases_left(const Record& record);

/// The parts with only the cases that they finished, for another to go on from.
std::vector<Entry> finished_work(const Record& record);

/// One record in which each case stands once, and has an error if no shard finished it. Throws InputError
/// unless the records are shards of one command.
Record merge_shards(const Named<Record>& by_name);

/// True if what one part timed cannot be added to, or held against, what another did.
bool has_several_machines(const Record& record);

/// Throws InputError if it has, for a use that would pool them.
void check_one_machine(const Record& record, const std::string& source);

/// The processor and the threads.
std::string machine_name(const Context& context);

}  // namespace backlash::inline records
