#include <fmt/core.h>

#include <algorithm>

#include "analyzers/drift/soak/suspects.hpp"
#include "analyzers/gaps/trials.hpp"
#include "base/figures.hpp"

namespace backlash::analyzers {
namespace {

/// A suspect whose signal agrees, and the experiment that removes it.
struct Lead {
    Suspect suspect;
    std::string signal;
    std::string action;
    std::optional<Ratio> speedup;
    const SoakTrial* trial;
};

Lead lead_for(const Inquiry& inquiry, Suspect suspect, std::string signal, Intervention what,
              std::string action) {
    return {suspect, std::move(signal), std::move(action), inquiry.evidence.speedup(what),
            inquiry.evidence.trial(what)};
}

Status status_from(const Inquiry& inquiry, const Lead& lead) {
    const Ratio& speedup = *lead.speedup;
    const bool may_be_luck = lead.trial->what == Intervention::restart && speedup.low < beyond_luck;
    const bool is_decisive = share_of(inquiry.slowdown, *speedup.low) >= decisive_share;
    if (inquiry.is_jobs_own && !may_be_luck && (is_decisive || inquiry.evidence.matters(speedup))) {
        return Status::confirmed;
    }
    if (share_of(inquiry.slowdown, *speedup.high) < negligible_share) return Status::ruled_out;
    const bool helps = *speedup.low > 1 && share_of(inquiry.slowdown, speedup.ratio) >= negligible_share;
    return inquiry.is_jobs_own && helps ? Status::suspected : Status::not_measurable;
}

Cause follow(const Inquiry& inquiry, const Lead& lead) {
    const std::string signal = lead.signal.empty() ? "" : lead.signal + "; ";
    if (!lead.speedup) {
        const bool is_suspected = inquiry.is_jobs_own && !lead.signal.empty();
        const bool was_dropped = lead.trial != nullptr && lead.trial->dropped;
        return {lead.suspect, is_suspected ? Status::suspected : Status::not_measurable,
                fmt::format("{}{} {}", signal, lead.action,
                            was_dropped ? "failed: " + *lead.trial->dropped : "was not tried")};
    }
    const double share = share_of(inquiry.slowdown, lead.speedup->ratio);
    return {lead.suspect, status_from(inquiry, lead),
            fmt::format("{}{} {}, which takes back {} of the slowdown", signal, lead.action,
                        effect_in_words(*lead.speedup), percent(share)),
            share};
}

Cause judge_denormals(const Inquiry& inquiry) {
    const auto& seen = inquiry.evidence.symptoms.denormals;
    if (!seen && inquiry.evidence.trial(Intervention::flush) == nullptr) {
        return {Suspect::denormals, Status::ruled_out, "under 1% of any group of tensors is denormal"};
    }
    return follow(inquiry, lead_for(inquiry, Suspect::denormals, seen.value_or(""), Intervention::flush,
                                    "flushing them"));
}

Cause judge_affinity(const Inquiry& inquiry) {
    const auto& seen = inquiry.evidence.symptoms.moved_threads;
    if (!seen) {
        return {Suspect::affinity, Status::ruled_out, "every thread may run where it could at the start"};
    }
    return follow(inquiry,
                  lead_for(inquiry, Suspect::affinity, *seen, Intervention::pin, "placing them as before"));
}

Cause judge_creation(const Inquiry& inquiry) {
    const Symptoms& symptoms = inquiry.evidence.symptoms;
    if (!symptoms.creation) {
        return {Suspect::primitive_creation, Status::ruled_out, "no step creates a primitive"};
    }
    // Fixed shapes also help a job that has been creating primitives at the same cost all along.
    if (inquiry.explained_by("creation_share") < negligible_share) {
        return {Suspect::primitive_creation, Status::ruled_out,
                fmt::format("{}, against {} before", *symptoms.creation,
                            percent(symptoms.shifts.at("creation_share").early))};
    }
    return follow(inquiry,
                  lead_for(inquiry, Suspect::primitive_creation, *symptoms.creation,
                           Intervention::fixed_shapes, "keeping every batch full, sample for sample,"));
}

Cause judge_allocator(const Inquiry& inquiry) {
    const SoakEvidence& evidence = inquiry.evidence;
    const auto& held = evidence.symptoms.held;
    if (!held) {
        return {Suspect::allocator, Status::not_measurable, "the allocator gave no statistics over time"};
    }
    if (!is_growing(held) || is_growing(evidence.symptoms.in_use)) {
        return {Suspect::allocator, Status::ruled_out, "the free memory that it holds does not keep growing"};
    }
    Lead lead = lead_for(inquiry, Suspect::allocator,
                         "it holds " + byte_size(held->grown_bytes) + " more than at the start",
                         Intervention::trim, "trimming it");
    // Trimming cannot be undone, so a fresh process is the baseline before it and after it.
    const auto before = evidence.speedup(Intervention::restart);
    const auto after = std::exchange(lead.speedup, std::nullopt);
    if (before && after) {
        lead.speedup = {before->ratio / after->ratio, *before->low / *after->high,
                        *before->high / *after->low};
    }
    return follow(inquiry, lead);
}

/// For an experiment that removes other suspects too: what it takes back may be theirs.
Cause unless_explained(Cause cause, const std::vector<Cause>& others) {
    for (const Cause& other : others) {
        if (!is_blamed(cause) || !is_blamed(other)) continue;
        const bool is_all_theirs = other.status == Status::confirmed && other.taken_back >= decisive_share;
        cause.status = is_all_theirs ? Status::ruled_out : Status::not_measurable;
        cause.evidence += fmt::format(", but that also removes the {}", name_of(other.cause));
    }
    return cause;
}

Cause judge_leak(const Inquiry& inquiry) {
    const Symptoms& symptoms = inquiry.evidence.symptoms;
    const auto& course = symptoms.in_use ? symptoms.in_use : symptoms.resident;
    if (!course) return {Suspect::leak, Status::not_measurable, "the run is too short to see memory grow"};
    if (!is_growing(course)) {
        return {Suspect::leak, Status::ruled_out, "the memory in use does not keep growing"};
    }
    return follow(inquiry, lead_for(inquiry, Suspect::leak,
                                    "the memory in use grew by " + byte_size(course->grown_bytes),
                                    Intervention::restart, "a fresh process"));
}

Cause judge_workload(const Inquiry& inquiry) {
    if (inquiry.evidence.soak().job.model.empty()) {
        return {Suspect::workload, Status::ruled_out, "every step computes the same numbers"};
    }
    return follow(inquiry, lead_for(inquiry, Suspect::workload, "", Intervention::rewind,
                                    "going back to the early weights"));
}

}  // namespace

std::string effect_in_words(const Ratio& speedup) {
    const std::string interval = bounds(*speedup.low, *speedup.high);
    if (*speedup.low > 1) return fmt::format("makes the step {} faster {}", times(speedup.ratio), interval);
    return fmt::format("gives {} the speed {}", times(speedup.ratio), interval);
}

std::vector<Cause> judge_job(const Inquiry& inquiry) {
    const Cause denormals = judge_denormals(inquiry);
    const std::vector<Cause> of_process{judge_affinity(inquiry), judge_creation(inquiry),
                                        judge_allocator(inquiry)};
    std::vector<Cause> causes{denormals, unless_explained(judge_leak(inquiry), of_process)};
    causes.insert(causes.end(), of_process.begin(), of_process.end());
    // The early state has no denormals either, so it proves something only once flushing them is cleared.
    Cause workload = unless_explained(judge_workload(inquiry), {denormals});
    const bool is_cleared = denormals.status == Status::ruled_out && denormals.taken_back;
    if (workload.status == Status::confirmed && !is_cleared) {
        workload.status = Status::not_measurable;
    }
    causes.push_back(workload);
    return causes;
}

}  // namespace backlash::analyzers
