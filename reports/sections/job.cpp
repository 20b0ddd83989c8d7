// What `watch` saw of a job.

#include <fmt/core.h>

#include "base/figures.hpp"
#include "base/masking.hpp"
#include "base/text.hpp"
#include "reports/sections/sections.hpp"

namespace backlash::reports {
namespace {

Facts job_facts(const JobReport& job) {
    constexpr double much_of_the_time = 0.25;
    std::vector<Fact> facts{
        {"command", line_to_paste(job.command), Style::command},
        {"watched", fmt::format("process {} and its children for {}{}", job.pid, clock_time(job.seconds),
                                job.status ? fmt::format("; its status was {}", *job.status) : "")}};
    if (job.steps) facts.push_back({"steps", fmt::format("{}, in which its code was sampled", *job.steps)});
    if (job.fault) facts.push_back({"missing", in_words({seen::ModuleFault{*job.fault}})});
    if (job.proves && job.experiments.empty()) {
        facts.push_back(
            {"--prove", job.steps
                            ? "nothing was switched: no suspect's signal showed, or its steps were too few"
                            : "nothing was switched: that needs PyTorch's steps, or marks"});
    }
    if (job.memory) facts.push_back({"memory", growth_in_words(*job.memory)});
    if (!job.openmp.empty()) facts.push_back({"OpenMP", listed(job.openmp)});
    if (!job.has_probe) {
        const char* without = job.status ? "it was left out" : "none in a job that was running";
        facts.push_back({"probe", fmt::format("{}, so the allocator and denormals are not known{}",
                                              job.was_given_probe ? "it did not answer" : without,
                                              job.flushes ? ", and they may not have been flushed" : "")});
    } else if (job.flushes) {
        facts.push_back(
            {"probe",
             "it flushed denormals on every thread; hold this run's speed against one without that"});
    } else if (job.signals.value_or("met_denormals", {}).late >= much_of_the_time && !job.proves) {
        facts.push_back({"probe",
                         "it saw denormals, as it does in much healthy training; a run with --prove or "
                         "--flush-denormals shows "
                         "whether they cost time"});
    }
    return {facts};
}

std::string denormals_in(const WatchedThread& thread) {
    if (thread.flushes_denormals == true) return "flushed";
    return thread.met_denormals ? percent(*thread.met_denormals) : "-";
}

Table table_of_watched(const JobReport& job) {
    constexpr std::size_t most_rows = 16;
    Table table{"",
                {{"thread", true},
                 {"name"},
                 {"ran s", true},
                 {"waited s", true},
                 {"faults", true},
                 {"IPC", true},
                 {"denormals", true},
                 {"may run on"}},
                {{}}};
    std::vector<Row>& rows = table.groups.front().rows;
    for (const WatchedThread& thread : job.threads) {
        if (rows.size() == most_rows || thread.running_seconds <= job.threads.front().running_seconds / 100) {
            break;
        }
        const double* cycles = thread.counters.find("cycles");
        const double* instructions = thread.counters.find("instructions");
        rows.push_back(
            {{std::to_string(thread.id), thread.name, fmt::format("{:.2f}", thread.running_seconds),
              thread.waiting_seconds ? fmt::format("{:.2f}", *thread.waiting_seconds) : "-",
              fmt::format("{:.0f}", thread.faults),
              cycles != nullptr && instructions != nullptr && *cycles > 0 ? figure(*instructions / *cycles)
                                                                          : "-",
              denormals_in(thread), cpu_list({thread.allowed_cpus.begin(), thread.allowed_cpus.end()})}});
    }
    return table;
}

}  // namespace

void add_job(const JobReport& job, Blocks& blocks) {
    blocks.emplace_back(Heading{"The job"});
    blocks.emplace_back(job_facts(job));
    if (const Table threads = table_of_watched(job); !threads.groups.front().rows.empty()) {
        blocks.emplace_back(Heading{"Its busiest threads"});
        blocks.emplace_back(threads);
    }
    if (!job.experiments.empty()) {
        Table table{"", {{"experiment"}, {"speed-up", true}, {"rounds", true}}, {{}}};
        std::ranges::transform(job.experiments, std::back_inserter(table.groups.front().rows),
                               row_of_experiment);
        blocks.emplace_back(Heading{"Switched on and off between its steps"});
        blocks.emplace_back(table);
    }
    add_signals(job.signals, blocks);
}

}  // namespace backlash::reports
