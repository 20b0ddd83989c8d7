#include "analyzers/drift/causes/causes.hpp"

namespace backlash::analyzers::causes {
namespace {

Cause judge_affinity(const Inquiry& inquiry) {
    const Symptoms& symptoms = inquiry.symptoms;
    if (symptoms.has_moved_threads()) {
        const Signal moved{"moved_threads", "the number of threads whose affinity had changed", Unit::number};
        return inquiry.tested(inquiry.by_signal(moved, true), Intervention::pin);
    }
    return inquiry.by_signal({"threads_to_a_cpu", "the most busy threads to a CPU", Unit::number},
                             symptoms.crowds_itself() && !symptoms.has_more_threads());
}

}  // namespace

const DriftCause affinity{
    .name = "affinity",
    .owner = Owner::job,
    .judge = judge_affinity,
    .fix =
        "find what calls taskset or sched_setaffinity, often a data loader or a second OpenMP runtime, and "
        "give each thread a core",
    .experiment = Intervention::pin,
    .is_worth_trying = [](const Inquiry& inquiry) { return inquiry.symptoms.has_moved_threads(); }};

}  // namespace backlash::analyzers::causes
