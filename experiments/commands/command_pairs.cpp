#include "experiments/commands/command_pairs.hpp"

#include "base/text.hpp"
#include "probes/machine/system.hpp"

namespace backlash::experiments {
namespace {

/// A loop that waits for the clock gets on while it is stopped.
bool watches_the_clock(const SampledCode& code) {
    constexpr double least_share = 0.03;
    constexpr double fewest_samples = 3;
    double clock_ms = 0;
    for (const SampledCode::Stack& stack : code.stacks) {
        const Frame& leaf = code.frames[stack.frames.back()];
        clock_ms += leaf.library == "[vdso]" || contains(leaf.function, "clock_gettime") ? stack.ms : 0;
    }
    return clock_ms >
           code.total_ms() * std::max(least_share, fewest_samples / static_cast<double>(code.samples + 1));
}

std::array<double, 2> run_times_in(const Pair& pair) {
    return {pair.base.side.turns.at(whole_run).ms.front(), pair.new_.side.turns.at(whole_run).ms.front()};
}

/// Beyond the machine's own changes.
bool are_far_apart(double sliced_ms, double whole_ms) {
    constexpr double exec_ms = 10;
    return sliced_ms + exec_ms < 0.75 * whole_ms || sliced_ms - exec_ms > 1.5 * whole_ms;
}

class CommandPairs {
public:
    CommandPairs(JobPrograms programs, TestbedSettings settings)
        : programs_(std::move(programs)), settings_(std::move(settings)) {
        const Stopwatch watch;
        if (!finds_steps()) first_ = first_runs();
        first_->seconds = watch.seconds();
    }

    std::string pass() const { return has_steps_ || window_ ? timed::step : whole_run; }
    bool can_soak() const { return has_steps_ && !is_one_at_a_time(); }

    Pair measure(const PairRequest& request) {
        const Stopwatch watch;
        Pair pair = first_       ? *std::exchange(first_, {})
                    : has_steps_ ? measure_steps(request)
                                 : runs(in_slices_);
        pair.index = request.index;
        pair.seconds += watch.seconds();
        if (!request.is_first) pair.base.parts = pair.new_.parts = {};
        return pair;
    }

    std::unique_ptr<SoakSide> start_alone(const JobProgram& program) {
        auto side = std::make_unique<SteppingSide>(program, launch(true));
        await_step(*side);
        side->begin_profile();
        side->read_heap();
        if (soak_cpu_) side->set_home(*soak_cpu_);
        return side;
    }

private:
    bool is_one_at_a_time() const { return programs_.front()->recipe.is_one_at_a_time; }

    static void await_step(SteppingSide& side) {
        for (auto start = side.follow_start(); start != SteppingSide::Start::stepped;
             start = side.follow_start()) {
            if (start == SteppingSide::Start::ended) side.job().fail("the command took no step this time");
        }
    }

    std::optional<int> any_cpu() {
        const std::vector<int> cpus = probes::cpus_allowed_to(getpid());
        return settings_.pin ? std::optional(cpus.at(random_() % cpus.size())) : std::nullopt;
    }

    /// What makes two processes of one program differ is the same for both sides, and drawn anew for each
    /// pair.
    Launch launch(bool has_turnstile) {
        Launch one{.environment = {{"PYTHONHASHSEED", std::to_string(random_())}},
                   .reads_output = has_turnstile || window_,
                   .has_turnstile = has_turnstile,
                   .patience_ms = settings_.timeout_ms.value_or(settings_.usual_patience_ms)};
        if (settings_.threads) one.environment["OMP_NUM_THREADS"] = std::to_string(*settings_.threads);
        if (one.reads_output && !has_steps_) {
            for (const char* variable : {probes::lines_variable, "PYTHONUNBUFFERED"}) {
                one.environment[variable] = "1";
            }
        }
        return one;
    }

    /// If so, it has also measured the first pair.
    bool finds_steps() {
        constexpr std::int64_t fewest_steps = 8;
        StepPair pair(programs_, launch(true),
                      {.allowance_ms = allowance_in(settings_.usual_patience_ms),
                       .all_steps = all_steps_,
                       .cpu = any_cpu()},
                      luck_);
        if (pair.start() == SteppingSide::Start::stepped) first_ = pair.measure();
        has_steps_ = first_.has_value();
        const bool knew_steps = all_steps_ < INT64_MAX;
        note_end_of(pair);
        if (has_steps_) return true;
        learn_of_runs(pair);
        // Its steps may have run out in the warm-up.
        return !knew_steps && all_steps_ >= fewest_steps && all_steps_ < INT64_MAX && finds_steps();
    }

