// The machine, the library and the probes.

#include <fmt/core.h>

#include <set>

#include "base/figures.hpp"
#include "base/text.hpp"
#include "reports/charts/charts.hpp"
#include "reports/sections/sections.hpp"

namespace backlash::reports {
namespace {

std::string topology_of(const Machine& machine) {
    const auto distinct = [&](int Cpu::*member) {
        std::set<int> values;
        for (const Cpu& cpu : machine.cpus) values.insert(cpu.*member);
        return values.size();
    };
    std::vector<std::string> parts{
        counted(distinct(&Cpu::core), "core"),
        distinct(&Cpu::core) < machine.cpus.size() ? fmt::format("SMT with {} CPUs", machine.cpus.size())
                                                   : "no SMT",
        counted(distinct(&Cpu::package), "package"), counted(distinct(&Cpu::numa_node), "NUMA node"),
        counted(distinct(&Cpu::kind), "core kind")};
    if (machine.cpu_quota) parts.push_back(fmt::format("a quota of {} CPUs", figure(*machine.cpu_quota)));
    if (machine.is_made_up) parts.emplace_back("all made up");
    return join(parts, ", ");
}

std::string library_of(const Hello& worker) {
    const Library& library = worker.library;
    return fmt::format("{} {}{}{}", library.name, library.version,
                       library.isa ? " using " + *library.isa : "",
                       library.path.empty() ? "" : ", " + library.path);
}

std::string info_in_words(const SideInfo& side) {
    std::vector<std::string> parts{side.label};
    if (side.commit) parts.push_back("commit " + side.commit->substr(0, 12));
    for (const auto& [name, value] : side.environment) parts.push_back(fmt::format("{}={}", name, value));
    if (side.worker && !side.worker->library.version.empty()) parts.push_back(library_of(*side.worker));
    return join(parts, ", ");
}

std::string limits_of(const Limits& limits) {
    std::vector<std::string> peaks;
    for (const auto& [type, gflops] : limits.peak_gflops) {
        peaks.push_back(fmt::format("{} GFLOP/s in {}", figure(gflops), type));
    }
    std::vector<std::string> rates;
    for (const Bandwidth& level : limits.bandwidths) {
        rates.push_back(fmt::format("{} {} GB/s", level.level, figure(level.gigabytes_per_second)));
    }
    return fmt::format("{} ({}); {}", join(peaks, ", "), limits.isa, join(rates, ", "));
}

std::vector<const ProbeReading*> readings_in(const Report& report) {
    std::vector<const ProbeReading*> readings;
    if (const auto* result = report.as<DoctorResult>()) readings.push_back(&result->health.probe);
    for (const CaseReport& entry : cases_in(report)) {
        for (const auto& [name, pass] : entry.passes) {
            if (pass.probe) readings.push_back(&*pass.probe);
        }
    }
    return readings;
}

std::string threads_of(const ReportContext& context, const std::vector<const ProbeReading*>& readings) {
    std::set<int> seen;
    for (const ProbeReading* reading : readings) {
        for (const ThreadReading& thread : reading->threads) {
            if (thread.cpu) seen.insert(*thread.cpu);
        }
    }
    const std::set<int> pinned(context.pinned_to.begin(), context.pinned_to.end());
    return fmt::format("{}, {}{}", *context.threads,
                       pinned.empty() ? "not pinned by backlash" : "pinned to CPU " + cpu_list(pinned),
                       seen.empty() ? "" : ", seen on CPU " + cpu_list(seen));
}

std::string memory_of(const std::vector<const ProbeReading*>& readings) {
    const AllocatorState* largest = &readings.front()->allocator;
    for (const ProbeReading* reading : readings) {
        if (reading->allocator.resident_bytes > largest->resident_bytes) largest = &reading->allocator;
    }
    const auto size = [](std::optional<double> bytes) {
        return bytes ? byte_size(*bytes) : "an unknown amount";
    };
    return fmt::format("{}; {} worker had {} in use, {} held and {} resident", largest->name,
                       readings.size() > 1 ? "the largest" : "the", size(largest->in_use_bytes),
                       size(largest->held_bytes), size(largest->resident_bytes));
}

void add_counters(const ProbeReading& reading, std::vector<Fact>& facts) {
    const std::vector<std::string> present = reading.totals().names();
    facts.push_back({"counters", present.empty() ? "none" : listed(present) + ", from PAPI on every thread"});
    Named<std::vector<std::string>> by_reason;
    for (const auto& [name, reason] : reading.absent) by_reason[reason].push_back(name);
    for (const auto& [reason, names] : by_reason) {
        facts.push_back({"", fmt::format("no {}: {}", either(names), reason)});
    }
}

Table table_of_shards(const ShardsReport& shards) {
    Table table{"", {{"shard", true}, {"cases", true}, {"host"}, {"machine"}}, {{}}};
    for (const ShardRun& run : shards.runs) {
        table.groups.front().rows.push_back({{fmt::format("{}/{}", run.shard, shards.count),
                                              std::to_string(run.cases), run.host, run.machine}});
    }
    return table;
}

Table table_of_threads(const ProbeReading& reading, const Machine& machine) {
    Table table{"",
                {{"thread", true},
                 {"ran on CPU", true},
                 {"core", true},
                 {"NUMA node", true},
                 {"kind", true},
                 {"may run on"}},
                {{}}};
    for (const ThreadReading& thread : reading.threads) {
        std::vector<Row>& rows = table.groups.front().rows;
        Row row{{std::to_string(rows.size()), "-", "-", "-", "-",
                 cpu_list({thread.allowed_cpus.begin(), thread.allowed_cpus.end()})}};
        for (const Cpu& cpu : machine.cpus) {
            if (cpu.number != thread.cpu) continue;
            std::size_t cell = 1;
            for (const int value : {cpu.number, cpu.core, cpu.numa_node, cpu.kind}) {
                row.cells[cell++] = std::to_string(value);
            }
        }
        rows.push_back(row);
    }
    return table;
}

}  // namespace

std::string cpu_list(const std::set<int>& cpus) {
    std::vector<std::string> ranges;
    for (const int first : cpus) {
        if (cpus.contains(first - 1)) continue;
        int last = first;
        while (cpus.contains(last + 1)) ++last;
        ranges.push_back(last == first ? std::to_string(first) : fmt::format("{}-{}", first, last));
    }
    return join(ranges, ",");
}

void add_health(const Health& health, const Machine& machine, Blocks& blocks) {
    std::vector<Fact> facts{
        {"noise",
         fmt::format("a {} kernel varies by {} between samples, and 1 in 20 takes {} the median or more",
                     duration(health.kernel_ms), percent(health.noise), times(health.slowest))},
        {"waiting", health.waiting
                        ? fmt::format("threads waited for a CPU {} of the time", percent(*health.waiting))
                        : "unknown: the kernel keeps no scheduler statistics"},
        {"denormals", fmt::format("an Adam update takes {} its time when its state is denormal",
                                  with_bounds(*health.denormal_cost))},
        {"frequency",
         machine.governor ? "the governor is " + *machine.governor : "cannot be read or set from here"},
        {"memory",
         fmt::format("{} free; transparent huge pages: {}",
                     machine.available_bytes ? byte_size(*machine.available_bytes) : "an unknown amount",
                     machine.huge_pages.value_or("unknown"))}};
    blocks.emplace_back(Heading{"Timing"});
    blocks.emplace_back(Facts{facts});
    blocks.emplace_back(Heading{"Threads"});
    add_chart(chart_of_topology(machine, health.probe), blocks);
    blocks.emplace_back(table_of_threads(health.probe, machine));
}

void add_setting(const Report& report, const ComparisonReport* comparison, Blocks& blocks) {
    const ReportContext& context = report.context;
    const std::vector<const ProbeReading*> readings = readings_in(report);
    std::vector<Fact> facts;
    if (comparison != nullptr) {
        facts = {{"base", info_in_words(comparison->base)}, {"new", info_in_words(comparison->new_)}};
    } else if (context.worker) {
        facts = {{"library", library_of(*context.worker)},
                 {"OpenMP", context.worker->openmp.empty() ? "none found" : listed(context.worker->openmp)}};
    }
    if (context.machine) {
        facts.push_back({"machine", context.machine->processor + ", " + context.machine->system});
        facts.push_back({"topology", topology_of(*context.machine)});
        if (context.threads > 0) facts.push_back({"threads", threads_of(context, readings)});
    }
    if (context.limits) facts.push_back({"roofline", limits_of(*context.limits)});
    if (!readings.empty()) {
        add_counters(*readings.front(), facts);
        facts.push_back({"allocator", memory_of(readings)});
    }
    facts.push_back({"measured", fmt::format("{}{} by backlash {}", context.started,
                                             context.seconds ? " in " + clock_time(*context.seconds) : "",
                                             context.version)});
    blocks.emplace_back(Heading{"Setting"});
    blocks.emplace_back(Facts{facts});
    if (!report.shards || report.shards->runs.empty()) return;
    blocks.emplace_back(Heading{"Shards"});
    blocks.emplace_back(table_of_shards(*report.shards));
}

}  // namespace backlash::reports
