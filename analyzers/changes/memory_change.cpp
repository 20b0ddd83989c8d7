#include "analyzers/changes/memory_change.hpp"

#include <algorithm>
#include <cmath>

#include "analyzers/drift/causes/causes.hpp"
#include "analyzers/drift/growth.hpp"

namespace backlash::analyzers {
namespace {

/// Between two leaks. One that is found by its pages is known no better.
constexpr double clearly_more = 1.25;

struct MemoryAmount {
    const char* name;
    Series MemoryTrack::*bytes;
    double least_bytes;  // the same steps on the other side show what is normal, so little will do
};

constexpr std::array memory_amounts{MemoryAmount{"in_use_bytes", &MemoryTrack::in_use_bytes, 16 << 10},
                                    MemoryAmount{"resident_bytes", &MemoryTrack::resident_bytes, 256 << 10}};

std::optional<SideMemory> side_memory(const MemoryTrack& track, const MemoryAmount& amount) {
    const Series& bytes = track.*amount.bytes;
    if (bytes.size() < 2 || !std::ranges::all_of(bytes, [](double one) { return std::isfinite(one); })) {
        return std::nullopt;
    }
    const MemoryCourse course = find_growth(track.steps, bytes, amount.least_bytes);
    // Too few points have only their ends to go by.
    const double pace =
        course.pace.value_or((bytes.back() - bytes.front()) / (track.steps.back() - track.steps.front()));
    const double margin = course.pace ? course.margin : std::abs(pace);
    return SideMemory{pace, pace - margin, pace + margin, track.peak_bytes, course.growth};
}

bool leaks_more(const SideMemory& one, const SideMemory& other) {
    if (one.leak() == 0) return false;
    return other.leak() > 0 ? one.low > clearly_more * other.high : one.leak() > 2 * other.bytes_per_step;
}

MemoryVerdict memory_verdict(const SideMemory& base, const SideMemory& changed, double steps) {
    if (leaks_more(changed, base)) return MemoryVerdict::more;
    if (leaks_more(base, changed)) return MemoryVerdict::less;
    const double gained_late =
        (changed.bytes_per_step - clearly_more * std::max(base.bytes_per_step, 0.0)) * steps / 2;
    const bool is_in_doubt = gained_late >= least_growth_bytes && changed.growth != Growth::levelled;
    return is_in_doubt ? MemoryVerdict::unresolved : MemoryVerdict::same;
}

std::vector<MemoryChange> in_long_pairs(const std::string& pass, const Pairs& pairs) {
    std::vector<MemoryChange> all;
    for (const Pair* pair : pairs) {
        if (!pair->base.memory.contains(pass) || !pair->new_.memory.contains(pass)) continue;
        auto change = memory_change_between(pair->base.memory.at(pass), pair->new_.memory.at(pass));
        if (!change) continue;
        // So early, growth on both sides may be caches of different sizes that still fill.
        if (change->base.leak() > 0 && change->new_.leak() > 0 && change->verdict != MemoryVerdict::same) {
            change->verdict = MemoryVerdict::unresolved;
        }
        all.push_back(*change);
    }
    return all;
}

}  // namespace

double room_to_grow(const Machine& machine) {
    constexpr double usual_bytes = 4.0 * (1 << 30);
    return machine.available_bytes.value_or(usual_bytes) / 4;
}

std::optional<MemoryChange> memory_change_between(const MemoryTrack& base, const MemoryTrack& changed) {
    std::optional<MemoryChange> chosen;
    for (const MemoryAmount& amount : memory_amounts) {
        const auto before = side_memory(base, amount);
        const auto after = side_memory(changed, amount);
        if (!before || !after) continue;
        const double steps = changed.steps.back();
        const MemoryChange change{.verdict = memory_verdict(*before, *after, steps),
                                  .base = *before,
                                  .new_ = *after,
                                  .steps = steps,
                                  .amount = amount.name};
        if (!chosen || says_more(change, *chosen)) chosen = change;
    }
    return chosen;
}

std::optional<MemoryChange> memory_change_of(const std::string& pass, const Pairs& pairs) {
    const std::vector<MemoryChange> all = in_long_pairs(pass, pairs);
    if (all.empty()) return std::nullopt;
    MemoryChange change = all.front();
    if (change.verdict != MemoryVerdict::same && (all.size() < 2 || all[1].verdict != change.verdict)) {
        change.verdict = MemoryVerdict::unresolved;
        if (all.size() > 1 && all[1].verdict == MemoryVerdict::same) change = all[1];
    }
    change.pass = pass;
    return change;
}

bool may_leak(const std::string& pass, const Pairs& pairs) {
    const std::vector<MemoryChange> all = in_long_pairs(pass, pairs);
    return all.size() == 1 && all.front().verdict != MemoryVerdict::same;
}

bool says_more(const MemoryChange& one, const MemoryChange& other) {
    const auto rank_of = [](const MemoryChange& change) {
        constexpr std::array ranks{3, 1, 0, 2};
        return ranks.at(static_cast<std::size_t>(change.verdict));
    };
    return rank_of(one) != rank_of(other) ? rank_of(one) > rank_of(other) : leaks_more(one.new_, other.new_);
}

std::optional<Finding> higher_peak(const MemoryChange& change) {
    // Two versions of a library differ by less in their code and its tables.
    constexpr double least_factor = 1.25;
    constexpr double least_bytes = 32 << 20;
    const std::optional<double> before = change.base.peak_bytes;
    if (!before || change.new_.peak_bytes < std::max(least_factor * *before, *before + least_bytes)) {
        return std::nullopt;
    }
    return Finding{.summary = {seen::HigherPeak{*before, *change.new_.peak_bytes,
                                                change.verdict != MemoryVerdict::unresolved}}};
}

std::optional<Finding> finding_for(const MemoryChange& change) {
    Finding finding{
        .kind = FindingKind::memory, .summary = {seen::MemoryChanged{change}}, .case_ = change.case_};
    if (change.pass != timed::step) finding.pass = change.pass;
    if (change.verdict == MemoryVerdict::less) {
        finding.kind = FindingKind::improvement;
        finding.side = Whose::base;
    } else if (change.verdict == MemoryVerdict::more) {
        finding.side = Whose::new_;
        const bool is_in_use = change.amount == memory_amounts.front().name;
        finding.causes = {causes::leak.named(
            {.status = Status::suspected,
             .evidence = {is_in_use ? seen::DriftRemark::growth_in_malloc : seen::DriftRemark::steady_growth},
             .fix = "find what the change allocates and does not free, with heaptrack"})};
    } else if (change.base.leak() > 0 && change.new_.leak() > 0) {
        finding.side = Whose::both;
    } else {
        return std::nullopt;
    }
    return finding;
}

}  // namespace backlash::analyzers
