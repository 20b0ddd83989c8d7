#pragma once

#include <deque>
#include <functional>
#include <map>

#include "base/series.hpp"
#include "probes/profiler/stack_table.hpp"
#include "records/samples/job_messages.hpp"

namespace backlash::experiments {

inline constexpr double longest_usual_profile_ms = 30'000;

/// When a profile has enough.
struct ProfileLength {
    std::optional<double> ms;
    std::optional<std::int64_t> steps;
};

/// Cuts a job's samples and steps into stretches, tells warm-up from the rest, and knows when that is enough.
/// Times are on the monotonic clock.
class Stretches {
public:
    using Stack = std::pair<SampleKind, probes::StackTable::Sites>;

    /// One whose samples are not yet named.
    struct Closed {
        ProfileStretch stretch;
        std::map<Stack, double> ms;
    };

    /// One step, or a few that were marked in quick succession.
    struct Step {
        std::int64_t end_ns = 0;
        bool evaluates = false;
        RankSteps amounts;
    };

    Stretches(ProfileLength length, std::int64_t start_ns)
        : length_(length), start_ns_(start_ns), open_ns_(start_ns), warming_since_ns_(start_ns) {}

    void add_sample(std::int64_t ns, SampleKind kind, probes::StackTable::Sites sites, double ms);
    void add_step(StepSource source, const Step& step);
    void add_layer_times(int rank, bool evaluates, std::vector<double> ms);

    /// Closes a stretch of a job without steps, or one that pauses, if it is due. `at_once` is for the end.
    void pass_time(std::int64_t ns, bool at_once = false);

    /// What was measured before no longer counts.
    void set_sampler(Sampler sampler);
    /// Likewise, and the job warms up again.
    void start_over(std::int64_t ns);
    /// From then on it counts as a job without steps.
    void give_up_steps(std::int64_t ns);

    const ProfileLength& length() const { return length_; }
    bool has_steps() const { return source_.has_value(); }
    bool is_measuring() const { return stage_ == ProfileStage::measured; }
    /// `awaited` is for a job that is likely to take such steps.
    bool has_enough(std::int64_t ns, std::optional<StepSource> awaited) const;

    std::vector<Closed> take_closed() { return std::exchange(closed_, {}); }

private:
    struct Sample {
        std::int64_t ns;
        SampleKind kind;
        probes::StackTable::Sites sites;
        double ms;
    };

    void close(std::int64_t ns);
    void advance_stage(const Step& step);
    bool is_due(std::int64_t ns) const;
    bool is_steady() const;

    ProfileLength length_;
    std::int64_t start_ns_;
    std::int64_t open_ns_;
    std::int64_t warming_since_ns_;
    bool takes_steps_ = true;
    Sampler sampler_ = Sampler::probe;
    std::optional<StepSource> source_;
    int leader_ = 0;  // the rank whose steps end the stretches
    ProfileStage stage_ = ProfileStage::start;
    bool evaluates_ = false;
    Series early_ms_;

    std::vector<Sample> samples_;
    std::map<int, RankSteps> steps_;
    std::vector<Closed> closed_;

    struct Measured {
        std::int64_t since_ns = 0;
        std::int64_t samples = 0;
        std::array<std::int64_t, 2> steps{};  // without and with evaluation
        std::vector<Series> shares = std::vector<Series>(job_phases.size());
    } measured_;
};

}  // namespace backlash::experiments