    void note_end_of(const StepPair& pair) {
        for (SteppingSide* side : pair.sides()) {
            if (side->job().has_ended()) all_steps_ = std::min(all_steps_, side->steps());
        }
    }

    void learn_of_runs(const StepPair& pair) {
        const std::vector<SteppingSide*> sides = pair.sides();
        const auto holds_for_all = [&](const auto& test) {
            return std::ranges::all_of(sides, [&](SteppingSide* side) { return test(side->job()); });
        };
        // Only whole runs of both show that no part of them wants more CPUs.
        is_serial_ = sides.size() == 2 &&
                     holds_for_all([](PausedJob& job) { return job.has_ended() && job.is_serial(); });
        const bool has_windows =
            pair.start() == SteppingSide::Start::shows_progress &&
            holds_for_all([](PausedJob& job) { return job.output().progress().has_value(); });
        for (SteppingSide* side : sides) {
            if (pair.start() == SteppingSide::Start::ended) unsliced_ms_.push_back(side->job().active_ms());
            if (!has_windows) continue;
            const ProgressWindow own = window_for(side->job());
            if (!window_ || own.until_ms > window_->until_ms) window_ = own;
        }
    }

    Pair measure_steps(const PairRequest& request) {
        StepPair pair(programs_, launch(true),
                      {request.allowance_ms, request.long_ms.value_or(timed::step, 0), all_steps_, any_cpu(),
                       request.seeks_small_functions},
                      luck_);
        std::optional<Pair> measured =
            pair.start() == SteppingSide::Start::stepped ? pair.measure() : std::nullopt;
        if (!measured) {
            pair.sides().front()->job().fail("the commands took fewer steps than they did at first");
        }
        note_end_of(pair);
        return *measured;
    }

    Pair runs(bool in_slices) {
        Launch one = launch(false);
        if (is_serial_) one.cpu = any_cpu();
        return measure_runs(programs_, one, in_slices, window_);
    }

    /// Also finds whether slices would mislead.
    Pair first_runs() {
        in_slices_ = !is_one_at_a_time();
        Pair pair = runs(in_slices_);
        if (!in_slices_) return pair;
        const PairedProfile& profile = pair.profiles.at(pass());
        if (watches_the_clock(profile.base) || watches_the_clock(profile.new_)) {
            return runs(in_slices_ = false);
        }
        const auto are_misleading = [&](const auto& whole_ms) {
            const std::array<double, 2> sliced_ms = run_times_in(pair);
            return are_far_apart(sliced_ms[0], whole_ms[0]) || are_far_apart(sliced_ms[1], whole_ms[1]);
        };
        // Their first runs were cold, and at the same time.
        if (window_ || (unsliced_ms_.size() == 2 && !are_misleading(unsliced_ms_))) return pair;
        constexpr int tries = 2;
        for (int tried = 1;; ++tried) {
            Pair whole = runs(false);
            if (!are_misleading(run_times_in(whole))) return pair;
            if (tried == tries) {
                in_slices_ = false;
                return whole;
            }
            pair = runs(true);
        }
    }

    JobPrograms programs_;
    TestbedSettings settings_;
    std::mt19937 random_{std::random_device()()};
    std::optional<int> soak_cpu_ = any_cpu();
    bool has_steps_ = false;
    HeapLuck luck_;
    std::int64_t all_steps_ = INT64_MAX;
    std::optional<ProgressWindow> window_;
    bool is_serial_ = false;
    bool in_slices_ = false;
    std::vector<double> unsliced_ms_;
    std::optional<Pair> first_;
};

}  // namespace

PairSource open_command_pairs(const ResolvedSide& base, const ResolvedSide& changed,
                              const TestbedSettings& settings) {
    const auto pairs = std::make_shared<CommandPairs>(JobPrograms{base.job, changed.job}, settings);
    const auto factory_for = [&](const ResolvedSide& side) {
        SideFactory factory{.info = side.info,
                            .context = {.machine = probes::describe_machine(probes::Topology())},
                            .cases = {{side.job->recipe.id, {pairs->pass()}}}};
        if (pairs->can_soak()) {
            factory.start_job = [pairs, program = side.job] { return pairs->start_alone(*program); };
        }
        return factory;
    };
    return {factory_for(base), factory_for(changed),
            [pairs](const PairRequest& request) { return pairs->measure(request); }};
}

}  // namespace backlash::experiments
