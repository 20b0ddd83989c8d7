#include <gmock/gmock.h>

#include "analyzers/analysis.hpp"
#include "reports/wording/wording.hpp"
#include "tests/support/noise.hpp"

namespace backlash::analyzers {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;

/// A minute of a job whose step takes 20 ms at first, sampled as `watch` does it.
class MadeUpJob {
public:
    MadeUpJob() {
        line(10, Phase::forward, [](double) { return 6; });
        line(11, Phase::backward, [](double) { return 11; });
    }

    Curve machine = flat;
    std::function<void(ProcessSample&)> change = [](ProcessSample&) {};

    /// With its time in a step. Gives its kind of sample.
    int line(int number, Phase phase, Curve ms, const std::vector<Frame>& inner = {},
             bool is_collecting = false) {
        SampleKind kind{.rank = 0, .is_main = true, .phase = phase};
        if (is_collecting) kind.is_collecting = true;
        std::vector<Frame> frames{
            {.kind = FrameKind::python, .function = "train", .file = "train.py", .line = number}};
        frames.insert(frames.end(), inner.begin(), inner.end());
        for (const Frame& frame : frames) {
            names_.parents.push_back(std::exchange(kind.node, static_cast<int>(names_.frames.size())));
            names_.node_frames.push_back(kind.node);
            names_.frames.push_back(frame);
        }
        names_.kinds.push_back(kind);
        curves_.push_back(std::move(ms));
        return static_cast<int>(curves_.size()) - 1;
    }

    void trial(Intervention what, double seconds, double speedup) {
        LiveTrial live{seconds, seconds + 1, {what}};
        for (const double ms : noisy(flat, 20, 0.01, 0, 1, no_outliers)) {
            live.trial.base.push_back({{speedup * ms}});
            live.trial.changed.push_back({{1}});
        }
        more.emplace_back(live);
    }

    Report report(unsigned seed = 1) const {
        constexpr std::size_t stretches = 120;
        Record record{{Header{.command = "watch"}, WatchPlan{.machine = {.cpus = {{0, 0}, {1, 1}}}}, names_}};
        std::mt19937 random(seed);
        const Series speeds = noisy(machine, stretches, 0.03, 0.9, seed, no_outliers);
        for (std::size_t i = 0; i < stretches; ++i) {
            const double seconds = static_cast<double>(i + 1) / 2;
            ProcessSample sample{.seconds = seconds,
                                 .threads = 1,
                                 .busy_threads = 1,
                                 .allowed_cpus = 2,
                                 .crowd = {1, {0, 1}},
                                 .running = 1,
                                 .waiting = 0,
                                 .met_denormals = 0,
                                 .allocator = {"glibc", 1e8, 1e8, 2e8}};
            change(sample);
            record.entries.emplace_back(sample);
            record.entries.emplace_back(stretch_at(seconds, speeds[i], random));
        }
        record.entries.insert(record.entries.end(), more.begin(), more.end());
        record.entries.emplace_back(End{.seconds = 60});
        return analyse(record);
    }

    std::vector<Entry> more;

private:
    ProfileStretch stretch_at(double seconds, double slowdown, std::mt19937& random) const {
        constexpr double steps = 25;
        ProfileStretch stretch{.seconds = seconds,
                               .ms = 500,
                               .stage = ProfileStage::measured,
                               .source = StepSource::optimizer,
                               .ranks = {{.steps = 25, .phase_ms = Series(job_phases.size(), 1)}}};
        RankSteps& own = stretch.ranks.front();
        for (std::size_t kind = 0; kind < curves_.size(); ++kind) {
            const double ms = steps * slowdown * curves_[kind](seconds / 60) *
                              std::lognormal_distribution(0.0, 0.05)(random);
            own.phase_ms[std::ranges::find(job_phases, names_.kinds[kind].phase) - job_phases.begin()] += ms;
            stretch.kinds.push_back(static_cast<int>(kind));
            stretch.kind_ms.push_back(
                ms > 0 ? watch_sample_ms * std::poisson_distribution(ms / watch_sample_ms)(random) : 0);
        }
        own.ms = std::reduce(own.phase_ms.begin(), own.phase_ms.end());
        return stretch;
    }

