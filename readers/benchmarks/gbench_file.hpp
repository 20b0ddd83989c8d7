#pragma once

// What each of Google Benchmark's formats is read into, under the names of its JSON.

#include "readers/benchmarks/saved_results.hpp"

namespace backlash::readers {

struct BenchmarkRow {
    std::string name;
    std::optional<std::string> run_name;
    std::optional<std::string> run_type;
    std::optional<std::string> aggregate_name;
    std::optional<double> iterations;  // for an aggregate, the repetitions
    std::optional<double> real_time;
    std::optional<double> cpu_time;
    std::string time_unit = "ns";
    std::string label;
    bool error_occurred = false;
    std::string error_message;
    bool skipped = false;
    BACKLASH_FIELDS(name, run_name, run_type, aggregate_name, iterations, real_time, cpu_time, time_unit,
                    label, error_occurred, error_message, skipped)
};

struct BenchmarkCache {
    double size = 0;
    BACKLASH_FIELDS(size)
};

struct BenchmarkContext {
    std::optional<std::size_t> num_cpus;
    std::vector<BenchmarkCache> caches;
    std::optional<std::string> library_version;  // in JSON, from 1.8.4 on
    // backlash-bench adds these.
    std::optional<std::string> onednn_version;
    std::optional<std::string> onednn_isa;
    std::string openmp_threads;
    BACKLASH_FIELDS(num_cpus, caches, library_version, onednn_version, onednn_isa, openmp_threads)
};

struct BenchmarkFile {
    BenchmarkContext context;
    std::optional<std::vector<BenchmarkRow>> benchmarks;
    BACKLASH_FIELDS(context, benchmarks)
};

/// The file must have its list. Throws InputError, naming `source`, for an unknown unit.
SavedResults results_of(BenchmarkFile& file, const std::string& source);

}  // namespace backlash::readers
