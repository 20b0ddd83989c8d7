#include "analyzers/drift/watch/grown_code.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "analyzers/blame.hpp"
#include "base/text.hpp"

namespace backlash::analyzers {
namespace {

using Stack = SampledStacks::Stack;
using Span = SampledSteps::Span;

struct CodePart {
    Place place;
    std::set<int> kinds;
    std::vector<Phase> phases;  // where timers measured it
};

/// A wait at one of OpenMP's barriers is another thread's doing.
bool is_own_time(const SampledSteps& steps, const Stack& stack) {
    return steps.sampled.is_leading(stack) && stack.kind->state != SampleKind::State::idle;
}

PartTimes times_of(const CodePart& part, const SampledSteps& steps) {
    if (!part.phases.empty()) return times_in_phases(steps, part.phases);
    PartTimes times{.sample_ms = watch_sample_ms};
    for (const Span& span : steps.spans) {
        double& part_ms = times.part_ms.emplace_back();
        double& whole_ms = times.whole_ms.emplace_back();
        for (const auto& [kind, ms] : span.kind_ms) {
            if (steps.sampled.is_leading(steps.stacks.at(kind))) whole_ms += ms;
            if (part.kinds.contains(kind)) part_ms += ms;
        }
    }
    return times;
}

CodePart part_of_phases(const SampledSteps& steps, const std::vector<Phase>& phases) {
    CodePart part{
        phases.size() > 1 ? Place{.layer = "the model"} : Place{.phase = phases.front()}, {}, phases};
    for (const auto& [kind, stack] : steps.stacks) {
        if (std::ranges::count(phases, stack.kind->phase) > 0 && is_own_time(steps, stack)) {
            part.kinds.insert(kind);
        }
    }
    return part;
}

/// Its lines and functions that have that share towards the end, the collector, and its phases.
std::vector<CodePart> parts_of(const SampledSteps& steps, double least_share) {
    if (steps.spans.empty()) return {};
    std::map<std::tuple<std::string, std::optional<std::string>, std::optional<int>>, CodePart> by_place;
    for (const auto& [kind, stack] : steps.stacks) {
        const Frame* frame = place_of(stack);
        if (frame == nullptr || !is_own_time(steps, stack)) continue;
        const auto add = [&, number = kind](const Place& place) {
            by_place.try_emplace({place.function.value_or(""), place.file, place.line}, CodePart{place})
                .first->second.kinds.insert(number);
        };
        // Any line may be the one that sets it off.
        if (stack.kind->is_collecting) {
            add({.layer = "Python's collector"});
            continue;
        }
        add(place_at(*frame));
        add({.function = frame->function, .file = frame->file});
    }
    std::map<int, double> late_ms;
    double whole_ms = 0;
    for (const Span& span : steps.within({.from = steps.spans.back().seconds * 2 / 3})) {
        for (const auto& [kind, ms] : span.kind_ms) late_ms[kind] += ms;
        whole_ms += span.ms;
    }
    std::vector<CodePart> parts;
    for (auto one = by_place.rbegin(); one != by_place.rend(); ++one) {
        double ms = 0;
        for (const int kind : one->second.kinds) ms += late_ms[kind];
        // A part that grew only in the last tenth has a third of its share here.
        if (ms >= least_share / 3 * whole_ms) parts.push_back(one->second);
    }
    for (const std::vector<Phase>& phases : timed_parts(steps)) {
        parts.push_back(part_of_phases(steps, phases));
    }
    return parts;
}

/// Threads that meet at barriers lose far more than one of them waits.
bool may_be_waiting(const SampledJob& job, const PartGrowth& growth) {
    constexpr double amplification = 4;
    const Symptoms symptoms{job.timeline.shifts({growth.early, growth.late})};
    const double rise = std::max({symptoms.rise_of("waiting"), symptoms.rise_of("steal"),
                                  symptoms.rise_of("throttled"), symptoms.rise_of("memory_pressure")});
    return amplification * rise > 1 - 1 / growth.slowdown.ratio;
}

struct Gain {
    double ms = 0;
    double variance = 0;
    std::map<std::optional<Phase>, double> by_phase;
};

/// The lines that surely gained, each with its share of what all did.
std::vector<Place> largest_gains(const std::map<const Frame*, Gain>& gains) {
    constexpr double least_share = 0.1;
    constexpr double deviations = 2.5;
    double total_ms = 0;
    for (const auto& [frame, gain] : gains) total_ms += gain.ms;
    std::vector<Place> places;
    for (const auto& [frame, gain] : gains) {
        if (!(total_ms > 0) ||
            gain.ms < std::max(least_share * total_ms, deviations * std::sqrt(gain.variance))) {
            continue;
        }
        Place& place = places.emplace_back(place_at(*frame));
        place.share = std::min(gain.ms / total_ms, 1.0);
        place.phase =
            std::ranges::max_element(gain.by_phase, {}, [](const auto& one) { return one.second; })->first;
    }
    sort_by_share(places);
    return places;
}

/// And not in the interpreter, in malloc, or on PyTorch's way to a kernel.
bool is_in_kernel(const Stack& stack) {
    if (stack.frames.empty() || stack.frames.back()->kind == FrameKind::python) return false;
    const Frame& leaf = *stack.frames.back();

    const auto is_named = [&](const char* part) { return contains(leaf.function, part); };
    if (leaf.lies_in({"libtorch_cpu"}) && leaf.kind != FrameKind::unnamed) {
        return std::ranges::any_of(
            std::array{"::AVX", "::DEFAULT::", "function_ref", "omp_", "dnnl::", "mkl_", "Sleef"}, is_named);
    }
    return !leaf.lies_in({"libc.so", "ld-linux", "libstdc++", "libc10", "libtorch_python", "libbacklash"});
}

/// The time of each kind of sample. The early one is for as much work of the other parts as the late one.
struct HeldAgainst {
    std::map<int, Shift> ms;
    double scale = 1;
    Shift step_ms;

