#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "analyzers/profile/parts_of_profile.hpp"
#include "base/text.hpp"

namespace backlash::analyzers {
namespace {

using Stack = SampledStacks::Stack;

template <class Key>
Key key_of_most(const std::map<Key, double>& amounts) {
    return std::ranges::max_element(amounts, {}, [](const auto& item) { return item.second; })->first;
}

/// What was inlined counts for the function that has its code, as in perf.
std::vector<FunctionProfile> functions_in(const std::vector<const Stack*>& busy, double busy_ms) {
    using Identity = std::pair<std::string, std::string>;
    struct Tally {
        double self_ms = 0;
        double total_ms = 0;
        std::map<const Frame*, double> by_line;
    };
    std::map<Identity, Tally> tallies;
    for (const Stack* stack : busy) {
        std::set<const Tally*> counted;
        for (auto frame = stack->frames.rbegin(); frame != stack->frames.rend(); ++frame) {
            const Frame& own = **frame;
            if (own.kind == FrameKind::inlined) continue;
            Tally& tally = tallies[{own.function, own.library.value_or(own.file.value_or(""))}];
            tally.self_ms += counted.empty() ? stack->ms : 0;
            if (!counted.insert(&tally).second) continue;
            tally.total_ms += stack->ms;
            tally.by_line[&own] += stack->ms;
        }
    }
    std::vector<FunctionProfile> functions;
    for (const auto& [identity, tally] : tallies) {
        const Frame& frame = *key_of_most(tally.by_line);
        if (tally.self_ms == 0 && !is_users_own(frame)) continue;
        functions.push_back({frame.function, frame.file, frame.line, frame.library, tally.self_ms / busy_ms,
                             tally.total_ms / busy_ms});
    }
    std::ranges::stable_sort(functions, std::greater(), [](const FunctionProfile& one) {
        return std::pair(one.self_share, one.total_share);
    });
    return functions;
}

void add_named_share(const std::vector<const Stack*>& busy, double busy_ms, ProfileReport& profile) {
    constexpr double worth_a_word = 0.05;
    std::map<std::string, double> unnamed;
    double unnamed_ms = 0;
    for (const Stack* stack : busy) {
        if (!stack->frames.empty() && stack->frames.back()->kind != FrameKind::unnamed) continue;
        unnamed[stack->frames.empty() ? "Python" : stack->frames.back()->library.value_or("")] += stack->ms;
        unnamed_ms += stack->ms;
    }
    profile.named_share = 1 - unnamed_ms / busy_ms;
    if (unnamed_ms < worth_a_word * busy_ms) return;
    seen::Unnamed seen{unnamed_ms / busy_ms};
    for (const auto& [library, ms] : unnamed) {
        if (ms >= unnamed_ms / 4) seen.libraries.push_back(library);
    }
    profile.missing.emplace_back(seen);
}

std::vector<FoldedStack> folded(const SampledStacks& sampled) {
    std::map<std::vector<std::string>, double> merged;
    for (const Stack& stack : sampled.stacks) {
        const SampleKind& kind = *stack.kind;
        const bool is_helper = !kind.rank && !sampled.ranks.empty();
        if (kind.state == SampleKind::State::waiting && is_helper) continue;
        std::vector<std::string> labels;
        if (is_helper) labels.emplace_back("[other processes]");
        if (kind.rank && sampled.ranks.size() > 1) labels.push_back(fmt::format("[rank {}]", *kind.rank));
        for (const Frame* frame : stack.frames) labels.push_back(label_of(*frame));
        if (kind.state != SampleKind::State::busy) {
            labels.emplace_back(kind.state == SampleKind::State::idle ? "[idle in OpenMP]" : "[waiting]");
        }
        if (labels.empty()) labels.emplace_back("[unknown]");
        merged[std::move(labels)] += stack.ms;
    }
    std::vector<FoldedStack> stacks;
    for (const auto& [labels, ms] : merged) stacks.push_back({labels, ms});
    return stacks;
}

}  // namespace

double total_ms_of(const std::vector<const Stack*>& stacks) {
    double ms = 0;
    for (const Stack* stack : stacks) ms += stack->ms;
    return ms;
}

std::vector<Place> own_lines_in(const std::vector<const Stack*>& stacks, double whole_ms) {
    std::map<const Frame*, std::map<std::optional<Phase>, double>> by_line;
    for (const Stack* stack : stacks) {
        if (const Frame* line = stack->own_line()) by_line[line][stack->kind->phase] += stack->ms;
    }
    std::vector<Place> places;
    for (const auto& [frame, by_phase] : by_line) {
        Place& place = places.emplace_back(Place{.phase = key_of_most(by_phase),
                                                 .function = frame->function,
                                                 .file = frame->file,
                                                 .line = frame->line});
        for (const auto& [phase, ms] : by_phase) place.share += ms / whole_ms;
    }
    std::ranges::sort(places, std::greater(),
                      [](const Place& place) { return std::tie(place.share, place.file, place.line); });
    return places;
}

void add_code(const SampledStacks& sampled, ProfileReport& profile) {
    constexpr std::size_t most_listed = 200;
    const auto in_state = [&](SampleKind::State state) {
        return stacks_where(sampled, [&](const Stack& stack) { return stack.kind->state == state; });
    };
    const std::vector<const Stack*> busy = in_state(SampleKind::State::busy);
    const auto leading = stacks_where(sampled, [&](const Stack& stack) { return sampled.is_leading(stack); });
    const double leading_ms = total_ms_of(leading);
    profile.lines = own_lines_in(leading, leading_ms);
    profile.lines.resize(std::min(profile.lines.size(), most_listed));
    profile.stacks = folded(sampled);
    const double busy_ms = total_ms_of(busy);
    if (!(busy_ms > 0)) return;
    const double idle_ms = total_ms_of(in_state(SampleKind::State::idle));
    profile.idle_share = idle_ms / (idle_ms + busy_ms);
    if (profile.seconds > 0) profile.cpus_in_use = (idle_ms + busy_ms) / profile.seconds / 1000;
    for (const Stack* stack : leading) {
        profile.gc_share += stack->kind->is_collecting ? stack->ms / leading_ms : 0;
        profile.creation_share += stack->creates_primitive() ? stack->ms / leading_ms : 0;
    }
    profile.functions = functions_in(busy, busy_ms);
    profile.functions.resize(std::min(profile.functions.size(), most_listed));
    add_named_share(busy, busy_ms, profile);
}

}  // namespace backlash::analyzers
