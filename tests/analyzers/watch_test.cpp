#include "analyzers/analysis.hpp"
#include "tests/support/logs.hpp"
#include "tests/support/scratch.hpp"

namespace backlash::analyzers {
namespace {

/// A job of two busy threads on four CPUs. From its 50th second on, it is `slowdown` times slower and
/// `change` applies.
Report watched(double slowdown, const std::function<void(ProcessSample&)>& change,
               std::optional<double> quota = {}, int changes_from = 50) {
    Record record{{Header{.command = "watch"},
                   WatchPlan{.machine = {.cpus = {{0, 0}, {1, 1}, {2, 2}, {3, 2}}, .cpu_quota = quota}},
                   Source{}}};
    LoggedSeries series{.axis = "step", .columns = {{.name = "time"}}};
    for (int second = 1; second <= 100; ++second) {
        ProcessSample sample{.seconds = static_cast<double>(second),
                             .threads = 2,
                             .busy_threads = 2,
                             .allowed_cpus = 4,
                             .crowd = {2, {0, 1, 2, 3}},
                             .running = 2,
                             .waiting = 0,
                             .met_denormals = 0,
                             .allocator = {.resident_bytes = 1e8},
                             .system = {.throttled = 0}};
        if (second >= changes_from) change(sample);
        record.entries.emplace_back(sample);
        series.labels.push_back(second);
        series.seconds.push_back(second);
        series.columns[0].values.push_back((second >= 50 ? slowdown : 1) * jitter(second));
    }
    record.entries.emplace_back(series);
    return analyse(record);
}

std::vector<std::string> blamed_in(const Report& report) {
    std::vector<std::string> blamed;
    for (const Finding& finding : report.findings) {
        for (const Cause& cause : finding.causes) {
            EXPECT_NE(cause.status, Status::confirmed);
            if (cause.status != Status::suspected) continue;
            blamed.push_back(name_of(finding.kind) + " " + cause.cause);
        }
    }
    return blamed;
}

TEST(WatchedDrift, IsBlamedOnTheSignalThatMovedWithIt) {
    EXPECT_THAT(blamed_in(watched(1.1, [](ProcessSample& sample) { sample.met_denormals = 1; })),
                ElementsAre("drift denormals", "environment denormals"));
    EXPECT_THAT(blamed_in(watched(2,
                                  [](ProcessSample& sample) {
                                      sample.crowd.cpus = {0};
                                      sample.allowed_cpus = 1;
                                      sample.waiting = sample.running = 1;
                                  })),
                ElementsAre("drift affinity", "environment affinity"));
    EXPECT_THAT(blamed_in(watched(2,
                                  [](ProcessSample& sample) {
                                      sample.busy_threads = sample.crowd.threads = 9;
                                      sample.waiting = sample.running = 4;
                                  })),
                ElementsAre("drift oversubscription", "environment oversubscription"));
}

TEST(WatchedDrift, IsTheMachinesWhereThreadsWaitForOthersOrAQuota) {
    EXPECT_THAT(blamed_in(watched(2, [](ProcessSample& sample) { sample.waiting = sample.running = 1; })),
                testing::Each("environment contention"));
    EXPECT_THAT(
        blamed_in(watched(
            2, [](ProcessSample& sample) { sample.system.throttled = sample.waiting = sample.running = 0.5; },
            1)),
        ElementsAre("environment quota", "environment quota"));
}

TEST(WatchedDrift, IsTheMachinesWhereTheJobWaitsForItsPages) {
    EXPECT_THAT(blamed_in(watched(2, [](ProcessSample& sample) { sample.major_faults = 4000; })),
                ElementsAre("environment page_faults"));
}

TEST(WatchedDrift, WithoutASignalIsUnresolvedUnlessItIsLarge) {
    const Report small = watched(1.1, [](ProcessSample&) {});
    EXPECT_THAT(small.findings, IsEmpty());
    EXPECT_EQ(small.unresolved.size(), 1);
    const Report large = watched(1.5, [](ProcessSample&) {});
    EXPECT_EQ(large.findings.at(0).kind, FindingKind::drift);
    EXPECT_THAT(blamed_in(large), IsEmpty());
}

TEST(WatchedJob, TwoThreadsOfOneCoreAreSqueezedThoughNeitherWaits) {
    EXPECT_THAT(blamed_in(watched(1,
                                  [](ProcessSample& sample) {
                                      sample.crowd.cpus = {2, 3};
                                  })),
                ElementsAre("environment affinity"));
}

TEST(WatchedJob, ALeakShowsEvenIfTheJobFreesItAllAtItsEnd) {
    const Report report = watched(1, [](ProcessSample& sample) {
        *sample.allocator.resident_bytes += sample.seconds < 99 ? (sample.seconds - 50) * 1e6 : 0;
    });
    EXPECT_THAT(blamed_in(report), ElementsAre("memory leak"));
    EXPECT_NEAR(*report.findings.at(0).bytes_per_second, 1e6, 1e5);
}

TEST(WatchedDrift, ALeakThatWasThereBeforeIsNotBlamedForASuddenSlowdown) {
    const auto leak_from = [](double start) {
        return [=](ProcessSample& sample) {
            *sample.allocator.resident_bytes += (sample.seconds - start) * 1e6;
        };
    };
    EXPECT_THAT(blamed_in(watched(2, leak_from(50))), ElementsAre("drift leak", "memory leak"));
    EXPECT_THAT(blamed_in(watched(2, leak_from(0), {}, 0)), ElementsAre("memory leak"));
}

}  // namespace
}  // namespace backlash::analyzers
