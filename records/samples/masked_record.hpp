#pragma once

#include "records/samples/record.hpp"

namespace backlash::inline records {

/// As it may be stored and shown: see base/masking.hpp. It reaches every text, also of a field that is new.
Entry masked_entry(Entry entry);

/// For one that did not come from a `Recorder` of this release.
Record masked_record(Record record);

}  // namespace backlash::inline records
