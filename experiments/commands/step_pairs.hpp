#pragma once

#include <array>

#include "experiments/commands/stepping_side.hpp"
#include "experiments/pairing/side_in_role.hpp"
#include "records/samples/entries.hpp"

namespace backlash::experiments {

using JobPrograms = std::array<std::shared_ptr<const JobProgram>, 2>;
inline constexpr std::array roles{"base", "new"};

/// Two fresh jobs, on their way to their first steps and then in turns. With --one-at-a-time, the second
/// starts when the first has taken its turns, and takes the same.
class StepPair {
public:
    struct Rules {
        double allowance_ms = 0;
        double long_ms = 0;  // for which each side is to step, in a pair that looks for stalls
        std::int64_t all_steps = INT64_MAX;  // of jobs that are known to end
        std::optional<int> cpu;              // for the threads that step
        bool seeks_small_functions = false;
    };

    StepPair(JobPrograms programs, Launch launch, Rules rules, HeapLuck& luck);

    /// How the start went, which must be alike for both.
    SteppingSide::Start start() const { return start_; }
    /// Those that have started.
    std::vector<SteppingSide*> sides() const;

    /// For jobs that have stepped. Nothing if they end before a round is timed.
    std::optional<Pair> measure();

private:
    struct Entrant : SideInRole<SteppingSide> {
        using SideInRole::SideInRole;
        std::vector<TurnSample> turns;
        SideRun run;
        SampledCode code;
        HeapUse heap_use;  // after the first turn, in which the optimiser sets itself up
    };

    /// The first to run chooses it.
    struct Schedule {
        std::vector<int> warmup;  // the steps of each turn
        int repeats = 0;
        int lead_in = 0;
        std::size_t rounds = 0;
    };

    void start_entrants();
    void take_turns();
    void warm_up();
    void allow_for_loaders();
    HeapLuck::Advice heap_advice();
    void settle_heap();
    void even_out();
    void time_steps();
    void time_layers();
    /// Gives the time of the faster side's step.
    double untimed_round(int repeats);

    JobPrograms programs_;
    Launch launch_;
    Rules rules_;
    HeapLuck& luck_;
    bool keeps_heap_ = false;
    Stopwatch watch_;
    std::array<Entrant, 2> entrants_{Entrant(roles[0]), Entrant(roles[1])};
    std::vector<Entrant*> present_;
    Entrant* absent_ = nullptr;
    SteppingSide::Start start_ = SteppingSide::Start::going_on;
    Schedule schedule_;
    bool chooses_ = true;
};

}  // namespace backlash::experiments
