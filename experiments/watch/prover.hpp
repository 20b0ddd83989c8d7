#pragma once

#include <random>

#include "probes/preload/board.hpp"
#include "probes/preload/mailbox.hpp"
#include "records/results/ratio.hpp"
#include "records/samples/recorder.hpp"

namespace backlash::experiments {

/// Has a live job try suspects, one at a time, within a share of its time. Times are the job's seconds.
class Prover {
public:
    Prover(probes::TrialPlan& plan, probes::Board& board) : plan_(plan), board_(board) {}
    Prover(const Prover&) = delete;
    Prover& operator=(const Prover&) = delete;
    ~Prover() { plan_.first_step = 0; }

    void suspect(std::vector<Intervention> trials, double threshold) {
        suspects_ = std::move(trials);
        threshold_ = threshold;
    }
    void take(const probes::Letter& turn);
    void take(const ProcessSample& sample, Recorder& recorder);
    void advance(double seconds, Recorder& recorder);
    /// Also one that is under way.
    void end_trial(double seconds, Recorder& recorder);

private:
    struct Untrimmed {
        double bytes;
        double seconds;
        std::int64_t steps;
    };

    bool begin_trial(Intervention what, double seconds);
    void note_pace(double seconds);

    probes::TrialPlan& plan_;
    probes::Board& board_;
    std::vector<Intervention> suspects_;
    std::map<Intervention, double> next_seconds_;
    std::map<Intervention, double> spent_seconds_;
    std::optional<LiveTrial> trial_;
    std::optional<Ratio> gain_;  // so far
    std::optional<probes::TimedTurn> last_turn_;
    std::optional<pid_t> witness_;  // the first of the ranks to tell of a turn
    std::optional<Untrimmed> untrimmed_;
    double usual_end_ = 0;  // unless it looks like a gain
    double deadline_ = 0;
    double threshold_ = 0;
    double last_end_ = -1;

    double paced_at_ = 0;
    std::int64_t paced_steps_ = 0;
    std::optional<double> step_ms_;
    std::mt19937_64 random_{std::random_device()()};
};

}  // namespace backlash::experiments
