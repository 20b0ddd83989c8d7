// backlash's kernels as an ordinary Google Benchmark program.

#include <benchmark/benchmark.h>
#include <omp.h>

#include <cstdio>
#include <cstdlib>
#include <memory>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "kernels/onednn.hpp"
#include "kernels/team.hpp"
#include "probes/machine/placement.hpp"
#include "probes/machine/system.hpp"
#include "probes/process/installation.hpp"
#include "readers/suites/suite.hpp"

namespace backlash::kernels {
namespace {

constexpr const char* usage =
    "usage: backlash-bench [CASE...] [--suite NAME|FILE] [--driver KIND] [--threads N] [--benchmark_...]\n"
    "Times each pass of each case as the benchmark CASE/PASS. Without a case, it runs the demo suite.\n"
    "example: backlash-bench ip:mb64ic800oc500 --benchmark_filter=bwd --benchmark_format=json\n\n";

struct Arguments {
    readers::CaseSelection selection;
    std::optional<int> threads;
};

Arguments read_arguments(const std::vector<std::string>& given) {
    Arguments arguments;
    for (std::size_t i = 0; i < given.size(); ++i) {
        const std::string flag = given[i].substr(0, given[i].find('='));
        const auto value = [&] {
            if (flag != given[i]) return given[i].substr(flag.size() + 1);
            if (++i == given.size()) throw InputError(flag + " needs a value");
            return given[i];
        };
        if (flag == "--suite") {
            arguments.selection.suites.push_back(value());
        } else if (flag == "--driver") {
            arguments.selection.driver = value();
        } else if (flag == "--threads") {
            arguments.threads = probes::parse_thread_count(flag, value());
        } else if (flag.starts_with('-')) {
            throw InputError("unknown or malformed flag " + given[i] + "; see --help");
        } else {
            arguments.selection.cases.push_back(given[i]);
        }
    }
    if (arguments.selection.cases.empty() && arguments.selection.suites.empty()) {
        arguments.selection.suites = {"demo"};
    }
    return arguments;
}

/// Google Benchmark enters a benchmark many times, so the latest step is kept.
class StepRunner {
public:
    explicit StepRunner(const std::vector<int>& cpus) : team_(cpus) {}

    void run(benchmark::State& state, const Case& layer, const std::string& pass) {
        try {
            prepare(layer);
        } catch (const std::exception& error) {
            state.SkipWithError(error.what());
            return;
        }
        const Routine routine = step_->routine(pass);
        for ([[maybe_unused]] const auto& iteration : state) state.SetIterationTime(routine.time() / 1000);
        state.SetLabel(step_->plan().at(pass).impl);
        add_counters(state, layer.passes.at(pass), team_.probe(routine, 1));
    }

private:
    void prepare(const Case& layer) {
        if (step_ && prepared_ == layer.id) return;
        step_.reset();
        step_ = std::make_unique<Step>(layer);
        step_->first_run();
        prepared_ = layer.id;
    }

    /// Counts that are 0 are left out: their variation is NaN, which Google Benchmark writes as invalid JSON.
    static void add_counters(benchmark::State& state, const Work& work, const ProbeReading& reading) {
        Named<double> counts = reading.totals();
        counts["allocations"] = reading.allocations.value_or(0);
        counts["in_use_bytes"] = reading.allocator.in_use_bytes.value_or(0);
        counts["held_bytes"] = reading.allocator.held_bytes.value_or(0);
        counts["resident_bytes"] = reading.allocator.resident_bytes.value_or(0);
        for (const auto& [name, count] : counts) {
            if (count > 0) state.counters[name] = count;
        }
        if (work.flops > 0) {
            state.counters["flops"] = {work.flops, benchmark::Counter::kIsIterationInvariantRate};
        }
        state.SetBytesProcessed(static_cast<std::int64_t>(work.bytes) *
                                static_cast<std::int64_t>(state.iterations()));
    }

    Team team_;
    std::unique_ptr<Step> step_;
    std::string prepared_;
};

void run_benchmarks(const Arguments& arguments) {
    const std::vector<PlannedCase> cases =
        readers::select_cases(arguments.selection, probes::installation::suites());
    // Where OpenMP binds threads itself, it has already narrowed this thread's mask, and knows better.
    probes::Placement placement{.threads = arguments.threads.value_or(omp_get_max_threads())};
    if (omp_get_proc_bind() == omp_proc_bind_false) {
        placement =
            probes::choose_placement(probes::describe_machine(probes::Topology()), arguments.threads, true);
    }
    omp_set_num_threads(placement.threads);
    StepRunner runner(placement.pinned_to);

    const Library library = loaded_library();
    benchmark::AddCustomContext("onednn_version", library.version);
    benchmark::AddCustomContext("onednn_path", library.path);
    benchmark::AddCustomContext("onednn_isa", library.isa.value_or("unknown"));
    benchmark::AddCustomContext("openmp_threads", std::to_string(placement.threads));
    if (library.optimised == false) benchmark::AddCustomContext("WARNING", "this oneDNN is not optimised");

    for (const PlannedCase& planned : cases) {
        if (planned.skipped) {
            std::fprintf(stderr, "skipped %s\n", printable(planned.id + ": " + *planned.skipped).c_str());
            continue;
        }
        const Case& layer = planned.layer();
        for (const std::string& pass : layer.passes.names()) {
            const auto run = [&runner, &layer, pass](benchmark::State& state) {
                runner.run(state, layer, pass);
            };
            benchmark::RegisterBenchmark((layer.id + "/" + pass).c_str(), run)
                ->UseManualTime()
                ->Unit(benchmark::kMillisecond);
        }
    }
    if (benchmark::RunSpecifiedBenchmarks() == 0) {
        throw InputError("no benchmark matches; see --benchmark_list_tests");
    }
    benchmark::Shutdown();
}

}  // namespace
}  // namespace backlash::kernels

int main(int argc, char** argv) {
    benchmark::Initialize(&argc, argv, [] {
        std::fputs(backlash::kernels::usage, stdout);
        benchmark::PrintDefaultHelp();
    });
    try {
        backlash::kernels::run_benchmarks(backlash::kernels::read_arguments({argv + 1, argv + argc}));
        return EXIT_SUCCESS;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "backlash-bench: %s\n", error.what());
        return dynamic_cast<const backlash::InputError*>(&error) != nullptr ? 2 : 3;
    }
}
