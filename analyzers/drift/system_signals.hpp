#pragma once

#include <functional>
#include <optional>

#include "base/fields.hpp"

namespace backlash::analyzers {

/// The signals that a soak's stretch and a watched job's sample both have.
template <class Sample>
void add_system_signals(Named<std::function<std::optional<double>(const Sample&)>>& signals) {
    signals["steal"] = [](const Sample& one) { return one.system.steal; };
    signals["throttled"] = [](const Sample& one) { return one.system.throttled; };
    signals["cpu_pressure"] = [](const Sample& one) { return one.system.cpu_pressure; };
    signals["memory_pressure"] = [](const Sample& one) { return one.system.memory_pressure; };
    signals["megahertz"] = [](const Sample& one) { return one.system.megahertz; };
    signals["celsius"] = [](const Sample& one) { return one.system.celsius; };
    signals["in_use_bytes"] = [](const Sample& one) { return one.allocator.in_use_bytes; };
    signals["held_bytes"] = [](const Sample& one) { return one.allocator.held_bytes; };
    signals["resident_bytes"] = [](const Sample& one) { return one.allocator.resident_bytes; };
    signals["minor_faults"] = &Sample::minor_faults;
    signals["major_faults"] = &Sample::major_faults;
}

}  // namespace backlash::analyzers
