#include "analyzers/drift/memory_finding.hpp"

#include <algorithm>

#include "analyzers/drift/causes/causes.hpp"

namespace backlash::analyzers {
namespace {

using Amount = std::optional<double> AllocatorState::*;

double drop_in(Amount amount, const AllocatorState& from, const AllocatorState& to) {
    return from.*amount && to.*amount ? std::max(*(from.*amount) - *(to.*amount), 0.0) : 0;
}

Cause by_release(seen::GivenBack::By by, double freed, double grown) {
    const double share = std::min(freed / grown, 1.0);
    Status status = share >= decisive_share ? Status::confirmed : Status::suspected;
    if (share < negligible_share) status = Status::ruled_out;
    return {.status = status, .evidence = {seen::GivenBack{by, freed, share}}, .taken_back = share};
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
    Cause of_allocator = by_release(seen::GivenBack::By::trimming, trimmed, grown);
    const Cause of_cache = by_release(seen::GivenBack::By::emptying_cache, uncached, grown);
    Cause of_leak = judged(Status::not_measurable, {seen::DriftRemark::no_fresh_process});
    if (trial.fresh) {
        // Holes that are too small to give back stay resident too, and they are not in use.
        const bool is_unused = symptoms.grows_unused();
        const double left = is_unused ? used_more : std::max(grown - trimmed - uncached, 0.0);
        const double restarted = drop_in(is_unused || is_growing(symptoms.in_use) ? in_use : resident,
                                         trial.without_cache, *trial.fresh);
        of_leak = by_release(seen::GivenBack::By::fresh_process, std::min(restarted, left), grown);
        if (is_unused && of_allocator.status == Status::ruled_out) {
            of_allocator.status = Status::suspected;
            of_allocator.evidence.emplace_back(seen::DriftRemark::free_memory_grows);
        }
    }
    return {causes::allocator.named(of_allocator), causes::primitive_creation.named(of_cache),
            causes::leak.named(of_leak)};
}

/// Nothing unless new primitives come often enough to hold what the memory gains.
std::optional<Observation> sign_of_filling_caches(const Symptoms& symptoms) {
    constexpr double largest_primitive_bytes = 4 << 20;  // with its code, and a framework's buffers for it
    if (symptoms.new_primitives.value_or(0) * largest_primitive_bytes > symptoms.resident->bytes_per_second) {
        return seen::NewPrimitives{*symptoms.new_primitives};
    }
    if (symptoms.kept) {
        if (symptoms.kept->most().contents == Contents::primitives) return symptoms.kept->most();
        if (!symptoms.grows_unused()) return std::nullopt;
    }
    // A cache's entries lie between the buffers, so a few of them keep much free memory from going back.
    const double least_creation_share = symptoms.grows_unused() ? 0.01 : 0.1;
    if (symptoms.creation_share >= least_creation_share) {
        return seen::TimeIn{seen::TimeIn::What::creation, *symptoms.creation_share};
    }
    return std::nullopt;
}

Cause leak_of(const KeptMemory& kept) {
    constexpr double graphs_own_share = 0.1;  // the rest may be the tensors that it saves
    Cause cause = judged(Status::suspected, {kept.most()});
    if (kept.holder) cause.evidence.emplace_back(seen::HeldBy{*kept.holder});
    cause.fix = kept.holder || (kept.shares.contains(Contents::graph) &&
                                kept.shares.at(Contents::graph) >= graphs_own_share)
                    ? "a tensor that outlives its step keeps its whole graph; keep loss.item() or "
                      "tensor.detach() instead"
                    : "find what holds on to what is allocated there, and drop it or bound it";
    return causes::leak.named(cause);
}

Cause cause_by_signal(const Symptoms& symptoms) {
    using enum seen::DriftRemark;
    if (const auto sign = sign_of_filling_caches(symptoms)) {
        return causes::primitive_creation.named(
            {.status = Status::suspected,
             .evidence = {*sign},
             .fix =
                 "pad batches to a few shapes, or turn the caches off with ONEDNN_PRIMITIVE_CACHE_CAPACITY=0 "
                 "and, for PyTorch's own, LRU_CACHE_CAPACITY=1"});
    }
    if (symptoms.creations()) return causes::leak.named(judged(Status::not_measurable, {cache_may_fill}));
    if (symptoms.grows_unused()) {
        if (symptoms.trimmed_bytes) {
            Cause cause = by_release(seen::GivenBack::By::trimming, *symptoms.trimmed_bytes,
                                     symptoms.resident->grown_bytes);
            // Holes that are too small to give back stay resident too.
            if (cause.status == Status::ruled_out) cause.status = Status::suspected;
            if (cause.status == Status::confirmed) {
                cause.code = "import ctypes\nctypes.CDLL(None).malloc_trim(0)  # now and then";
            }
            cause.evidence.emplace(cause.evidence.begin(), free_memory_grows);
            return causes::allocator.named(cause);
        }
        if (symptoms.new_primitives || symptoms.creation_share || symptoms.shifts.contains("creations")) {
            return causes::allocator.named(judged(Status::suspected, {free_memory_grows}));
        }
        // A cache's small entries lie between the buffers, and keep the heap from shrinking.
        return causes::allocator.named(
            {.evidence = {free_memory_grows, cache_may_pin},
             .fix = "if the job's shapes change, run it with ONEDNN_PRIMITIVE_CACHE_CAPACITY=0 "
                    "LRU_CACHE_CAPACITY=1; watch --onednn-trace shows whether they do"});
    }
    if (symptoms.kept) return leak_of(*symptoms.kept);
    Observation sign = symptoms.in_use ? growth_outside_malloc : steady_growth;
    if (symptoms.in_use && symptoms.in_use->grown_bytes >= decisive_share * symptoms.resident->grown_bytes) {
        sign = growth_in_malloc;
    }
    if (is_growing(symptoms.in_use)) sign = growth_in("in_use_bytes", *symptoms.in_use);
    return causes::leak.named(judged(Status::suspected, {sign}));
}

/// A heap fragments without end only while blocks are added to it. Where those are known, they are the cause,
/// and what a trim gives back is their effect.
std::vector<Cause> causes_by_signals(const Symptoms& symptoms) {
    Cause nearest = cause_by_signal(symptoms);
    // Python keeps its small objects apart from the heap.
    if (nearest.cause != causes::allocator.name || !symptoms.kept ||
        symptoms.kept->most().contents == Contents::objects) {
        return {nearest};
    }
    Cause leak = leak_of(*symptoms.kept);
    leak.evidence.emplace_back(seen::DriftRemark::kept_blocks_pin);
    if (nearest.status == Status::confirmed) nearest.status = Status::suspected;
    return {leak, nearest};
}

}  // namespace

std::vector<Cause> causes_of_growth(const Symptoms& symptoms, const MemoryTrial* trial) {
    if (trial == nullptr) return causes_by_signals(symptoms);
    std::vector<Cause> causes = causes_by_experiment(*trial, symptoms, symptoms.resident->grown_bytes);
    put_likeliest_first(causes);
    return causes;
}

std::optional<Finding> memory_finding(const Symptoms& symptoms, const MemoryTrial* trial,
                                      std::optional<double> bytes_left) {
    if (!is_growing(symptoms.resident)) return std::nullopt;
    const MemoryCourse& course = *symptoms.resident;
    Finding finding{.kind = FindingKind::memory,
                    .summary = {growth_in("resident_bytes", course)},
                    .bytes_per_second = course.bytes_per_second,
                    .causes = causes_of_growth(symptoms, trial)};
    Cause& likeliest = finding.causes.front();
    if (symptoms.kept && likeliest.cause != causes::allocator.name) {
        finding.where = symptoms.kept->where;
        if (symptoms.kept->holder) finding.where.insert(finding.where.begin(), *symptoms.kept->holder);
    }
    const bool is_cache = likeliest.cause == causes::primitive_creation.name && likeliest.is_blamed();
    if (is_cache && likeliest.status == Status::confirmed) {
        finding.summary.emplace_back(seen::DriftRemark::cache_is_filling);
        likeliest.fix = "pad batches to a few shapes, or lower ONEDNN_PRIMITIVE_CACHE_CAPACITY";
    } else if (bytes_left && !is_cache) {
        finding.seconds_to_exhaustion = std::max(*bytes_left, 0.0) / course.bytes_per_second;
        finding.summary.emplace_back(seen::RunsOut{*finding.seconds_to_exhaustion});
    }
    return finding;
}

}  // namespace backlash::analyzers
