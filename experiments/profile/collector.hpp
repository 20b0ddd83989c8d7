#pragma once

#include <random>
#include <set>

#include "experiments/profile/stretches.hpp"
#include "probes/profiler/perf_sampler.hpp"
#include "records/samples/recorder.hpp"

namespace backlash::experiments {

/// Takes in all that a job's probes and perf events say, and records it.
class Collector {
public:
    /// For a job that is about to be started, with the probe.
    Collector(probes::Mailbox& mailbox, const ProfileLength& length, std::size_t cpus);
    /// For one that is running. Throws Unsupported if the kernel refuses perf events.
    Collector(pid_t job, const ProfileLength& length, std::size_t cpus);

    using LetterSink = std::function<void(const probes::Letter&)>;
    /// For a job that is watched to its end. `others` gets its blocks and its turns.
    Collector(probes::Mailbox& mailbox, std::size_t cpus, LetterSink others);

    /// Gives the milliseconds until it is due again.
    double collect();
    bool has_enough() const;
    bool has_steps() const { return stretches_.has_steps(); }
    bool is_measuring() const { return stretches_.is_measuring(); }

    /// Naming takes a CPU from the job, so it is done seldom, and for the last time with `finish`.
    void record_if_due(Recorder& recorder);
    void record(Recorder& recorder);
    /// Ends the sampling, while the job is still there to be read.
    void stop();
    ProfileEnding finish(Recorder& recorder);

    Stretches::Stack stack_of(const probes::StackSample& sample);
    /// By the numbers of their kinds. Those that are new are recorded.
    std::map<int, double> numbered(const std::map<Stretches::Stack, double>& amounts, Recorder& recorder);

    /// Those in which the probe has run.
    const std::set<pid_t>& processes() const { return processes_; }

private:
    struct Trainer {
        int rank = 0;
        pid_t thread = 0;
        std::optional<std::int64_t> last_mark_ns;
    };

    void open_letter(const probes::Letter& letter);
    void take_sample(const probes::StackSample& sample);
    void take_mark(const probes::StackSample& mark);
    void take(pid_t process, const message::Steps& steps);
    void take(pid_t process, const message::Layer& layer);
    void take(pid_t process, const message::LayerTimes& times);
    void take(pid_t process, const message::Torch& torch);
    void take(pid_t /*process*/, const message::Epoch& epoch) { ending_.batches_in_epoch = epoch.batches; }
    void take(pid_t /*process*/, const message::Compiled& /*compiled*/) { ending_.is_compiled = true; }
    void take(pid_t /*process*/, const message::Loss& /*loss*/) {}
    void take(pid_t /*process*/, const message::FirstStep& /*step*/) {}
    void take(pid_t process, const message::Prospect& prospect);
    void take(pid_t process, const message::Fault& fault);
    Trainer& trainer_in(pid_t process, pid_t thread);
    void use_perf(std::optional<pid_t> job);
    void use_probe(std::int64_t period_ns);
    bool sample_waiting_threads();
    bool is_watching() const { return others_ != nullptr; }

    probes::Mailbox* mailbox_ = nullptr;
    std::size_t cpus_;
    LetterSink others_;
    std::optional<probes::PerfSampler> perf_;
    probes::StackTable table_;
    Stretches stretches_;
    std::set<pid_t> processes_;
    std::map<pid_t, int> ranks_;  // that they were given
    std::map<pid_t, Trainer> trainers_;
    std::map<SampleKind, int> kinds_;
    std::vector<JobLayer> layers_;
    ProfileEnding ending_;
    std::optional<bool> trains_;
    std::unique_ptr<probes::StackSample> waiting_ = std::make_unique<probes::StackSample>();
    std::int64_t looked_ns_;
    int looks_since_a_wait_ = 0;
    std::minstd_rand random_;
    Stopwatch since_recording_;
    Stopwatch since_forgetting_;
};

}  // namespace backlash::experiments
