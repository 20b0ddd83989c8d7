#pragma once

#include "records/samples/record.hpp"

namespace backlash::analyzers {

/// What speed depends on, and nothing that a reboot, a host's name or a new kernel changes.
struct MachineKey {
    std::string processor;
    std::optional<int> threads;

    std::string text() const;
};

/// The parts that the record names.
MachineKey machine_in(const Record& record);

/// One for each pass, part or column of any command's record, and for a soak's drift and memory. Those of a
/// paired comparison have links.
std::vector<Timing> timings_in(const Record& record);

/// The same for results that are the same, however their files were saved.
std::string digest_of(const Result& result);

}  // namespace backlash::analyzers