    ProfileNames names_;
    std::vector<Curve> curves_;
};

double growing_by_8_ms(double done) {
    return 8 * done;
}

/// Once in three seconds.
double now_and_then(double done, double ms) {
    return std::lround(done * 120) % 6 == 0 ? 6 * ms : 0;
}

/// Its kind, its likeliest cause and its first line.
std::string first_finding_in(const Report& report) {
    if (report.findings.empty()) return "";
    const Finding& finding = report.findings.front();
    const Cause& cause = finding.causes.at(0);
    return fmt::format("{} {} {}", name_of(finding.kind),
                       cause.is_blamed() ? cause.cause + " " + name_of(cause.status) : "unexplained",
                       finding.where.empty() ? 0 : finding.where.front().line.value_or(0));
}

const std::vector<Frame> in_a_kernel{{FrameKind::native, "at::native::AVX2::lerp_kernel", "libtorch_cpu.so"}};

TEST(WatchedCode, ALineThatGrowsIsNamedThoughTheMachineHidesIt) {
    MadeUpJob job;
    job.line(12, Phase::other, growing_by_8_ms);
    job.machine = [](double done) { return 1 - 0.25 * done; };
    const Report report = job.report();
    ASSERT_EQ(first_finding_in(report), "drift growing_work suspected 12");
    EXPECT_NEAR(report.findings.front().ratio.value(), 1.4, 0.1);
    EXPECT_THAT(reports::headline_of(report), HasSubstr("train (train.py:12)"));
}

TEST(WatchedCode, ASlowerMachineIsNotBlamedOnCode) {
    MadeUpJob job;
    job.line(12, Phase::other, [](double done) { return done < 0.5 ? 3 : 3.6; });
    job.line(13, Phase::forward, [](double done) { return now_and_then(done, 3); });
    job.machine = [](double done) { return done < 0.5 ? 1 : 1.6; };
    for (unsigned seed = 1; seed <= 3; ++seed) EXPECT_EQ(first_finding_in(job.report(seed)), "") << seed;
}

TEST(WatchedCode, WorkThatOnlyMovesToAnotherLineIsNoDrift) {
    MadeUpJob job;
    job.line(12, Phase::other, [](double done) { return done < 0.4 ? 9 : 0; });
    job.line(20, Phase::other, [](double done) { return done < 0.4 ? 0 : 9; });
    EXPECT_THAT(job.report().findings, IsEmpty());
}

TEST(WatchedCode, ALineIsNotBlamedWhileTheThreadsComeToWait) {
    MadeUpJob job;
    job.line(12, Phase::backward, [](double done) { return done < 0.5 ? 0 : 17; });
    job.change = [](ProcessSample& sample) {
        if (sample.seconds >= 30) sample.waiting = sample.running = 0.5;
    };
    EXPECT_EQ(first_finding_in(job.report()), "environment contention suspected 0");
}

TEST(WatchedCode, TheCauseIsWhatTheGainedTimeGoesInto) {
    MadeUpJob loading;
    loading.line(5, Phase::data, growing_by_8_ms);
    EXPECT_EQ(first_finding_in(loading.report()), "drift data suspected 5");
    MadeUpJob saving;
    saving.line(14, Phase::other, [](double done) { return now_and_then(done, 8 * done); },
                {{FrameKind::native, "__GI___libc_write", "libc.so.6"}});
    EXPECT_EQ(first_finding_in(saving.report()), "drift io suspected 14");
}

TEST(WatchedCode, AnExperimentConfirmsOnlyWhatGrew) {
    MadeUpJob job;
    job.line(15, Phase::other, growing_by_8_ms, {}, true);
    EXPECT_EQ(first_finding_in(job.report()), "drift gc suspected 15");
    job.trial(Intervention::freeze, 50, 1.35);
    // Denormals cost this job a third from its start.
    job.change = [](ProcessSample& sample) { sample.met_denormals = 1; };
    job.trial(Intervention::flush, 45, 1.3);
    const Report report = job.report();
    ASSERT_EQ(first_finding_in(report), "drift gc confirmed 15");
    EXPECT_THAT(report.findings[0].causes[0].code.value(), HasSubstr("gc.freeze()"));
    EXPECT_FALSE(report.findings[0].causes[1].is_blamed());
    EXPECT_EQ(report.findings.at(1).causes.at(0).cause, "denormals");
}

TEST(WatchedCode, DenormalsThatAFlushClearsForGoodAreConfirmedThoughItsTurnsAreAlike) {
    const auto with_slow_update = [](double until, bool is_flushed) {
        MadeUpJob job;
        job.line(
            12, Phase::update, [=](double done) { return done > 0.3 && done <= until ? 20 : 4; },
            in_a_kernel);
        job.change = [](ProcessSample& sample) { sample.met_denormals = sample.seconds > 17 ? 1 : 0; };
        if (is_flushed) job.trial(Intervention::flush, 36, 1);
        return first_finding_in(job.report());
    };
    EXPECT_EQ(with_slow_update(1, false), "drift unexplained 12");
    EXPECT_EQ(with_slow_update(0.6, true), "drift denormals confirmed 12");
    EXPECT_EQ(with_slow_update(1, true), "drift growing_work suspected 12");
}

TEST(WatchedMemory, TheLineThatKeepsIsNamedIfItsBlocksAccountForTheGrowth) {
    const auto leaking = [](const char* allocator, double share_of_growth) {
        MadeUpJob job;
        const auto no_time = [](double) { return 0; };
        const int level = job.line(8, Phase::backward, no_time, {{FrameKind::native, "c10::alloc_cpu"}});
        const int kept = job.line(9, Phase::forward, no_time, {{FrameKind::native, allocator}});
        job.change = [](ProcessSample& sample) {
            const double bytes = 1e6 * sample.seconds;
            sample.allocator = {"glibc", 1e8 + bytes, 1e8 + bytes, 2e8 + bytes};
        };
        for (int second = 10; second < 50; ++second) {
            job.more.emplace_back(
                BlockCensus{1.0 * second, 1, {level, kept}, {5e8, share_of_growth * 1e6 * (second - 10)}});
        }
        return first_finding_in(job.report());
    };
    EXPECT_EQ(leaking("c10::alloc_cpu", 1), "memory leak suspected 9");
    EXPECT_EQ(leaking("dnnl::impl::malloc", 1), "memory primitive_creation suspected 9");
    EXPECT_EQ(leaking("c10::alloc_cpu", 0.1), "memory leak suspected 0");
}

TEST(WatchedMemory, SmallBlocksThatFragmentTheHeapAreTheCauseAndNotTheAllocator) {
    MadeUpJob job;
    const int kept = job.line(9, Phase::forward, [](double) { return 0; },
                              {{FrameKind::native, "torch::autograd::Node::Node"}});
    job.change = [](ProcessSample& sample) {
        sample.allocator = {"glibc", 1e9 + 1e4 * sample.seconds, 1e9 + 5e7 * sample.seconds,
                            1e9 + 5e7 * sample.seconds};
    };
    for (int second = 10; second < 50; ++second) {
        job.more.emplace_back(BlockCensus{1.0 * second, 1, {kept}, {1e4 * (second - 10)}});
    }
    job.more.emplace_back(
        LiveTrial{.from_seconds = 55, .seconds = 56, .trial = {Intervention::trim}, .trimmed_bytes = 2e9});
    const Report report = job.report();
    EXPECT_EQ(first_finding_in(report), "memory leak suspected 9");
    EXPECT_EQ(report.findings.front().causes.at(1).status, Status::suspected);
}

TEST(WatchedMemory, FreeMemoryThatHappensToClimbALittleIsNoFinding) {
    const auto holding = [](double bytes_a_second) {
        MadeUpJob job;
        job.change = [=](ProcessSample& sample) {
            const double bytes = bytes_a_second * sample.seconds;
            sample.allocator = {"glibc", 1e8, 1e8 + bytes, 2e8 + bytes};
        };
        return first_finding_in(job.report());
    };
    EXPECT_EQ(holding(2e5), "");
    EXPECT_EQ(holding(2e6), "memory allocator suspected 0");
}

}  // namespace
}  // namespace backlash::analyzers
