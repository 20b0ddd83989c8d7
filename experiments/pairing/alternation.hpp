#pragma once

#include <functional>
#include <map>
#include <random>

#include "experiments/sides/side.hpp"
#include "probes/process/process_files.hpp"

namespace backlash::experiments {

struct TurnRules {
    /// The executions in every turn. Without it, turns are made about equally long.
    std::optional<int> repeats;
    /// Draws the order once and not for each round, so that neither of two sides goes twice in a row and each
    /// turn starts equally cold. For a 1 ms kernel that gave a third of the scatter in the same time.
    bool keeps_order = false;
    /// Also keeps each turn's mean, and its wait for a CPU.
    bool keeps_costs = false;
};

/// Times passes, of one side or several, in rounds. Each gets one short turn in a round, in random order,
/// while the other processes are stopped: idle OpenMP threads spin, and would take the CPU.
class Alternation {
public:
    explicit Alternation(TurnRules rules = {}) : rules_(rules) {}

    // The side, and the place where its samples go, must outlive this object.
    void add(Side& side, Samples& samples, const std::vector<std::string>& passes);
    void add_steps(Side& side, std::vector<TurnSample>& samples);

    /// A round that fails leaves no sample, so those of different sides stay paired.
    void time_round();

    std::size_t rounds() const { return rounds_; }
    /// The largest share of its turns' time that any thread spent waiting for a CPU.
    std::optional<double> waiting() const;

private:
    struct TimedPass {
        Side* side;
        std::string name;
        std::function<void(const TurnSample&, int repeats)> keep;
        Turns turns;
    };
    struct ProcessUse {
        probes::WaitTimer waits;
        double active_ms = 0;
        double turns = 0;
    };

    void follow_process_of(Side& side);
    std::vector<TurnSample> take_turn(const TimedPass& pass);
    void choose_repeats();

    TurnRules rules_;
    std::vector<TimedPass> passes_;
    std::map<Process*, ProcessUse> processes_;
    std::size_t rounds_ = 0;
    std::mt19937 random_{std::random_device()()};
};

/// The nearest number below that a turn can have.
int repeats_within(double executions);

/// Each pass of a plan, and the reorders of those that have any.
std::vector<std::string> passes_and_reorders(const Named<PassPlan>& plan);

}  // namespace backlash::experiments
