#include "experiments/commands/stepping_side.hpp"

#include "base/figures.hpp"
#include "stats/descriptive.hpp"

namespace backlash::experiments {
namespace {

std::optional<std::string> dearest_impl(const JobLayer& layer, bool is_backward) {
    const LoggedCase* primitive = layer.main_primitive();
    if (primitive == nullptr) return std::nullopt;
    const LoggedPass* dearest = nullptr;
    for (const auto& [name, one] : primitive->passes) {
        if ((name != pass::fwd) == is_backward && (dearest == nullptr || one.total_ms > dearest->total_ms)) {
            dearest = &one;
        }
    }
    return dearest != nullptr ? std::optional(dearest->impl) : std::nullopt;
}

}  // namespace

SteppingSide::SteppingSide(const JobProgram& program, const Launch& launch)
    : job_(program, launch), patience_ms_(launch.patience_ms), is_only_timed_(program.recipe.is_only_timed) {}

SteppingSide::Start SteppingSide::follow_start() {
    constexpr double look_ms = 5;
    if (job_.await_end(look_ms)) return Start::ended;
    const bool has_stepped = is_held();
    collect();
    if (has_stepped) {
        startup_ms_ = job_.active_ms();
        job_.stop();
        job_.forget_looks();
        if (!is_only_timed_) job_.sampler().switch_on();
        return Start::stepped;
    }
    job_.look();
    if (shows_progress()) return Start::shows_progress;
    if (job_.active_ms() < patience_ms_) return Start::going_on;
    job_.fail(fmt::format(
        "the command has neither ended nor taken a step in {}; if it is only slow, raise --timeout",
        clock_time(patience_ms_ / 1000)));
}

/// A job that ends sooner is better timed whole. One with PyTorch may only be loading its data.
bool SteppingSide::shows_progress() {
    if (trains_ || job_.active_ms() < progress_due_ms_) return false;
    progress_due_ms_ *= 1.2;
    return job_.output().progress().has_value();
}

std::vector<TurnSample> SteppingSide::take_turn(const std::string& /*pass*/, int repeats) {
    const probes::Turnstile& turnstile = job_.sampler().turnstile();
    if (lead_in_ > 0) take_steps(lead_in_);
    const probes::WaitTimer waits(turnstile.process);
    take_steps(repeats);
    job_.stop();
    // Where a loader's workers crowd the CPUs, that is the job's own doing and no excuse.
    const bool is_alone = probes::with_descendants(turnstile.process).size() == 1;
    TurnSample turn{.waited_ms = is_alone ? waits.total_ms() : 0};
    if (turnstile.goes_by_marks) {
        phase_ms_ = {static_cast<double>(turnstile.ended_ns - turnstile.began_ns) / 1e6};
    }
    collect();
    stretch_ms_.resize(phase_ms_.size());
    stretch_steps_ += repeats;
    for (std::size_t part = 0; part < phase_ms_.size(); ++part) {
        stretch_ms_[part] += phase_ms_[part];
        turn.pace.step_ms += turn.pace.part_ms.emplace_back(std::max(phase_ms_[part] / repeats, shortest_ms));
    }
    return {turn};
}

/// It is still running afterwards, though held.
void SteppingSide::take_steps(int count) {
    // Each waking takes a CPU from a job that uses them all. One that waits has some to spare.
    constexpr double ms_while_busy = 25;
    constexpr double ms_while_waiting = 3;
    constexpr int looks_of_suspicion = 40;
    constexpr double ms_for_a_mailbox = 300;
    probes::Turnstile& turnstile = job_.sampler().turnstile();
    collect();
    job_.sampler().keep_samples();
    phase_ms_.assign(job_phases.size(), 0);
    turnstile.steps_left = count;
    turnstile.set_held(false);
    job_.resume();
    double looked_ms = 0;
    double collected_ms = 0;
    for (const Stopwatch watch;;) {
        const double ms = (looks_since_a_wait_ < looks_of_suspicion ? ms_while_waiting : ms_while_busy) *
                          std::uniform_real_distribution(0.1, 1.9)(random_);
        const timespec longest{0, static_cast<std::int64_t>(ms * 1e6)};
        turnstile.wait_while_held_is(false, &longest);
        if (is_held()) break;
        if (job_.await_end(0)) {
            // The other side never gets to what this one did after its last step.
            job_.sampler().forget_recent_samples();
            throw JobEnded("the command ended after {}",
                           counted(steps_ + count - turnstile.steps_left + 1, "step"));
        }
        look_for_waits(watch.ms() - std::exchange(looked_ms, watch.ms()));
        if (watch.ms() > collected_ms + ms_for_a_mailbox) {
            collected_ms = watch.ms();
            collect();
        }
        if (watch.ms() > patience_ms_) {
            job_.fail(fmt::format("the command has taken no step for {}; if it is only slow, raise --timeout",
                                  clock_time(patience_ms_ / 1000)));
        }
    }
    steps_ += count;
    job_.await_end(0);
}

void SteppingSide::look_for_waits(double ms) {
    const probes::Turnstile& turnstile = job_.sampler().turnstile();
    const bool waits = job_.sampler().sample_wait({turnstile.process, turnstile.thread}, ms);
    looks_since_a_wait_ = waits ? 0 : looks_since_a_wait_ + 1;
    if (steps_before_profile_ > 0) return;
    ++early_looks_;
    early_waits_ += waits ? 1 : 0;
    const probes::Census census = job_.look();
    // A helper's sleep costs nothing unless the step waits for it.
    if (waits &&
        std::ranges::count(census.sleepers, turnstile.thread.load(), &probes::ThreadId::thread) == 0) {
        sleeping_helpers_ = std::max(sleeping_helpers_, census.sleepers.size());
    }
}

int SteppingSide::awaited_children() const {
    if (!often_waits()) return 0;
    return static_cast<int>(probes::with_descendants(job_.sampler().turnstile().process).size()) - 1;
}

void SteppingSide::collect() {
    for (const auto& [process, said] : job_.sampler().collect()) {
        const pid_t stepper = job_.sampler().turnstile().process;
        // Only the first rank tells what it computed.
        if (stepper == 0 || process == stepper || std::holds_alternative<message::Loss>(said) ||
            std::holds_alternative<message::FirstStep>(said)) {
            std::visit([&](const auto& one) { take(one); }, said);
        }
    }
}

void SteppingSide::take(const message::Steps& steps) {
    for (const std::vector<std::int64_t>& row : steps.rows) {
        if (row.size() != message::Steps::first_phase + phase_ms_.size()) continue;
        for (std::size_t i = 0; i < phase_ms_.size(); ++i) {
            phase_ms_[i] += static_cast<double>(row[message::Steps::first_phase + i]) / 1e6;
        }
    }
}

void SteppingSide::take(const message::Layer& layer) {
    (layers_[layer.number] = layer).primitives = primitives_of(layer);
}

void SteppingSide::take(const message::Torch& torch) {
    trains_ = true;
    has_layers_ = torch.times_layers && !is_only_timed_;
}

JobPlan SteppingSide::parts() const {
    if (job_.sampler().turnstile().goes_by_marks) return {{{timed::step}}};
    JobPlan plan;
    for (const Phase phase : job_phases) plan.parts.push_back({name_of(phase), phase});
    return plan;
}

std::optional<AllocatorState> SteppingSide::memory() {
    const probes::Footprint footprint = job_.footprint();
    return AllocatorState{.resident_bytes = footprint.resident_bytes, .peak_bytes = footprint.peak_bytes};
}

TrainingSample SteppingSide::take_stretch() {
    TrainingSample stretch{.steps = steps_, .allocator = memory().value()};
    for (const double ms : std::exchange(stretch_ms_, {})) {
        stretch.pace.step_ms += stretch.pace.part_ms.emplace_back(rounded(ms / stretch_steps_));
    }
    stretch_steps_ = 0;
    if (const std::int64_t bytes = job_.sampler().turnstile().in_use_bytes; bytes > 0) {
        stretch.allocator.in_use_bytes = static_cast<double>(bytes);
    }
    read_heap();
    job_.sampler().switch_off();
    return stretch;
}

void SteppingSide::set_home(int cpu) {
    job_.sampler().turnstile().home_cpu = cpu;
    job_.sampler().turnstile().has_home = true;
}

HeapUse SteppingSide::heap_use() const {
    const probes::Turnstile& turnstile = job_.sampler().turnstile();
    HeapUse use{.large_bytes = static_cast<double>(turnstile.large_bytes)};
    for (const pid_t thread : probes::threads_of(turnstile.process)) {
        use.page_faults +=
            probes::read_thread(turnstile.process, thread).value_or(probes::ThreadFacts{}).minor_faults;
    }
    return use;
}

void SteppingSide::begin_profile() {
    job_.sampler().forget_samples();
    steps_before_profile_ = steps_;
}

SampledCode SteppingSide::end_profile() {
    job_.sampler().switch_off();
    return job_.sampler().code_in(
        static_cast<double>(std::max<std::int64_t>(steps_ - steps_before_profile_, 1)));
}

std::vector<LayerTime> SteppingSide::layer_times() const {
    std::set<std::string> models;
    for (const auto& [number, layer] : layers_) {
        if (!layer.path.empty()) models.insert(layer.model);
    }
    std::vector<LayerTime> times;
    for (const auto& [number, layer] : layers_) {
        for (const bool is_backward : {false, true}) {
            const std::size_t place = 2 * static_cast<std::size_t>(number) + (is_backward ? 1 : 0);
            Series ms;
            for (const Series& step : layer_ns_) ms.push_back(place < step.size() ? step[place] / 1e6 : 0);
            if (ms.empty() || !(stats::median(ms) > 0)) continue;
            times.push_back({layer.name_among(models.size()), is_backward ? pass::bwd : pass::fwd,
                             rounded(stats::median(ms)), dearest_impl(layer, is_backward)});
        }
    }
    return times;
}

JobRun SteppingSide::run() {
    job_.footprint();
    return {startup_ms_, job_.peak_bytes(), job_.has_ended(), false, losses_, layer_times(), first_step_};
}

}  // namespace backlash::experiments
