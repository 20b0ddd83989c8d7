#include "experiments/watch/leak_search.hpp"

#include <csignal>

#include "base/figures.hpp"

namespace backlash::experiments {

void LeakSearch::hear(bool memory_grows, double seconds) {
    constexpr double shortest_seconds = 40;
    constexpr double share_of_job = 0.1;
    memory_grows_ = memory_grows;
    if (!memory_grows || search_ || seconds < next_search_) return;
    search_ = {seconds, seconds + std::max(shortest_seconds, share_of_job * seconds)};
    ++searches_;
}

void LeakSearch::take(const probes::Letter& letter, Collector& collector, double seconds) {
    if (!search_) return;
    Heap& heap = heaps_[letter.content.process];
    if (letter.kind == probes::Letter::Kind::block) {
        heap.stacks[static_cast<std::uint32_t>(letter.content.weight_ns)] =
            collector.stack_of(letter.content);
        return;
    }
    auto earlier = std::exchange(heap, {}).stacks;
    for (std::size_t i = 0; i < letter.content.size / sizeof(probes::LiveBlock); ++i) {
        const auto block = letter.item<probes::LiveBlock>(i);
        if (auto known = earlier.extract(block.number)) {
            heap.bytes[known.mapped()] += block.bytes;
            heap.stacks.insert(std::move(known));
        }
    }
    counted_at_ = seconds;
}

void LeakSearch::record(Collector& collector, Recorder& recorder) {
    std::erase_if(heaps_, [](const auto& one) { return kill(one.first, 0) != 0; });
    std::map<Stretches::Stack, double> all;
    for (const auto& [process, heap] : heaps_) {
        for (const auto& [stack, bytes] : heap.bytes) all[stack] += bytes;
    }
    BlockCensus census{rounded(*std::exchange(counted_at_, {})), searches_};
    for (const auto& [kind, bytes] : collector.numbered(all, recorder)) {
        census.kinds.push_back(kind);
        census.bytes.push_back(rounded(bytes));
    }
    if (!heaps_.empty()) recorder.add(census);
}

void LeakSearch::advance(double seconds, Collector& collector, Recorder& recorder) {
    constexpr double shortest_pause = 0.5;
    constexpr double censuses = 40;
    constexpr std::chrono::seconds lease(30);  // by which the job stops if backlash has died
    if (!search_ || seconds < next_census_) return;
    if (counted_at_) record(collector, recorder);
    const double pause =
        std::clamp((seconds - search_->from) / 10, shortest_pause, (search_->to - search_->from) / censuses);
    next_census_ = seconds + pause;
    const auto until = std::chrono::steady_clock::now() + lease + std::chrono::seconds(std::lround(pause));
    mailbox_.tracks_blocks_until_ns = seconds < search_->to ? until.time_since_epoch().count() : 0;
    ++mailbox_.census_round;
    if (seconds < search_->to) return;
    // If the growth has stopped, it was no leak, and one may yet begin.
    next_search_ = seconds * (memory_grows_ ? 4 : 1.5);
    search_.reset();
    heaps_.clear();
}

}  // namespace backlash::experiments
