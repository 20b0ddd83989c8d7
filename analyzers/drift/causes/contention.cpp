#include "analyzers/drift/causes/causes.hpp"

namespace backlash::analyzers::causes {
namespace {

constexpr Signal stolen_time{"steal", "the time that the host gave to other guests"};
constexpr Signal wait_for_cpu{"waiting", "the threads' wait for a CPU"};

Sign sign_of_contention(const Inquiry& inquiry) {
    return inquiry.by_share_of_time(inquiry.is_explained_by(stolen_time.name) ? stolen_time : wait_for_cpu);
}

Cause test_contention(Cause cause, const Inquiry& inquiry) {
    if (inquiry.is_explained_by(stolen_time.name)) return cause;
    const bool is_own = inquiry.symptoms.crowds_itself() || inquiry.is_explained_by("throttled");
    if (cause.is_blamed() && !is_own) return inquiry.reproduced(cause, wait_for_cpu);
    cause.evidence.emplace_back(cause.is_blamed() ? seen::DriftRemark::own_waiting
                                                  : seen::DriftRemark::others_unseen);
    cause.status = Status::not_measurable;
    return cause;
}

}  // namespace

const DriftCause contention{.name = "contention",
                            .owner = Owner::machine,
                            .sign = sign_of_contention,
                            .test = test_contention,
                            .fix = "stop the other work, or keep clear of it with taskset and fewer threads",
                            .experiment = Intervention::replay,
                            .is_worth_trying = [](const Inquiry& inquiry) { return inquiry.has_slowed(); }};

}  // namespace backlash::analyzers::causes
