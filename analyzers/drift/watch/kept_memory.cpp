#include "analyzers/drift/watch/kept_memory.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "stats/intervals.hpp"

namespace backlash::analyzers {
namespace {

using Censuses = std::vector<const BlockCensus*>;

constexpr std::size_t fewest_censuses = 6;
/// Blocks that replace older ones seem to grow at first, and much of a growth may have no block at all.
constexpr double widest_misfit = 3;

bool is_of_allocator(const Frame& frame) {
    return frame.lies_in({"libbacklash-probe", "libc.so", "libstdc++"}) ||
           frame.function.starts_with("std::") || frame.function.starts_with("operator new");
}

Contents contents_of(const SampledStacks::Stack& stack) {
    const auto has = [&](const char* name) {
        return std::ranges::any_of(stack.frames,
                                   [&](const Frame* frame) { return contains(frame->function, name); });
    };
    if (has("c10::alloc_cpu") || has("PyDataMem_")) return Contents::tensors;
    if (has("dnnl::") || has("ideep::") || has("Xbyak")) return Contents::primitives;
    const auto caller = std::find_if(stack.frames.rbegin(), stack.frames.rend(),
                                     [](const Frame* frame) { return !is_of_allocator(*frame); });
    if (caller == stack.frames.rend()) return Contents::native;
    if ((*caller)->kind == FrameKind::python) return Contents::objects;
    const std::string& name = (*caller)->function;
    return contains(name, "torch::autograd::VariableType::") || contains(name, "torch::autograd::Node")
               ? Contents::graph
               : Contents::native;
}

struct Keeper {
    Series bytes;  // at each census
    std::map<Contents, double> gained;
    std::optional<Phase> phase;
};

std::optional<KeptMemory> kept_in(const Censuses& all, const SampledJob& job) {
    constexpr double least_share = 0.1;

    const std::size_t third = all.size() / 3;
    const auto gain_in = [&](const Series& values) {
        return stats::mean(stats::slice(values, all.size() - third, all.size())) -
               stats::mean(stats::slice(values, 0, third));
    };
    std::map<int, Series> by_kind;
    for (std::size_t i = 0; i < all.size(); ++i) {
        for (std::size_t item = 0; item < all[i]->kinds.size(); ++item) {
            by_kind.try_emplace(all[i]->kinds[item], all.size()).first->second[i] += all[i]->bytes[item];
        }
    }
    std::map<const Frame*, Keeper> keepers;
    for (const auto& [kind, bytes] : by_kind) {
        SampledStacks::Stack stack = job.steps.sampled.stack_of(kind);
        const Contents contents = contents_of(stack);
        std::erase_if(stack.frames, [](const Frame* frame) { return is_of_allocator(*frame); });
        Keeper& keeper =
            keepers.try_emplace(place_of(stack), Keeper{Series(all.size()), {}, stack.kind->phase})
                .first->second;
        std::ranges::transform(keeper.bytes, bytes, keeper.bytes.begin(), std::plus());
        keeper.gained[contents] += gain_in(bytes);
    }
    std::erase_if(keepers, [&](const auto& one) {
        const Series& bytes = one.second.bytes;
        return one.first == nullptr ||
               !(stats::difference_of_means(stats::slice(bytes, all.size() - third, all.size()),
                                            stats::slice(bytes, 0, third), 0.05)
                     .value()
                     .low > 0);
    });
    double total = 0;
    for (const auto& [frame, keeper] : keepers) total += gain_in(keeper.bytes);
    const Periods periods{{all.front()->seconds, all[third]->seconds},
                          {all.end()[-static_cast<std::ptrdiff_t>(third) - 1]->seconds, all.back()->seconds}};
    const Symptoms seen{job.timeline.shifts(periods)};
    const auto fits = [&](const char* amount) {
        return total < widest_misfit * seen.rise_of(amount) && seen.rise_of(amount) < widest_misfit * total;
    };
    if (!fits("resident_bytes") && !fits("in_use_bytes")) return std::nullopt;

    KeptMemory kept;
    for (const auto& [frame, keeper] : keepers) {
        for (const auto& [contents, bytes] : keeper.gained) kept.shares[contents] += bytes / total;
        Place place = place_at(*frame);
        place.phase = keeper.phase;
        place.share = gain_in(keeper.bytes) / total;
        // A node that is made after the backward pass, as by `total += loss`, holds all that led to it.
        const bool holds_graph = keeper.phase == Phase::other && keeper.gained.contains(Contents::graph);
        if (holds_graph) kept.holder = place;
        if (!holds_graph && place.share >= least_share) kept.where.push_back(place);
    }
    sort_by_share(kept.where);
    return kept;
}

}  // namespace

std::optional<KeptMemory> kept_memory_in(const SampledJob& job, const Record& record) {
    std::map<int, Censuses> searches;
    for (const BlockCensus* census : record.all<BlockCensus>()) searches[census->search].push_back(census);
    std::erase_if(searches, [](const auto& search) { return search.second.size() < fewest_censuses; });
    if (searches.empty()) return std::nullopt;
    // An old one speaks for a later growth only if that has kept its pace.
    const Censuses& last = searches.rbegin()->second;
    const auto pace_in = [&](const Period& period) {
        const Track track = job.timeline.track_of(job.timeline.signals.at("resident_bytes"), period);
        return track.x.size() < 2 ? 0
                                  : (track.y.back() - track.y.front()) / (track.x.back() - track.x.front());
    };
    const Period judged = job.last(0.5);
    const double change = pace_in(judged) / pace_in({last.front()->seconds, last.back()->seconds});
    const bool is_stale =
        last.back()->seconds < judged.from && !(change > 1 / widest_misfit && change < widest_misfit);
    return is_stale ? std::nullopt : kept_in(last, job);
}

}  // namespace backlash::analyzers
