#include "analyzers/drift/causes/causes.hpp"
#include "base/text.hpp"

namespace backlash::analyzers::causes {
namespace {

constexpr double notable_share_of_looks = 0.25;

/// The share of some values that is denormal, from a group of tensors or a log's column. A count has no
/// total, so it gets a usual one.
Shift as_share(const std::string& name, const Shift& logged) {
    constexpr double values_in_a_small_model = 1e6;
    const std::string lower = lowered(name);
    const bool is_percent = contains(lower, "%") || contains(lower, "pct") || contains(lower, "percent");
    double whole = logged.late > 1 ? values_in_a_small_model : 1;
    if (is_percent) whole = 100;
    return {logged.early / whole, logged.late / whole};
}

/// Where denormals were counted: by the amount that rose most.
std::optional<Sign> sign_of_counted_denormals(const Symptoms& symptoms) {
    // Where it costs anything, a denormal takes at least ten times as long as another value.
    constexpr double least_penalty = 10;
    std::optional<Sign> strongest;
    for (const auto& [name, shift] : symptoms.shifts) {
        const bool is_logged = name.starts_with(denormals_in_log);
        if (!is_logged && !name.starts_with(denormals_of_group)) continue;
        const Shift share = as_share(name, shift);
        const double cost = 1 - (1 + least_penalty * share.early) / (1 + least_penalty * share.late);
        if (strongest && cost <= strongest->least_cost) continue;
        strongest = {
            shift.late > 2 * shift.early ? Sign::Course::moved : Sign::Course::there_before,
            {is_logged ? Observation(seen::Moved{name.substr(denormals_in_log.size()), Unit::number, shift})
                       : *symptoms.stored_denormals()},
            cost};
        if (shift.late <= 0) strongest->course = Sign::Course::absent;
    }
    return strongest;
}

/// The tensors tell most, and the threads' flags least: a single denormal sets them.
Sign sign_of_denormals(const Inquiry& inquiry) {
    const Symptoms& symptoms = inquiry.symptoms;
    if (symptoms.stored_denormals() && !symptoms.stores_denormals()) {
        return {Sign::Course::absent, {seen::DriftRemark::few_denormals}};
    }
    Sign sign =
        inquiry.by_signal({"met_denormals", "the share of the looks at a thread that found denormals"},
                          symptoms.late("met_denormals") >= notable_share_of_looks);
    if (sign.course == Sign::Course::moved && symptoms.rise_of("met_denormals") < notable_share_of_looks) {
        sign.course = Sign::Course::there_before;
    }
    if (sign.course == Sign::Course::moved && symptoms.met_denormals_later) {
        sign.evidence.emplace_back(seen::DriftRemark::came_later);
        sign.course = Sign::Course::absent;
    }
    sign = sign_of_counted_denormals(symptoms).value_or(sign);
    // Most healthy jobs meet some, so work that grows is the better lead.
    if (sign.course != Sign::Course::unread && !symptoms.grows_with_slowdown()) {
        sign.lead =
            "to see whether denormals cost that time, run the job under backlash watch --prove, or with "
            "--flush-denormals";
    }
    return sign;
}

Cause test_denormals(Cause cause, const Inquiry& inquiry) {
    if (cause.status == Status::ruled_out && inquiry.speedup(Intervention::flush)) cause = {};
    return inquiry.tested(cause, Intervention::flush);
}

bool is_worth_flushing(const Inquiry& inquiry) {
    // Where the state matters, denormals need not be stored to be the reason.
    const bool state_matters = inquiry.speedup(Intervention::rewind).value_or(Ratio{}).low > 1;
    return state_matters || inquiry.symptoms.stores_denormals() ||
           (inquiry.has_slowed() && sign_of_denormals(inquiry).course != Sign::Course::absent);
}

}  // namespace

const DriftCause denormals{
    .name = "denormals",
    .owner = Owner::job,
    .sign = sign_of_denormals,
    .test = test_denormals,
    .fix =
        "set FTZ and DAZ on every thread, inside a parallel region; in PyTorch, call "
        "torch.set_flush_denormal(True) before the first operation, so that its threads inherit it",
    .experiment = Intervention::flush,
    .is_worth_trying = is_worth_flushing,
    .live = LiveExperiment{
        .what = Intervention::flush,
        .is_worth_trying =
            [](const Symptoms& symptoms) {
                return symptoms.late("met_denormals") >= notable_share_of_looks &&
                       symptoms.late("flushes_denormals") < 1;
            },
        .code = [](const LiveTrial&) -> std::string {
            return "import torch\ntorch.set_flush_denormal(True)  # before the first operation";
        },
        // The denormals that the job has stored, as in Adam's moments, become zeros.
        .lasts = true}};

}  // namespace backlash::analyzers::causes
