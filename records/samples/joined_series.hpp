#pragma once

#include "records/samples/record.hpp"

namespace backlash::inline records {

/// The plan and series of one history that has the timings of all these records of `history`. Where two have
/// a series at one commit, the first counts. Throws InputError if their commits differ.
std::vector<Entry> join_histories(const std::vector<const Record*>& records);

}  // namespace backlash::inline records
