#include "analyzers/drift/causes/causes.hpp"

namespace backlash::analyzers::causes {
namespace {

/// The tensors tell most, and the threads' flags least: a single denormal sets them.
Cause signs_of_denormals(const Inquiry& inquiry) {
    constexpr double notable_growth = 2;
    constexpr double notable_share_of_looks = 0.25;
    const Symptoms& symptoms = inquiry.symptoms;
    if (symptoms.stores_denormals()) return judged(Status::suspected, {*symptoms.stored_denormals()});
    if (symptoms.stored_denormals()) return judged(Status::ruled_out, {seen::DriftRemark::few_denormals});
    for (const auto& [name, shift] : symptoms.shifts) {
        if (name.starts_with(denormals_in_log) && shift.late > notable_growth * shift.early) {
            return judged(Status::suspected,
                          {seen::Moved{name.substr(denormals_in_log.size()), Unit::number, shift}});
        }
    }
    Cause cause =
        inquiry.by_signal({"met_denormals", "the share of the looks at a thread that found denormals"},
                          symptoms.rise_of("met_denormals") >= notable_share_of_looks);
    if (cause.status == Status::ruled_out && symptoms.late("met_denormals") >= notable_share_of_looks) {
        cause.status = Status::not_measurable;
        cause.evidence.emplace_back(seen::DriftRemark::one_denormal_shows);
    }
    return cause;
}

Cause judge_denormals(const Inquiry& inquiry) {
    Cause cause = signs_of_denormals(inquiry);
    if (cause.status == Status::ruled_out && inquiry.speedup(Intervention::flush)) cause = {};
    return inquiry.tested(cause, Intervention::flush);
}

bool is_worth_flushing(const Inquiry& inquiry) {
    // Where the state matters, denormals need not be stored to be the reason.
    const bool state_matters = inquiry.speedup(Intervention::rewind).value_or(Ratio{}).low > 1;
    return state_matters || inquiry.symptoms.stores_denormals() ||
           (inquiry.has_slowed() && signs_of_denormals(inquiry).status != Status::ruled_out);
}

}  // namespace

const DriftCause denormals{
    .name = "denormals",
    .owner = Owner::job,
    .judge = judge_denormals,
    .fix =
        "set FTZ and DAZ on every thread, inside a parallel region; in PyTorch, call "
        "torch.set_flush_denormal(True) before the first operation, so that its threads inherit it",
    .experiment = Intervention::flush,
    .is_worth_trying = is_worth_flushing};

}  // namespace backlash::analyzers::causes
