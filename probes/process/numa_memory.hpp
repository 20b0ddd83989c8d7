#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>

namespace backlash::probes {

using KibibytesByNode = std::map<int, double>;

/// A process's own memory, from its numa_maps: without files, and what it interleaves on purpose.
KibibytesByNode read_numa_maps(const std::filesystem::path& file);

std::optional<double> share_outside(const std::set<int>& nodes, const KibibytesByNode& memory);

}  // namespace backlash::probes
