// Google Benchmark's JSON, of any version.

#include <cmath>
#include <set>

#include "base/errors.hpp"
#include "base/figures.hpp"
#include "base/json_codec.hpp"
#include "base/text.hpp"
#include "readers/benchmarks/gbench_file.hpp"
#include "readers/text/pattern.hpp"

namespace backlash::readers {
namespace {

/// Google Benchmark writes NaN and Infinity bare, which is not JSON.
std::string with_nulls(std::string_view text) {
    static const Pattern outside_strings(
        R"re((?s)"(?:[^"\\]++|\\.)*+"?(*SKIP)(*F)|-?(?:NaN|nan|Infinity|inf))re");
    return outside_strings.replaced_in(text, "null");
}

/// Only JSON from 1.5 on marks aggregates. Elsewhere they end in their statistic, as a benchmark's own name
/// may, and follow the mean of repetitions.
void mark_aggregates(std::vector<BenchmarkRow>& rows) {
    const BenchmarkRow* mean = nullptr;
    for (std::size_t i = 0; i < rows.size(); ++i) {
        BenchmarkRow& row = rows[i];
        const std::size_t cut = std::min(row.name.rfind('_'), row.name.size());
        const std::string stem = row.name.substr(0, cut);
        const std::string ending = row.name.substr(std::min(cut + 1, row.name.size()));
        const auto is_near = [&](std::size_t place, const std::string& name) {
            return place < rows.size() && rows[place].name == name;
        };
        const bool is_mean =
            ending == "mean" && (is_near(i + 1, stem + "_stddev") || is_near(i + 2, stem + "_stddev") ||
                                 (is_near(i - 1, stem) && is_near(i - 2, stem)));
        const bool follows_mean =
            mean != nullptr && mean->run_name == stem &&
            (row.iterations == mean->iterations || is_one_of(ending, {"median", "stddev", "cv"}));
        if (row.run_type != "iteration" && !row.aggregate_name &&
            (is_mean || follows_mean || is_one_of(ending, {"BigO", "RMS"}))) {
            row.aggregate_name = ending;
            if (!row.run_name) row.run_name = stem;
        }
        if (!row.run_name) row.run_name = row.name;
        if (!follows_mean) mean = row.aggregate_name == "mean" ? &row : nullptr;
    }
}

double milliseconds_of(const BenchmarkRow& row, const std::string& source) {
    static const Named<double> units{{"ns", 1e-6}, {"us", 1e-3}, {"ms", 1}, {"s", 1e3}};
    if (!units.contains(row.time_unit)) {
        throw InputError("{}: '{}' has the unknown time_unit '{}'", source, row.name, row.time_unit);
    }
    return row.real_time.value_or(0) * units.at(row.time_unit);
}

double threads_of(const BenchmarkRow& row) {
    static Pattern count(R"(/threads:(\d{1,6})\b)");
    return count.find_in(row.name) ? to_number(count.group(1)).value_or(1) : 1;
}

/// Before 1.9, the wall time was divided by the threads. Only that makes it less than one thread's CPU time.
bool divides_by_threads(const BenchmarkFile& file) {
    static Pattern version(R"(^v?([1-9]\d*)\.(\d+))");
    if (const std::string text = file.context.library_version.value_or(""); version.find_in(text)) {
        return version.group(1) == "1" && to_integer(version.group(2)) < 9;
    }
    return std::ranges::any_of(*file.benchmarks, [](const BenchmarkRow& row) {
        constexpr double clearly = 0.9;
        return !row.aggregate_name && threads_of(row) > 1 && !contains(row.name, "/process_time") &&
               !contains(row.name, "/manual_time") &&
               row.real_time.value_or(HUGE_VAL) < clearly * row.cpu_time.value_or(0);
    });
}

/// The file has no name for the processor, and its clock rate differs from run to run.
std::string processor_in(const BenchmarkContext& context) {
    if (!context.num_cpus) return "";
    std::vector<std::string> sizes;
    sizes.reserve(context.caches.size());
    for (const BenchmarkCache& cache : context.caches) sizes.push_back(byte_size(cache.size));
    return counted(*context.num_cpus, "CPU") + (sizes.empty() ? "" : " with caches of " + listed(sizes));
}

std::optional<Hello> worker_in(const BenchmarkContext& context) {
    if (!context.onednn_version) return std::nullopt;
    Hello worker{
        .library = {.name = "oneDNN", .version = *context.onednn_version, .isa = context.onednn_isa}};
    if (const auto threads = to_integer(context.openmp_threads)) worker.threads = static_cast<int>(*threads);
    return worker;
}

}  // namespace

SavedResults results_of(BenchmarkFile& file, const std::string& source) {
    mark_aggregates(*file.benchmarks);
    std::set<std::string> sampled;
    for (const BenchmarkRow& row : *file.benchmarks) {
        if (!row.aggregate_name && row.run_type != "aggregate") sampled.insert(*row.run_name);
    }
    SavedResults results;
    results.machine = processor_in(file.context);
    const bool is_divided = divides_by_threads(file);
    for (const BenchmarkRow& row : *file.benchmarks) {
        // A file with aggregates only still has one figure for each benchmark: its mean.
        const bool is_aggregate = row.aggregate_name || row.run_type == "aggregate";
        const CaseAndPass name = split_benchmark_name(*row.run_name);
        if (row.skipped && !is_aggregate) results.skipped.emplace_back(name.id, name.pass);
        if (row.skipped ||
            (is_aggregate && (row.aggregate_name != "mean" || sampled.contains(*row.run_name)))) {
            continue;
        }
        if (row.error_occurred) {
            results[name.id].failure = row.error_message;
        } else {
            results.add_sample(name.id, name.pass,
                               milliseconds_of(row, source) * (is_divided ? threads_of(row) : 1),
                               file.context.onednn_version ? row.label : "");
        }
    }
    results.worker = worker_in(file.context);
    return results;
}

SavedResults parse_gbench(std::string_view text, const std::string& source) {
    try {
        BenchmarkFile file;
        json::decode(json::parse(with_nulls(text)), file);
        if (!file.benchmarks) throw json::Mismatch("no list of benchmarks");
        if (!file.context.library_version) file.context.library_version = "1.8";
        return results_of(file, source);
    } catch (const json::Mismatch& mismatch) {
        throw InputError("{} is not whole Google Benchmark JSON ({}); write it with --benchmark_out=FILE",
                         source, mismatch.what());
    }
}

}  // namespace backlash::readers
