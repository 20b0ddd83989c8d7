#pragma once

#include <set>

#include "experiments/pairing/team_tally.hpp"
#include "experiments/profile/probing.hpp"
#include "probes/preload/shared_memory.hpp"
#include "probes/process/census.hpp"
#include "probes/profiler/stack_table.hpp"
#include "records/samples/paired_jobs.hpp"

namespace backlash::experiments {

/// Reading a large library's symbols takes longer than a pair, so all pairs share them.
std::shared_ptr<probes::StackTable> shared_stack_table();

/// Hears from the probes of one side of a pair.
class CodeSampler {
public:
    explicit CodeSampler(Isolation isolation = Isolation::in_place) : isolation_(isolation) {}
    CodeSampler(const CodeSampler&) = delete;
    CodeSampler& operator=(const CodeSampler&) = delete;
    ~CodeSampler();

    std::string mailbox() const { return mailbox_.name(); }
    probes::Turnstile& turnstile() const { return mailbox_.content().turnstile; }

    bool runs_python(pid_t process) const { return table_->interpreters().contains(process); }

    /// A thread hears of it within 50 ms of its own time.
    void switch_on();
    /// The thread that steps, from its next turn on. Only for Python, which goes on with a sleep that was
    /// interrupted.
    void sample_densely();
    void switch_off() { mailbox_.content().sample_ns = 0; }
    void forget_samples();
    /// Those so far are then no longer recent.
    void keep_samples();
    void forget_recent_samples() { recent_ = {}; }

    /// Must be called while the side's processes are there to be read. Gives what its Python said.
    std::vector<std::pair<pid_t, JobMessage>> collect();

    /// Charges the time to where the thread waits. False if it does not.
    bool sample_wait(probes::ThreadId waiter, double ms);

    /// From now on, also the other threads of that process.
    void follow_team(pid_t process, int threads) { tally_.emplace(process, threads); }
    std::optional<TeamProfile> team_profile(double executions);

    double total_ms();
    SampledCode code_in(double executions);

private:
    using Key = std::tuple<probes::StackTable::Sites, bool, std::optional<Phase>>;

    struct Tally {
        std::map<Key, double> ms;
        std::int64_t samples = 0;
    };

    void take(const probes::StackSample& sample);

    Isolation isolation_;
    std::shared_ptr<probes::StackTable> table_ = shared_stack_table();
    probes::SharedMemory<probes::Mailbox> mailbox_;
    std::unique_ptr<probes::StackSample> waiting_ = std::make_unique<probes::StackSample>();
    Tally kept_;
    Tally recent_;
    std::int64_t period_ns_ = 1;
    std::set<pid_t> team_;
    std::optional<TeamTally> tally_;
    std::set<pid_t> processes_;
};

}  // namespace backlash::experiments
