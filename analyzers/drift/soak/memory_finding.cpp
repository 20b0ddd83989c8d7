#include <fmt/core.h>

#include <algorithm>

#include "analyzers/drift/soak/soak_findings.hpp"
#include "analyzers/drift/soak/suspects.hpp"
#include "analyzers/gaps/trials.hpp"
#include "base/figures.hpp"

namespace backlash::analyzers {
namespace {

using Amount = std::optional<double> AllocatorState::*;

double drop_in(Amount amount, const AllocatorState& from, const AllocatorState& to) {
    return from.*amount && to.*amount ? std::max(*(from.*amount) - *(to.*amount), 0.0) : 0;
}

/// Whether what grew is free memory that the allocator holds.
bool grows_unused(const Symptoms& symptoms) {
    if (!symptoms.held || !symptoms.in_use) return false;
    const double unused = symptoms.held->grown_bytes - symptoms.in_use->grown_bytes;
    return !is_growing(symptoms.in_use) && unused >= decisive_share * symptoms.resident->grown_bytes;
}

Cause by_release(Suspect suspect, const std::string& action, double freed, double grown) {
    const double share = std::min(freed / grown, 1.0);
    Status status = share >= decisive_share ? Status::confirmed : Status::suspected;
    if (share < negligible_share) status = Status::ruled_out;
    return {suspect, status,
            fmt::format("{} gives back {}, or {} of the growth", action, byte_size(freed), percent(share)),
            share};
}

std::vector<Cause> causes_by_experiment(const MemoryTrial& trial, const Symptoms& symptoms, double grown) {
    constexpr Amount resident = &AllocatorState::resident_bytes;
    constexpr Amount in_use = &AllocatorState::in_use_bytes;
    // Some free memory, and the probes' own, was there from the start. Nothing gets credit for more than
    // grew.
    const double used_more = symptoms.in_use ? std::max(symptoms.in_use->grown_bytes, 0.0) : 0;
    const double trimmed =
        std::min(drop_in(resident, trial.before, trial.trimmed), std::max(grown - used_more, 0.0));
    const double uncached = drop_in(resident, trial.trimmed, trial.without_cache);
    std::vector<Cause> causes{
        by_release(Suspect::allocator, "trimming the allocator", trimmed, grown),
        by_release(Suspect::primitive_creation, "emptying oneDNN's cache of primitives, which has a limit,",
                   uncached, grown)};
    if (!trial.fresh) {
        causes.push_back({Suspect::leak, Status::not_measurable, "no fresh process could be started"});
        return causes;
    }
    // Holes that are too small to give back stay resident too, and they are not in use.
    const bool is_unused = grows_unused(symptoms);
    const double left = is_unused ? used_more : std::max(grown - trimmed - uncached, 0.0);
    const double restarted = drop_in(is_unused || is_growing(symptoms.in_use) ? in_use : resident,
                                     trial.without_cache, *trial.fresh);
    causes.push_back(
        by_release(Suspect::leak,
                   "with the allocator trimmed and the cache empty, moving the same state to a fresh process",
                   std::min(restarted, left), grown));
    if (is_unused && causes.front().status == Status::ruled_out) {
        causes.front().status = Status::suspected;
        causes.front().evidence += ", though what grew is free memory that it holds";
    }
    return causes;
}

Cause cause_by_signal(const Symptoms& symptoms) {
    if (grows_unused(symptoms)) {
        return {Suspect::allocator, Status::suspected,
                "it holds ever more, while the bytes in use do not keep growing"};
    }
    if (symptoms.creation) {
        return {Suspect::leak, Status::not_measurable, "oneDNN's cache of primitives may still be filling"};
    }
    return {Suspect::leak, Status::suspected,
            "the memory grows at a steady pace, and the allocator does not count it as free"};
}

}  // namespace

std::optional<Finding> memory_finding(const SoakEvidence& evidence) {
    const Symptoms& symptoms = evidence.symptoms;
    if (!is_growing(symptoms.resident)) return std::nullopt;
    const MemoryCourse& course = *symptoms.resident;
    Finding finding = growth_finding(course);
    const auto* trial = evidence.record.first<MemoryTrial>();
    finding.causes = trial != nullptr ? causes_by_experiment(*trial, symptoms, course.grown_bytes)
                                      : std::vector{cause_by_signal(symptoms)};
    rank_with_fixes(finding.causes);

    const Cause& likeliest = finding.causes.front();
    const auto* context = evidence.record.first<Context>();
    if (likeliest.cause == Suspect::primitive_creation && likeliest.status == Status::confirmed) {
        finding.summary += "; it is a cache that is still filling, and will level off";
        finding.causes.front().fix = "pad batches to a few shapes, or lower ONEDNN_PRIMITIVE_CACHE_CAPACITY";
    } else if (context != nullptr && context->machine.available_bytes) {
        add_exhaustion(finding, *context->machine.available_bytes -
                                    *evidence.timeline.stretches().back()->allocator.resident_bytes);
    }
    return finding;
}

}  // namespace backlash::analyzers
