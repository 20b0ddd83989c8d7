#include "experiments/profile/stretches.hpp"

#include <algorithm>
#include <numeric>

#include "base/figures.hpp"
#include "stats/intervals.hpp"

namespace backlash::experiments {
namespace {

constexpr double ns_in_a_ms = 1e6;

}  // namespace

void Stretches::add_sample(std::int64_t ns, SampleKind kind, probes::StackTable::Sites sites, double ms) {
    samples_.push_back({ns, kind, std::move(sites), ms});
}

void Stretches::add_layer_times(int rank, bool evaluates, std::vector<double> ms) {
    constexpr std::size_t most_in_a_stretch = 2;
    RankSteps& steps = steps_[rank];
    if (evaluates == evaluates_ && steps.layer_ms.size() < most_in_a_stretch) {
        steps.layer_ms.push_back(std::move(ms));
    }
}

void Stretches::add_step(StepSource source, const Step& step) {
    if (!takes_steps_ || source < source_ ||
        (source == source_ && length_.steps && std::ranges::max(measured_.steps) >= *length_.steps)) {
        return;
    }
    const int rank = step.amounts.rank;
    const std::int64_t begin_ns = step.end_ns - static_cast<std::int64_t>(step.amounts.ms * ns_in_a_ms);
    if (source > source_) {
        start_over(begin_ns);
        source_ = source;
        leader_ = rank;
    }
    if (rank == leader_ && step.evaluates != evaluates_) {
        close(begin_ns);
        evaluates_ = step.evaluates;
    }
    if (step.evaluates != evaluates_) return;
    steps_[rank].add(step.amounts);
    if (rank != leader_) return;
    if (!is_measuring()) return advance_stage(step);
    measured_.steps.at(step.evaluates ? 1 : 0) += step.amounts.steps;
    if (is_due(step.end_ns) || std::ranges::max(measured_.steps) >= length_.steps.value_or(INT64_MAX)) {
        close(step.end_ns);
    }
}

/// The first step has the job's start in it, and in the second the layers are described.
void Stretches::advance_stage(const Step& step) {
    constexpr std::size_t steps_of_start = 2;
    constexpr double least_warmup_ms = 1000;
    constexpr double most_warmup_ms = 10'000;
    constexpr double still_falling = 0.85;
    early_ms_.push_back(step.amounts.ms);
    if (early_ms_.size() < steps_of_start) return;
    if (early_ms_.size() == steps_of_start) {
        close(step.end_ns);
        stage_ = ProfileStage::warmup;
        return;
    }
    const Series warmup = stats::slice(early_ms_, steps_of_start, early_ms_.size());
    const double warmup_ms = std::reduce(warmup.begin(), warmup.end());
    if (warmup_ms < least_warmup_ms) return;
    const bool falls =
        warmup.size() > 1 && stats::median(stats::slice(warmup, warmup.size() / 2, warmup.size())) <
                                 still_falling * stats::median(stats::slice(warmup, 0, warmup.size() / 2));
    if (falls && warmup_ms < most_warmup_ms) return;
    close(step.end_ns);
    stage_ = ProfileStage::measured;
    measured_ = {step.end_ns};
}

bool Stretches::is_due(std::int64_t ns) const {
    constexpr std::int64_t shortest_ns = 250'000'000;
    return ns - open_ns_ >= std::max(shortest_ns, (ns - start_ns_) / 100);
}

void Stretches::pass_time(std::int64_t ns, bool at_once) {
    constexpr std::int64_t warmup_ns = 1'000'000'000;
    constexpr std::int64_t longest_pause_ns = 600 * warmup_ns;
    if (has_steps()) {
        const bool pauses = ns - open_ns_ > longest_pause_ns;
        if (pauses && !is_measuring()) return give_up_steps(ns);
        // What follows the last step belongs to none.
        if (at_once || pauses) {
            close(open_ns_ + static_cast<std::int64_t>(steps_[leader_].ms * ns_in_a_ms));
            samples_.clear();
            open_ns_ = ns;
        }
        return;
    }
    if (!at_once && !is_due(ns)) return;
    close(ns);
    if (is_measuring() || ns - warming_since_ns_ < warmup_ns) return;
    stage_ = ProfileStage::measured;
    measured_ = {ns};
}

void Stretches::set_sampler(Sampler sampler) {
    sampler_ = sampler;
    measured_ = {open_ns_};
}

void Stretches::start_over(std::int64_t ns) {
    close(ns);
    source_.reset();
    stage_ = ProfileStage::start;
    warming_since_ns_ = ns;
    early_ms_.clear();
    measured_ = {ns};
}

void Stretches::give_up_steps(std::int64_t ns) {
    if (std::exchange(takes_steps_, false)) start_over(ns);
}

void Stretches::close(std::int64_t ns) {
    if (ns <= open_ns_) return;
    Closed closed{{.seconds = static_cast<double>(ns - start_ns_) / ns_in_a_ms / 1000,
                   .ms = static_cast<double>(ns - std::exchange(open_ns_, ns)) / ns_in_a_ms,
                   .stage = stage_,
                   .sampler = sampler_,
                   .source = source_,
                   .evaluates = evaluates_}};
    std::erase_if(samples_, [&](Sample& sample) {
        if (sample.ns > ns) return false;
        closed.stretch.samples += sample.kind.state == SampleKind::State::busy ? 1 : 0;
        closed.ms[{sample.kind, std::move(sample.sites)}] += sample.ms;
        return true;
    });
    for (auto& [rank, steps] : std::exchange(steps_, {})) {
        steps.rank = rank;
        if (steps.steps > 0) closed.stretch.ranks.push_back(steps);
        for (std::size_t i = 0; rank == leader_ && is_measuring() && i < steps.phase_ms.size(); ++i) {
            if (!evaluates_) measured_.shares[i].push_back(steps.phase_ms[i] / steps.ms);
        }
    }
    measured_.samples += closed.stretch.samples;
    closed_.push_back(std::move(closed));
}

bool Stretches::is_steady() const {
    constexpr std::int64_t fewest_samples = 1000;
    constexpr std::int64_t fewest_steps = 12;
    constexpr double widest_margin = 0.01;
    const auto is_known = [](const Series& shares) {
        return shares.size() < 2 || stats::margin_of_mean(shares, 0.05) <= widest_margin;
    };
    return measured_.samples >= fewest_samples && std::ranges::all_of(measured_.shares, is_known) &&
           (!has_steps() || std::ranges::max(measured_.steps) >= fewest_steps);
}

bool Stretches::has_enough(std::int64_t ns, std::optional<StepSource> awaited) const {
    constexpr double least_usual_ms = 10'000;
    constexpr double patience_ms = 180'000;  // for a job that loads its data, or compiles
    if (!is_measuring()) return false;
    const double ms = static_cast<double>(ns - measured_.since_ns) / ns_in_a_ms;
    const std::int64_t steps = std::ranges::max(measured_.steps);
    const bool accumulates = source_ == StepSource::backward && awaited == StepSource::optimizer;
    const bool is_waiting =
        takes_steps_ && (accumulates || (steps == 0 && (awaited || has_steps() || length_.steps)));
    if (is_waiting && ms < patience_ms) return false;
    if (length_.steps && has_steps()) return steps >= *length_.steps;
    return length_.ms ? ms >= *length_.ms
                      : ms >= longest_usual_profile_ms || (ms >= least_usual_ms && is_steady());
}

}  // namespace backlash::experiments
