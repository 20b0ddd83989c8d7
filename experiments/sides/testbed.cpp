#include "experiments/sides/testbed.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "cases/training/model_case.hpp"
#include "probes/machine/limits.hpp"
#include "probes/machine/system.hpp"

namespace backlash::experiments {
namespace {

/// A minute, and what the case takes on the slowest reference code.
double patience_for(const std::string& id) {
    const std::optional<Case> layer = try_parse_case(id);
    if (!layer) return 600'000;  // a case of the user's own worker
    constexpr double flops_in_a_ms = 2e4;
    constexpr double bytes_in_a_ms = 1e4;
    double ms = 60'000;
    for (const auto& [pass, work] : layer->passes) {
        ms += work.flops / flops_in_a_ms + work.bytes / bytes_in_a_ms;
    }
    return ms;
}

std::vector<std::string> flags_for(const TestbedSettings& settings) {
    std::vector<std::string> flags;
    if (!settings.onednn.empty()) flags.insert(flags.end(), {"--onednn", settings.onednn});
    if (settings.threads) flags.insert(flags.end(), {"--threads", std::to_string(*settings.threads)});
    if (!settings.pin) flags.emplace_back("--no-pin");
    return flags;
}

}  // namespace

Testbed::Testbed(TestbedSettings settings, WorkerProgram program)
    : settings_(std::move(settings)), program_(std::move(program)) {
    context_.machine = probes::describe_machine(topology_);
    settings_.pin = settings_.pin && topology_.is_this_machine();
    const probes::Placement placement =
        probes::choose_placement(context_.machine, settings_.threads, settings_.pin);
    context_.threads = placement.threads;
    context_.pinned_to = placement.pinned_to;
    context_.arguments = flags_for(settings_);
    for (const std::string name : {"MAX_CPU_ISA", "CPU_ISA_HINTS", "DEFAULT_FPMATH_MODE"}) {
        for (const std::string& variable : {"ONEDNN_" + name, "DNNL_" + name}) {
            if (const char* value = std::getenv(variable.c_str())) context_.variables[variable] = value;
        }
    }
    context_.worker = start_worker()->hello();
    // A library with a runtime of its own would make a second team, all on the CPU of the first thread.
    // LLVM's and Intel's can stand in for libgomp.
    const std::vector<std::string> runtimes = context_.worker.openmp;
    const auto other =
        std::ranges::find_if(runtimes, [](const std::string& path) { return !contains(path, "libgomp"); });
    if (program_.is_built_in && runtimes.size() > 1 && other != runtimes.end()) {
        put_first(program_.command.environment, "LD_PRELOAD", *other);
    }
}

Job Testbed::job_for(const std::string& model_id) const {
    Job job = job_of_model(model_id);
    job.data = settings_.data;
    return job;
}

Limits Testbed::measure_limits() const {
    std::vector<int> cpus = probes::pinning_order(context_.machine.cpus);
    cpus.resize(std::min(cpus.size(), static_cast<std::size_t>(context_.threads)));
    return probes::measure_limits(topology_, cpus, context_.worker.library.isa.value_or(""));
}

std::unique_ptr<Worker> Testbed::start_worker(std::optional<int> threads,
                                              const Environment& environment) const {
    const probes::Placement placement =
        probes::choose_placement(context_.machine, threads.value_or(context_.threads), settings_.pin);
    std::vector<std::string> cpus;
    for (const int cpu : placement.pinned_to) cpus.push_back(std::to_string(cpu));

    Command command = program_.command;
    command.environment["OMP_NUM_THREADS"] = std::to_string(placement.threads);
    command.environment["OMP_DYNAMIC"] = "false";
    command.environment[pinning_variable] = join(cpus, ",");
    // OpenMP must know the places too. It replaces the threads that a smaller team left out, and the new ones
    // would all inherit the first thread's CPU. A user's worker is spared this, which would confine its other
    // pools.
    if (!cpus.empty() && program_.is_built_in) {
        command.environment["OMP_PLACES"] = "{" + join(cpus, "},{") + "}";
        command.environment["OMP_PROC_BIND"] = "close";
        command.environment["KMP_AFFINITY"] = std::nullopt;
    }
    // Verbose output would be timed with the kernels.
    for (const char* verbose : {"ONEDNN_VERBOSE", "DNNL_VERBOSE", "MKLDNN_VERBOSE"}) {
        command.environment[verbose] = std::nullopt;
    }
    for (const auto& [name, value] : environment) command.environment[name] = value;

    auto worker = std::make_unique<Worker>(command);
    const Library& loaded = worker->hello().library;
    if (std::error_code error;
        program_.library && !std::filesystem::equivalent(*program_.library, loaded.path, error)) {
        throw MeasurementError(
            "asked for {}, but the worker loaded {} {} from {}; check LD_PRELOAD, and that "
            "the library's links are whole",
            program_.library->string(), loaded.name, loaded.version, loaded.path);
    }
    return worker;
}

std::unique_ptr<Worker> Testbed::set_up(const std::string& id, std::optional<int> threads,
                                        const Environment& environment) const {
    std::unique_ptr<Worker> worker = start_worker(threads, environment);
    worker->set_patience(settings_.timeout_ms.value_or(patience_for(id)));
    worker->prepare(id);
    return worker;
}

}  // namespace backlash::experiments
