#include "analyzers/drift/causes/causes.hpp"

namespace backlash::analyzers::causes {
namespace {

Sign sign_of_oversubscription(const Inquiry& inquiry) {
    return inquiry
        .by_signal({"busy_threads", "the number of busy threads", Unit::number},
                   inquiry.symptoms.has_more_threads())
        .costing(inquiry.symptoms.cost_of("waiting"));
}

}  // namespace

const DriftCause oversubscription{
    .name = "oversubscription",
    .owner = Owner::job,
    .sign = sign_of_oversubscription,
    .fix =
        "set OMP_NUM_THREADS, or call torch.set_num_threads, so that all "
        "threads and data loaders together are no more than the CPUs",
    .live = LiveExperiment{Intervention::threads,
                           [](const Symptoms& symptoms) {
                               return symptoms.is_crowded() &&
                                      symptoms.late("busy_threads") > static_cast<double>(symptoms.cpus);
                           },
                           [](const LiveTrial& tried) {
                               return "import torch\ntorch.set_num_threads(" +
                                      std::to_string(tried.threads.value_or(1)) + ")";
                           }}};

}  // namespace backlash::analyzers::causes
