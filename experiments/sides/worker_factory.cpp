#include "base/files.hpp"
#include "base/fingerprint.hpp"
#include "experiments/sides/side_factory.hpp"
#include "experiments/sides/trainer_side.hpp"

namespace backlash::experiments {
namespace {

/// The side's own variables win over --threads and pinning, since they are what is being compared.
TestbedSettings settings_for(const SideInfo& side, TestbedSettings settings) {
    if (const std::string* count = side.environment.find("OMP_NUM_THREADS")) {
        settings.threads = probes::parse_thread_count("OMP_NUM_THREADS", *count);
    }
    for (const char* binding : {"OMP_PROC_BIND", "OMP_PLACES", "GOMP_CPU_AFFINITY"}) {
        settings.pin = settings.pin && !side.environment.contains(binding);
    }
    return settings;
}

}  // namespace

SideFactory worker_factory(const ResolvedSide& side, const TestbedSettings& settings) {
    const auto testbed = std::make_shared<const Testbed>(settings_for(side.info, settings), side.program);
    SideFactory factory{.info = side.info, .context = testbed->context(), .testbed = testbed};
    factory.info.worker = factory.context.worker;
    std::string runtimes;
    for (const std::string& path : factory.context.worker.openmp) runtimes += try_read(path).value_or(path);
    if (!runtimes.empty()) factory.info.openmp_build = fingerprint_text(runtimes);
    if (side.info.kind == SideKind::worker) factory.cases = testbed->start_worker()->ask(request::Cases{});
    factory.start = [testbed, takes_models = factory.cases.empty()](
                        const std::string& id, const Environment& more) -> std::unique_ptr<Side> {
        if (!takes_models || !is_model(id)) return testbed->set_up(id, {}, more);
        constexpr std::int64_t batches_in_a_pair = 32;
        Job job = testbed->job_for(id);
        job.most_examples = batches_in_a_pair * job.batch;
        return std::make_unique<TrainerSide>(*testbed, job, false, more);
    };
    return factory;
}

}  // namespace backlash::experiments
