#pragma once

#include <random>
#include <vector>

#include "experiments/sides/worker.hpp"
#include "records/samples/entries.hpp"

namespace backlash::experiments {

/// Times passes, of one worker or several, in rounds. Each gets one short turn in a round, in random order,
/// while the other workers are stopped: idle OpenMP threads spin, and would take the CPU.
class Alternation {
public:
    /// Without `repeats`, turns are made about equally long and each round has a new order. With it, every
    /// turn has that many executions and the order is drawn once, so that two workers never go twice in a row
    /// and each turn starts equally cold. For a 1 ms kernel that gave a third of the scatter in the same
    /// time.
    explicit Alternation(std::optional<int> repeats = {}) : fixed_repeats_(repeats) {}

    /// The turns are added to `side`, which like the worker must outlive this object.
    void add(Worker& worker, Samples& side, const std::vector<std::string>& passes);

    void time_round();

    std::size_t rounds() const { return rounds_; }
    /// The largest share of its turns' time that any thread spent waiting for a CPU.
    std::optional<double> waiting() const;

private:
    struct Participant {
        Worker* worker;
        Samples* side;
        std::vector<double> waited_before_ms;  // for each thread
        double active_ms = 0;
    };
    struct TimedPassOf {
        std::size_t seat;
        std::string pass;
    };

    std::vector<double> take_turn(const TimedPassOf& player, int repeats);
    void choose_repeats();

    std::optional<int> fixed_repeats_;
    std::vector<Participant> seats_;
    std::vector<TimedPassOf> players_;
    std::size_t rounds_ = 0;
    std::mt19937 random_{std::random_device()()};
};

/// Each pass of a plan, and the reorders of those that have any.
std::vector<std::string> passes_and_reorders(const Named<PassPlan>& plan);

}  // namespace backlash::experiments
