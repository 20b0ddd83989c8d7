#include "analyzers/drift/causes/causes.hpp"

namespace backlash::analyzers::causes {
namespace {

Cause judge_contention(const Inquiry& inquiry) {
    Cause stolen = inquiry.by_share_of_time({"steal", "the time that the host gave to other guests"});
    if (stolen.is_blamed()) return stolen;
    const Signal waiting{"waiting", "the threads' wait for a CPU"};
    Cause cause = inquiry.by_share_of_time(waiting);
    const bool is_own = inquiry.symptoms.crowds_itself() || inquiry.is_explained_by("throttled");
    if (cause.is_blamed() && !is_own) return inquiry.reproduced(cause, waiting);
    cause.evidence.emplace_back(cause.is_blamed() ? seen::DriftRemark::own_waiting
                                                  : seen::DriftRemark::others_unseen);
    cause.status = Status::not_measurable;
    return cause;
}

}  // namespace

const DriftCause contention{.name = "contention",
                            .owner = Owner::machine,
                            .judge = judge_contention,
                            .fix = "stop the other work, or keep clear of it with taskset and fewer threads",
                            .experiment = Intervention::replay,
                            .is_worth_trying = [](const Inquiry& inquiry) { return inquiry.has_slowed(); }};

}  // namespace backlash::analyzers::causes
