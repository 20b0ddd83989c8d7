#include "analyzers/drift/causes/causes.hpp"

namespace backlash::analyzers::causes {
namespace {

Cause judge_oversubscription(const Inquiry& inquiry) {
    return inquiry.by_signal({"busy_threads", "the number of busy threads", Unit::number},
                             inquiry.symptoms.has_more_threads() && inquiry.is_explained_by("waiting"));
}

}  // namespace

const DriftCause oversubscription{.name = "oversubscription",
                                  .owner = Owner::job,
                                  .judge = judge_oversubscription,
                                  .fix =
                                      "set OMP_NUM_THREADS, or call torch.set_num_threads, so that all "
                                      "threads and data loaders together are no more than the CPUs"};

}  // namespace backlash::analyzers::causes
