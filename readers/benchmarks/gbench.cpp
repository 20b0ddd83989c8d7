// Google Benchmark's JSON, of any version.

#include <set>

#include "base/errors.hpp"
#include "base/figures.hpp"
#include "base/json_codec.hpp"
#include "readers/benchmarks/saved_results.hpp"
#include "readers/text/pattern.hpp"

namespace backlash::readers {
namespace {

struct BenchmarkRow {
    std::string name;
    std::optional<std::string> run_name;
    std::optional<std::string> run_type;
    std::optional<std::string> aggregate_name;
    std::optional<double> real_time;
    std::string time_unit = "ns";
    std::string label;
    bool error_occurred = false;
    std::string error_message;
    bool skipped = false;
    BACKLASH_FIELDS(name, run_name, run_type, aggregate_name, real_time, time_unit, label, error_occurred,
                    error_message, skipped)
};

struct BenchmarkCache {
    double size = 0;
    BACKLASH_FIELDS(size)
};

struct BenchmarkContext {
    std::optional<std::size_t> num_cpus;
    std::vector<BenchmarkCache> caches;
    // backlash-bench adds these.
    std::optional<std::string> onednn_version;
    std::optional<std::string> onednn_isa;
    std::string openmp_threads;
    BACKLASH_FIELDS(num_cpus, caches, onednn_version, onednn_isa, openmp_threads)
};

struct BenchmarkFile {
    BenchmarkContext context;
    std::optional<std::vector<BenchmarkRow>> benchmarks;
    BACKLASH_FIELDS(context, benchmarks)
};

/// Google Benchmark writes NaN and Infinity bare, which is not JSON.
std::string with_nulls(std::string_view text) {
    static const Pattern outside_strings(
        R"re((?s)"(?:[^"\\]++|\\.)*+"?(*SKIP)(*F)|-?(?:NaN|nan|Infinity|inf))re");
    return outside_strings.replaced_in(text, "null");
}

/// Before 1.5 an aggregate could only be told by the end of its name.
void complete(BenchmarkRow& row) {
    for (const std::string aggregate : {"mean", "median", "stddev", "cv", "BigO", "RMS"}) {
        if (row.run_type == "iteration" || row.aggregate_name || !row.name.ends_with("_" + aggregate)) {
            continue;
        }
        row.aggregate_name = aggregate;
        row.name.resize(row.name.size() - aggregate.size() - 1);
    }
    if (!row.run_name) row.run_name = row.name;
}

double milliseconds_of(const BenchmarkRow& row) {
    static const Named<double> units{{"ns", 1e-6}, {"us", 1e-3}, {"ms", 1}, {"s", 1e3}};
    if (!units.contains(row.time_unit)) throw json::Mismatch("unknown time_unit '" + row.time_unit + "'");
    return row.real_time.value_or(0) * units.at(row.time_unit);
}

/// The file has no name for the processor, and its clock rate differs from run to run.
std::string processor_in(const BenchmarkContext& context) {
    if (!context.num_cpus) return "";
    std::vector<std::string> sizes;
    sizes.reserve(context.caches.size());
    for (const BenchmarkCache& cache : context.caches) sizes.push_back(byte_size(cache.size));
    return counted(*context.num_cpus, "CPU") + (sizes.empty() ? "" : " with caches of " + listed(sizes));
}

SavedResults results_of(BenchmarkFile& file) {
    std::set<std::string> sampled;
    for (BenchmarkRow& row : *file.benchmarks) {
        complete(row);
        if (!row.aggregate_name && row.run_type != "aggregate") sampled.insert(*row.run_name);
    }
    SavedResults results;
    results.machine = processor_in(file.context);
    for (const BenchmarkRow& row : *file.benchmarks) {
        // A file with aggregates only still has one figure for each benchmark: its mean.
        const bool is_aggregate = row.aggregate_name || row.run_type == "aggregate";
        if (row.skipped ||
            (is_aggregate && (row.aggregate_name != "mean" || sampled.contains(*row.run_name)))) {
            continue;
        }
        const CaseAndPass name = split_benchmark_name(*row.run_name);
        if (row.error_occurred) {
            results[name.id].failure = row.error_message;
        } else {
            results.add_sample(name.id, name.pass, milliseconds_of(row),
                               file.context.onednn_version ? row.label : "");
        }
    }
    if (const BenchmarkContext& context = file.context; context.onednn_version) {
        results.worker = {
            .library = {.name = "oneDNN", .version = *context.onednn_version, .isa = context.onednn_isa}};
        if (const auto threads = to_integer(context.openmp_threads)) {
            results.worker->threads = static_cast<int>(*threads);
        }
    }
    return results;
}

}  // namespace

SavedResults parse_gbench(std::string_view text, const std::string& source) {
    try {
        BenchmarkFile file;
        json::decode(json::parse(with_nulls(text)), file);
        if (!file.benchmarks) throw json::Mismatch("no list of benchmarks");
        return results_of(file);
    } catch (const json::Mismatch& mismatch) {
        throw InputError("{} is not whole Google Benchmark JSON ({}); write it with --benchmark_out=FILE",
                         source, mismatch.what());
    }
}

}  // namespace backlash::readers
