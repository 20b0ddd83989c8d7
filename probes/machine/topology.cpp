#include "probes/machine/topology.hpp"

#include <hwloc.h>

#include <algorithm>

#include "base/errors.hpp"
#include "base/text.hpp"

namespace backlash::probes {
namespace {

using Bitmap = std::unique_ptr<hwloc_bitmap_s, decltype(&hwloc_bitmap_free)>;

Bitmap new_bitmap() {
    return {hwloc_bitmap_alloc(), hwloc_bitmap_free};
}

Bitmap bitmap_of(const std::vector<int>& cpus) {
    Bitmap mask = new_bitmap();
    for (const int cpu : cpus) hwloc_bitmap_set(mask.get(), static_cast<unsigned>(cpu));
    return mask;
}

double bytes_in(hwloc_topology_t topology, hwloc_obj_type_t level, hwloc_const_cpuset_t cpus) {
    double total = 0;
    for (hwloc_obj_t cache = nullptr;
         (cache = hwloc_get_next_obj_covering_cpuset_by_type(topology, cpus, level, cache)) != nullptr;) {
        total += static_cast<double>(cache->attr->cache.size);
    }
    return total;
}

hwloc_topology_t load() {
    hwloc_topology_t topology = nullptr;
    if (hwloc_topology_init(&topology) != 0) throw MeasurementError("hwloc cannot start");
    hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING);
    if (hwloc_topology_load(topology) != 0) {
        hwloc_topology_destroy(topology);
        throw MeasurementError("hwloc cannot read this machine's topology; try lstopo to see why");
    }
    // hwloc honours cpusets by itself, but not the affinity mask. A made-up machine has no mask.
    const Bitmap mask = new_bitmap();
    if (hwloc_topology_is_thissystem(topology) != 0 &&
        hwloc_get_cpubind(topology, mask.get(), HWLOC_CPUBIND_PROCESS) == 0 &&
        hwloc_topology_restrict(topology, mask.get(), 0) != 0) {
        hwloc_topology_destroy(topology);
        throw MeasurementError("the affinity mask has none of the CPUs that hwloc finds");
    }
    return topology;
}

}  // namespace

Topology::Topology() : topology_(load(), hwloc_topology_destroy) {}

std::vector<Cpu> Topology::cpus() const {
    std::vector<Cpu> found;
    for (hwloc_obj_t unit = nullptr;
         (unit = hwloc_get_next_obj_by_type(topology_.get(), HWLOC_OBJ_PU, unit)) != nullptr;) {
        const auto index_of = [&](hwloc_obj_type_t type, unsigned fallback) {
            const hwloc_obj* ancestor = hwloc_get_ancestor_obj_by_type(topology_.get(), type, unit);
            return static_cast<int>(ancestor != nullptr ? ancestor->logical_index : fallback);
        };
        found.push_back(
            {.number = static_cast<int>(unit->os_index),
             .core = index_of(HWLOC_OBJ_CORE, unit->logical_index),
             .package = index_of(HWLOC_OBJ_PACKAGE, 0),
             .numa_node = std::max(hwloc_bitmap_first(unit->nodeset), 0),
             .kind = std::max(hwloc_cpukinds_get_by_cpuset(topology_.get(), unit->cpuset, 0), 0)});
    }
    return found;
}

std::string Topology::processor() const {
    for (const hwloc_obj_type_t type : {HWLOC_OBJ_PACKAGE, HWLOC_OBJ_MACHINE}) {
        hwloc_obj_t holder = hwloc_get_obj_by_type(topology_.get(), type, 0);
        if (holder == nullptr) continue;
        const char* model = hwloc_obj_get_info_by_name(holder, "CPUModel");
        const char* implementer = hwloc_obj_get_info_by_name(holder, "CPUImplementer");
        if (const char* part = hwloc_obj_get_info_by_name(holder, "CPUPart");
            implementer != nullptr && part != nullptr) {
            return std::string("Arm processor (implementer ") + implementer + ", part " + part + ")";
        }
        if (model == nullptr) continue;
        // Virtual machines often give one name to several generations.
        const char* family = hwloc_obj_get_info_by_name(holder, "CPUFamilyNumber");
        const char* number = hwloc_obj_get_info_by_name(holder, "CPUModelNumber");
        if (family == nullptr || number == nullptr) return trimmed(model);
        return trimmed(model) + " (family " + family + ", model " + number + ")";
    }
    return "unknown processor";
}

std::optional<double> Topology::core_cache_bytes() const {
    const hwloc_obj* cache = hwloc_get_obj_by_type(topology_.get(), HWLOC_OBJ_L2CACHE, 0);
    if (cache == nullptr || cache->attr->cache.size == 0) return std::nullopt;
    const int sharers =
        hwloc_get_nbobjs_inside_cpuset_by_type(topology_.get(), cache->cpuset, HWLOC_OBJ_CORE);
    return static_cast<double>(cache->attr->cache.size) / std::max(sharers, 1);
}

std::optional<double> Topology::shared_cache_bytes() const {
    const double total =
        bytes_in(topology_.get(), HWLOC_OBJ_L3CACHE, hwloc_get_root_obj(topology_.get())->cpuset);
    return total > 0 ? std::optional(total) : std::nullopt;
}

Caches Topology::caches_of(const std::vector<int>& cpus) const {
    const Bitmap mask = bitmap_of(cpus);
    return {bytes_in(topology_.get(), HWLOC_OBJ_L2CACHE, mask.get()),
            bytes_in(topology_.get(), HWLOC_OBJ_L3CACHE, mask.get())};
}

bool Topology::is_this_machine() const {
    return hwloc_topology_is_thissystem(topology_.get()) != 0;
}

bool Topology::allow(const std::vector<int>& cpus) const {
    // On a made-up machine, hwloc would report success and do nothing.
    if (!is_this_machine()) return false;
    return hwloc_set_cpubind(topology_.get(), bitmap_of(cpus).get(), HWLOC_CPUBIND_THREAD) == 0;
}

}  // namespace backlash::probes
