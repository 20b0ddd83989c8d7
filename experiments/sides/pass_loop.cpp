#include "experiments/sides/pass_loop.hpp"

#include <algorithm>
#include <numeric>

#include "base/figures.hpp"

namespace backlash::experiments {

PassLoop::PassLoop(const Testbed& testbed, const std::string& id, const std::vector<std::string>& passes)
    : worker_(testbed.set_up(id)),
      threads_(static_cast<std::size_t>(testbed.context().threads)),
      sampler_(worker_->process().id(), nullptr, testbed.context().machine.cpus, 0),
      sums_ms_(passes.size()) {
    for (const std::string& pass : passes) {
        const std::string impl = worker_->plan().value_or(pass, {}).impl;
        plan_.parts.push_back(
            {id, phase_of(pass), id, pass, impl.empty() ? std::nullopt : std::optional(impl)});
    }
    worker_->first_run();
}

std::vector<TurnSample> PassLoop::take_turn(const std::string& /*pass*/, int repeats) {
    TurnSample turn;
    for (std::size_t part = 0; part < plan_.parts.size(); ++part) {
        const TurnSample own = worker_->take_turn(plan_.parts[part].pass.value(), repeats).front();
        turn.pace.step_ms += turn.pace.part_ms.emplace_back(own.pace.step_ms);
        sums_ms_[part] += own.mean_ms.value() * repeats;
    }
    steps_ += repeats;
    return {turn};
}

TrainingSample PassLoop::take_stretch() {
    const WorkerSignals signals = worker_->signals();
    const double seconds = watch_.seconds();
    const ProcessSample outside = sampler_.sample(seconds).value_or(ProcessSample{});
    const double elapsed = seconds - std::exchange(sampled_at_seconds_, seconds);
    const auto steps = static_cast<double>(steps_ - std::exchange(sampled_steps_, steps_));
    const double active_ms = std::reduce(sums_ms_.begin(), sums_ms_.end());
    TrainingSample stretch{.steps = steps_,
                           .pace = {rounded(active_ms / steps)},
                           .allocator = worker_->memory_with(signals),
                           .minor_faults = std::round(outside.minor_faults * elapsed),
                           .major_faults = std::round(outside.major_faults * elapsed),
                           .threads = threads_since(active_ms, signals.met_denormals),
                           .system = outside.system};
    for (double& sum : sums_ms_) stretch.pace.part_ms.push_back(rounded(std::exchange(sum, 0) / steps));
    return stretch;
}

/// Those that have run longest, by their ids.
std::vector<ThreadSample> PassLoop::threads_since(double active_ms, std::optional<bool> met_denormals) {
    std::vector<WatchedThread> totals = sampler_.threads();
    totals.resize(std::min(totals.size(), threads_));
    std::ranges::sort(totals, {}, &WatchedThread::id);
    std::map<int, WatchedThread> earlier = std::exchange(earlier_, {});
    std::vector<ThreadSample> samples;
    for (const WatchedThread& total : totals) {
        ThreadSample& sample = samples.emplace_back(ThreadSample{
            .cpu = total.cpu, .allowed_cpus = total.allowed_cpus, .met_denormals = met_denormals});
        const WatchedThread& before = earlier[total.id];
        if (total.waiting_seconds && before.waiting_seconds) {
            sample.waiting =
                rounded(std::min(1000 * (*total.waiting_seconds - *before.waiting_seconds) / active_ms, 1.0));
        }
        for (const auto& [name, count] : total.counters) {
            sample.counters[name] = rounded(count - before.counters.value_or(name, 0));
        }
        earlier_[total.id] = total;
    }
    return samples;
}

}  // namespace backlash::experiments
