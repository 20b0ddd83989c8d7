#include "experiments/commands/run_pairs.hpp"

#include "analyzers/profile/sampled_stacks.hpp"
#include "base/figures.hpp"

namespace backlash::experiments {
namespace {

/// One side. It starts with its first slice, and its job goes with its last.
struct Runner {
    const JobProgram& program;
    const Launch& launch;
    const std::optional<ProgressWindow>& window;
    const char* role;
    std::unique_ptr<PausedJob> job;
    double profiled_from_ms = 0;
    SideRun run;
    SampledCode code;
    bool has_waited = false;

    double active_ms() const { return job ? job->active_ms() : 0; }
    bool is_through() const { return job->has_ended() || (window && job->active_ms() >= window->until_ms); }

    /// `before` has just been stopped.
    void take_slice(double ms, bool stops, Runner* before) {
        constexpr double look_ms = 2;
        if (!job) job = std::make_unique<PausedJob>(program, launch);
        // A pinned job's CPU should not fall idle between slices. Any other job may want all CPUs.
        if (launch.cpu) job->resume();
        const double until_ms = job->active_ms() + ms;
        if (before != nullptr && before->job) before->read_job();
        job->resume();
        for (double nap_ms = until_ms - job->active_ms(); !job->await_end(nap_ms) && !is_through();
             nap_ms = look_ms) {
            if (ends_slice(stops, nap_ms)) return;
        }
        job->stop();
        finish();
    }

    bool ends_slice(bool stops, double nap_ms) {
        if (job->active_ms() > launch.patience_ms) {
            job->fail(fmt::format("the command has not ended in {}; if it is only slow, raise --timeout",
                                  clock_time(launch.patience_ms / 1000)));
        }
        const probes::Census census = job->look();
        if (!census.can_be_stopped()) {
            has_waited = true;
            job->sampler().collect();
            if (census.running == 0 && !census.sleepers.empty()) {
                job->sampler().sample_wait(census.sleepers.back(), nap_ms);
            }
            return false;
        }
        if (!stops) return true;
        if (has_waited || !launch.cpu) return job->stop_unless_waiting();
        job->stop();
        return true;
    }

    void read_job() {
        job->sampler().collect();
        job->footprint();
        if (window && job->active_ms() < window->from_ms) {
            job->sampler().forget_samples();
            profiled_from_ms = job->active_ms();
        }
    }

    double step_ms() const {
        const std::optional<LoggedSeries> progress = job->output().progress();
        const auto pace = progress
                              ? analyzers::pace_in(*progress, (window->until_ms - window->from_ms) / 1000)
                              : std::nullopt;
        if (!pace) job->fail("the command has printed too few of its progress lines");
        return pace->step_ms;
    }

    void finish() {
        read_job();
        const double ms = window ? step_ms() : job->active_ms();
        run.side.turns[window ? timed::step : whole_run].add({{ms}});
        run.job = JobRun{.peak_bytes = job->peak_bytes(), .ended = job->has_ended()};
        code = job->sampler().code_in((job->active_ms() - profiled_from_ms) / ms);
        job.reset();
    }
};

}  // namespace

Pair measure_runs(const JobPrograms& programs, const Launch& launch, bool in_slices,
                  const std::optional<ProgressWindow>& window) {
    // The shorter, the more noise they share. But several threads take a while to spread over the CPUs.
    const double slice_ms = launch.cpu ? 5 : 10;
    std::mt19937 random{std::random_device()()};
    std::array runners{Runner{*programs[0], launch, window, roles[0]},
                       Runner{*programs[1], launch, window, roles[1]}};
    std::vector<Runner*> running{&runners.front(), &runners.back()};
    std::ranges::shuffle(running, random);
    for (Runner* last = nullptr; !running.empty();) {
        // One whose slice went on through a wait lets the other catch up.
        Runner* next = in_slices ? std::ranges::min(running, {}, &Runner::active_ms) : running.front();
        // At random, so that the slices do not keep step with the job or with the kernel's tick.
        const double ms = slice_ms * std::uniform_real_distribution(0.7, 1.3)(random);
        on_side(next->role,
                [&] { next->take_slice(ms, in_slices && running.size() > 1, std::exchange(last, next)); });
        if (!next->job) std::erase(running, next);
    }
    const Pacing pacing = in_slices ? Pacing::slices : Pacing::whole_runs;
    return {.base = runners[0].run,
            .new_ = runners[1].run,
            .pacing = window ? Pacing::progress : pacing,
            .profiles = {{window ? timed::step : whole_run, {runners[0].code, runners[1].code}}}};
}

ProgressWindow window_for(PausedJob& job) {
    constexpr double fewest_rows = 4;
    constexpr double least_ms = 1000;
    constexpr double room_for_a_slower_start = 1.25;
    const Series seconds = job.output().progress().value().seconds;
    const double span_ms = 1000 * (seconds.back() - seconds.front());
    const double row_ms = span_ms / static_cast<double>(seconds.size() - 1);
    const double from_ms = room_for_a_slower_start * std::max(job.active_ms() - span_ms, row_ms);
    return {from_ms, from_ms + std::max(least_ms, fewest_rows * row_ms)};
}

}  // namespace backlash::experiments