    HeldAgainst(const PartGrowth& growth, const SampledSteps& steps) {
        Shift wall_ms;
        for (const auto& [period, end] :
             {std::pair(growth.early, &Shift::early), std::pair(growth.late, &Shift::late)}) {
            double count = 0;
            for (const Span& span : steps.within(period)) {
                for (const auto& [kind, own_ms] : span.kind_ms) ms[kind].*end += own_ms;
                wall_ms.*end += span.ms;
                count += span.steps;
            }
            step_ms.*end = wall_ms.*end / count;
        }
        scale = wall_ms.late / growth.slowdown.ratio / wall_ms.early;
        for (auto& [kind, one] : ms) one.early *= scale;
    }
};

/// As from a loop that warms up to the main one, or from a model that got faster to the wait for its data.
bool has_only_moved(const CodePart& part, const PartGrowth& growth, const SampledSteps& steps) {
    constexpr double fewest_samples = 5;
    constexpr double vanishing = 3;
    const HeldAgainst held(growth, steps);
    std::map<const Frame*, Shift> others;
    double gained_ms = 0;
    double waited_ms = 0;
    for (const auto& [kind, ms] : held.ms) {
        const Stack& stack = steps.stacks.at(kind);
        if (part.kinds.contains(kind)) {
            gained_ms += ms.late - ms.early;
            waited_ms += stack.kind->state == SampleKind::State::waiting ? ms.late - ms.early : 0;
        } else if (is_own_time(steps, stack)) {
            others[place_of(stack)].early += ms.early;
            others[place_of(stack)].late += ms.late;
        }
    }
    double lost_ms = 0;
    for (const auto& [frame, ms] : others) {
        const bool has_gone =
            ms.early >= std::max(fewest_samples * watch_sample_ms * held.scale, vanishing * ms.late);
        lost_ms += has_gone ? ms.early - ms.late : 0;
    }
    const double slowdown = held.step_ms.late / held.step_ms.early;
    const bool must_show =
        waited_ms >= decisive_share * gained_ms || growth.slowdown.ratio / slowdown > beyond_a_spell;
    return (lost_ms > 0 && lost_ms >= decisive_share * gained_ms) ||
           (must_show && slowdown < std::sqrt(growth.slowdown.ratio));
}

void add_places(const std::function<bool(int)>& is_culprit, const SampledSteps& steps, GrownCode& grown) {
    const HeldAgainst held(grown.growth, steps);
    std::map<const Frame*, Gain> own;
    std::map<const Frame*, Gain> in_workers;
    for (const auto& [kind, ms] : held.ms) {
        const Stack& stack = steps.stacks.at(kind);
        if (place_of(stack) == nullptr || (!is_culprit(kind) && !stack.fetches())) continue;
        const double gained_ms = ms.late - ms.early;
        Gain& gain = (stack.fetches() ? in_workers : own)[place_of(stack)];
        gain.ms += gained_ms;
        gain.variance += watch_sample_ms * (ms.late + held.scale * ms.early);
        gain.by_phase[stack.fetches() ? Phase::data : stack.kind->phase] += gained_ms;
        if (stack.fetches()) continue;
        grown.gained.ms[activity_of(stack)] += gained_ms;
        if (is_in_kernel(stack)) grown.gained.in_kernels_ms += gained_ms;
        grown.gained.by_phase[stack.kind->phase.value_or(Phase::other)] += gained_ms;
    }
    grown.where = largest_gains(own);
    if (grown.gained.share_of(Activity::data) < decisive_share) return;
    // The line that waits for a batch is not the one to mend.
    const std::vector<Place> workers = largest_gains(in_workers);
    grown.where.insert(grown.where.begin(), workers.begin(), workers.end());
}

/// Names the layer whose pass gained most of the time.
void add_layer(const Record& record, const SampledSteps& steps, GrownCode& grown) {
    constexpr std::size_t fewest_steps = 2;
    const auto shares_in = [&](const Period& period, std::size_t pass) {
        Series shares;
        for (const Span& span : steps.within(period)) {
            for (const Series& ms : span.layer_ms) {
                shares.push_back(pass < ms.size() ? ms[pass] * span.steps / span.ms : 0);
            }
        }
        return shares;
    };
    Place& first = grown.where.front();
    if ((first.phase != Phase::forward && first.phase != Phase::backward) ||
        grown.gained.share_of(Activity::work) < decisive_share) {
        return;
    }
    const double slowdown = grown.growth.slowdown.ratio;
    for (const JobLayer* layer : record.all<JobLayer>()) {
        if (!steps.is_counted || layer->rank != steps.sampled.leader()->rank || layer->number < 0 ||
            layer->path.empty()) {
            continue;
        }
        const std::size_t pass =
            2 * static_cast<std::size_t>(layer->number) + (first.phase == Phase::backward ? 1 : 0);
        const Series early = shares_in(grown.growth.early, pass);
        const Series late = shares_in(grown.growth.late, pass);
        if (!early.empty() && late.size() >= fewest_steps &&
            stats::median(late) * slowdown - stats::median(early) >=
                decisive_share * first.share * (slowdown - 1)) {
            first.layer = layer->name_among(1);
        }
    }
}

}  // namespace

std::optional<GrownCode> find_grown_code(const SampledJob& job, const Record& record) {
    const SampledSteps& steps = job.steps;
    const std::vector<CodePart> parts = parts_of(steps, job.plan.threshold);
    std::optional<GrownCode> grown;
    std::vector<const CodePart*> culprits;
    for (const CodePart& part : parts) {
        // The two passes together are for work that grows in both.
        if (part.phases.size() > 1 && grown) continue;
        const PartTimes times = times_of(part, steps);
        GrowthRule rule{job.plan.threshold,
                        stats::chance_of_a_false_change / static_cast<double>(parts.size())};
        auto growth = growth_of(times, steps, rule);
        if (!growth) continue;
        // With fewer threads, each has more to do.
        const Shift busy =
            job.timeline.shifts({growth->early, growth->late}).value_or("busy_threads", Shift{1, 1});
        if (const double fewer = busy.early / std::max(busy.late, 1.0); fewer > beyond_luck) {
            rule.least_factor *= fewer;
            growth = growth_of(times, steps, rule);
        }
        if (!growth || may_be_waiting(job, *growth) || has_only_moved(part, *growth, steps)) continue;
        culprits.push_back(&part);
        if (!grown || growth->slowdown.low > grown->growth.slowdown.low) {
            grown = {*growth, part.place, {}, {}, course_of(times, steps, growth->late)};
        }
    }
    if (!grown) return std::nullopt;
    const auto is_culprit = [&](int kind) {
        return std::ranges::any_of(culprits,
                                   [&](const CodePart* part) { return part->kinds.contains(kind); });
    };
    add_places(is_culprit, steps, *grown);
    if (grown->where.empty()) grown->where = {Place{.phase = grown->largest.phase, .share = 1}};
    add_layer(record, steps, *grown);
    return grown;
}

bool has_several_parts(const SampledSteps& steps) {
    constexpr double notable_share = 0.1;
    return steps.spans.size() >= 3 * fewest_spans &&
           std::ranges::any_of(parts_of(steps, notable_share), [&](const CodePart& part) {
               const PartTimes times = times_of(part, steps);
               const double share = stats::mean(times.part_ms) / stats::mean(times.whole_ms);
               return share >= notable_share && share <= 1 - notable_share;
           });
}

}  // namespace backlash::analyzers
