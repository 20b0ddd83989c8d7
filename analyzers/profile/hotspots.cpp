#include <algorithm>
#include <functional>

#include "analyzers/profile/parts_of_profile.hpp"
#include "base/text.hpp"

namespace backlash::analyzers {
namespace {

using Stack = SampledStacks::Stack;

constexpr double least_hotspot = 0.1;

bool is_python(const Stack& stack) {
    return !stack.frames.empty() && stack.frames.front()->kind == FrameKind::python;
}

/// Whether PyTorch is at work on the model. That time is the layers' to explain.
bool trains(const Stack& stack) {
    if (stack.kind->phase == Phase::other) return false;
    const auto own = std::ranges::find(stack.frames, stack.own_line());
    return stack.kind->state == SampleKind::State::idle ||
           std::any_of(own, stack.frames.end(), [](const Frame* frame) {
               const std::string library = frame->library.value_or("");
               return frame->kind == FrameKind::generated ||
                      contains(frame->file.value_or(""), "-packages/torch/") ||
                      library.starts_with("libtorch") || library.starts_with("libc10") ||
                      library.starts_with("libmkl");
           });
}

bool are_neighbours(const Place& one, const Place& other) {
    constexpr int most_lines_apart = 2;
    return one.file == other.file &&
           std::abs(one.line.value_or(0) - other.line.value_or(0)) <= most_lines_apart &&
           one.function == other.function;
}

/// A short loop spreads its time over a few lines. Each group has its largest first.
std::vector<std::vector<Place>> neighbouring(const std::vector<Place>& lines) {
    constexpr double least_share = 0.01;
    std::vector<std::vector<Place>> groups;
    for (const Place& line : lines) {
        if (line.share < least_share) break;
        const auto near = std::ranges::find_if(
            groups, [&](const std::vector<Place>& group) { return are_neighbours(group.front(), line); });
        (near != groups.end() ? *near : groups.emplace_back()).push_back(line);
    }
    return groups;
}

Finding hotspot(const Observation& seen, double share, const ProfileReport& profile) {
    Finding finding{
        .kind = FindingKind::hotspot, .summary = {seen}, .lost_share = share, .share_of = JobTime::wall};
    if (profile.step_ms) finding.lost_ms = share * *profile.step_ms;
    return finding;
}

std::vector<Place> largest_lines(const std::vector<const Stack*>& stacks) {
    constexpr double least_share = 0.1;
    std::vector<Place> lines = own_lines_in(stacks, total_ms_of(stacks));
    std::erase_if(lines, [](const Place& line) { return line.share < least_share; });
    return lines;
}

std::optional<Finding> loader_finding(const SampledStacks& sampled, const ProfileReport& profile) {
    const double share = profile.phase_shares ? profile.phase_shares->at(name_of(Phase::data)) : 0;
    if (share < least_hotspot) return std::nullopt;
    const std::vector<Place> in_workers = largest_lines(stacks_where(sampled, std::mem_fn(&Stack::fetches)));
    Finding finding = hotspot(seen::LoaderWait{share, !in_workers.empty()}, share, profile);
    finding.where = largest_lines(stacks_where(sampled, [&](const Stack& stack) {
        return sampled.is_leading(stack) && stack.kind->phase == Phase::data;
    }));
    finding.where.insert(finding.where.end(), in_workers.begin(), in_workers.end());
    for (Place& place : finding.where) place.phase = Phase::data;
    return finding;
}

}  // namespace

std::vector<Finding> find_hotspots(const SampledStacks& sampled, const ProfileReport& profile) {
    constexpr std::int64_t fewest_samples = 100;
    const double whole_ms =
        total_ms_of(stacks_where(sampled, [&](const Stack& stack) { return sampled.is_leading(stack); }));
    std::vector<Finding> findings;
    if (auto finding = loader_finding(sampled, profile)) findings.push_back(std::move(*finding));
    if (profile.samples < fewest_samples && whole_ms < 1000) return findings;
    const auto overhead = stacks_where(sampled, [&](const Stack& stack) {
        return sampled.is_leading(stack) && stack.kind->phase != Phase::data && is_python(stack) &&
               !trains(stack);
    });
    const auto waiting = stacks_where(sampled, [&](const Stack& stack) {
        return sampled.is_leading(stack) && stack.kind->state == SampleKind::State::waiting;
    });
    const std::vector<Place> waits = own_lines_in(waiting, whole_ms);
    for (std::vector<Place>& lines : neighbouring(own_lines_in(overhead, whole_ms))) {
        double share = 0;
        for (const Place& line : lines) share += line.share;
        if (share < least_hotspot) continue;
        const bool does_wait = std::ranges::any_of(waits, [&](const Place& wait) {
            return are_neighbours(wait, lines.front()) && wait.share > share / 2;
        });
        for (Place& line : lines) line.share /= share;
        findings.push_back(hotspot(seen::Hotspot{lines.front(), share, profile.steps.has_value(), does_wait},
                                   share, profile));
        findings.back().where = std::move(lines);
    }
    return findings;
}

}  // namespace backlash::analyzers
