#include "analyzers/drift/causes/causes.hpp"

namespace backlash::analyzers::causes {
namespace {

Sign sign_of_affinity(const Inquiry& inquiry) {
    const Symptoms& symptoms = inquiry.symptoms;
    const bool is_crowded = symptoms.crowds_itself() && !symptoms.has_more_threads();
    Sign sign =
        symptoms.has_moved_threads()
            ? inquiry.by_signal(
                  {"moved_threads", "the number of threads whose affinity had changed", Unit::number}, true)
            : inquiry.by_signal({"threads_to_a_cpu", "the most busy threads to a CPU", Unit::number},
                                is_crowded);
    if (is_crowded) {
        // Without the scheduler's statistics, threads are taken to share their CPUs evenly.
        const Shift crowd = symptoms.shifts.at("threads_to_a_cpu");
        sign.least_cost = symptoms.shifts.contains("waiting") ? symptoms.cost_of("waiting")
                                                              : 1 - std::max(crowd.early, 1.0) / crowd.late;
    }
    return sign;
}

Cause test_affinity(Cause cause, const Inquiry& inquiry) {
    return inquiry.symptoms.has_moved_threads() ? inquiry.tested(std::move(cause), Intervention::pin) : cause;
}

bool is_squeezed_late(const Symptoms& symptoms) {
    const auto cpus = static_cast<double>(symptoms.cpus);
    return symptoms.is_crowded() &&
           (symptoms.late("allowed_cpus") < cpus || symptoms.late("busy_threads") <= cpus);
}

}  // namespace

const DriftCause affinity{
    .name = "affinity",
    .owner = Owner::job,
    .sign = sign_of_affinity,
    .test = test_affinity,
    .fix =
        "find what calls taskset or sched_setaffinity, often a data loader or a second OpenMP runtime, and "
        "give each thread a core",
    .experiment = Intervention::pin,
    .is_worth_trying = [](const Inquiry& inquiry) { return inquiry.symptoms.has_moved_threads(); },
    .live = LiveExperiment{
        Intervention::unpin, is_squeezed_late, [](const LiveTrial&) -> std::string {
            return "import os\n"
                   "for thread in os.listdir(\"/proc/self/task\"):  # after whatever moves them\n"
                   "    os.sched_setaffinity(int(thread), range(os.cpu_count()))";
        }}};

}  // namespace backlash::analyzers::causes
