#pragma once

// What is known about the machine, the library and the process that ran the kernels.

#include <optional>
#include <string>
#include <vector>

#include "base/fields.hpp"

namespace backlash::inline records {

/// One hardware thread that this process may use.
struct Cpu {
    int number = 0;  // the operating system's
    int core = 0;
    int package = 0;
    int numa_node = 0;
    int kind = 0;  // on a hybrid processor, a higher kind is faster
    BACKLASH_FIELDS(number, core, package, numa_node, kind)
};

struct Machine {
    std::string processor;
    std::string system;
    std::vector<Cpu> cpus;
    std::optional<double> cpu_quota;  // in CPUs, where a cgroup sets one
    std::optional<double> core_cache_bytes;
    std::optional<double> shared_cache_bytes;
    std::optional<double> available_bytes;
    std::optional<std::string> governor;
    std::optional<std::string> huge_pages;
    bool is_made_up = false;  // its topology, so that the CPUs which threads really run on are not those
    BACKLASH_FIELDS(processor, system, cpus, cpu_quota, core_cache_bytes, shared_cache_bytes, available_bytes,
                    governor, huge_pages, is_made_up)
};

/// The library that a worker really loaded.
struct Library {
    std::string name;
    std::string version;
    std::string path;
    std::optional<std::string> build_id;
    std::optional<std::string> isa;
    std::optional<bool> optimised;
    BACKLASH_FIELDS(name, version, path, build_id, isa, optimised)
};

/// Whether that instruction set of oneDNN's has no products in bf16, so that its kernels convert to f32.
inline bool emulates_bf16(const std::string& isa) {
    return isa == "avx512_core" || isa == "avx512_core_vnni" || isa == "sse41" || isa == "avx" ||
           isa.starts_with("avx2");
}

inline std::string unsupported_threading(const std::string& runtime) {
    return "this oneDNN is threaded with " + runtime +
           ", whose threads backlash cannot pin or count; build it with -DDNNL_CPU_RUNTIME=OMP";
}

struct Bandwidth {
    std::string level;
    std::optional<double> holds_bytes;  // absent for main memory
    double gigabytes_per_second = 0;
    BACKLASH_FIELDS(level, holds_bytes, gigabytes_per_second)
};

/// The roofline: the most that the run's threads can compute and move.
struct Limits {
    static constexpr const char* tag = "limits";
    std::string isa;
    Named<double> peak_gflops;          // by data type
    std::vector<Bandwidth> bandwidths;  // from the nearest cache to main memory
    std::optional<int> threads;
    BACKLASH_FIELDS(isa, peak_gflops, bandwidths, threads)
};

struct AllocatorState {
    std::string name;
    std::optional<double> in_use_bytes;
    std::optional<double> held_bytes;
    std::optional<double> resident_bytes;
    std::optional<double> peak_bytes;  // resident, since the process began
    BACKLASH_FIELDS(name, in_use_bytes, held_bytes, resident_bytes, peak_bytes)
};

struct ThreadReading {
    std::optional<int> cpu;  // where the thread was when the pass ended
    std::vector<int> allowed_cpus;
    Named<double> counters;  // for one execution
    BACKLASH_FIELDS(cpu, allowed_cpus, counters)
};

/// What the probes saw around one pass.
struct ProbeReading {
    std::vector<ThreadReading> threads;
    std::optional<double> allocations;  // for one execution
    std::optional<double> allocated_bytes;
    AllocatorState allocator;
    Named<std::string> absent;  // each thing that could not be measured, and why
    BACKLASH_FIELDS(threads, allocations, allocated_bytes, allocator, absent)

    /// The counters that every thread has, summed, and `ipc` where it follows from them.
    Named<double> totals() const;
};

}  // namespace backlash::inline records
