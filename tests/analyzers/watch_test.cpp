#include "reports/wording/wording.hpp"
#include "tests/analyzers/made_up_watch.hpp"
#include "tests/support/scratch.hpp"

namespace backlash::analyzers {
namespace {

Report watched(double slowdown, const std::function<void(ProcessSample&)>& change,
               std::optional<double> quota = {}, int changes_from = 50) {
    return analyse(made_up_watch(slowdown, change, quota, changes_from));
}

/// What a report tells the user to do or to try, of the finding of that kind.
std::string fixes_in(const Report& report, FindingKind kind) {
    std::string fixes;
    for (const Finding& finding : report.findings) {
        for (const Cause& cause : finding.causes) fixes += finding.kind == kind ? cause.fix.value_or("") : "";
    }
    return fixes;
}

void meeting_denormals(ProcessSample& sample) {
    sample.met_denormals = 1;
}

void leaking_a_little(ProcessSample& sample) {
    *sample.allocator.resident_bytes += (sample.seconds - 50) * 1e6;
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

TEST(WatchedJob, TwoLongSamplesShowFarTooManyThreads) {
    Record record = made_up_watch(
        1,
        [](ProcessSample& sample) {
            sample.busy_threads = sample.crowd.threads = 256;
            sample.waiting = 200;
        },
        {}, 5);
    std::erase_if(record.entries, [](const Entry& entry) {
        const auto* sample = std::get_if<ProcessSample>(&entry);
        return sample != nullptr && sample->seconds > 2 && sample->seconds != 7 && sample->seconds != 12;
    });
    EXPECT_THAT(blamed_in(analyse(record)), ElementsAre("environment oversubscription"));
}

TEST(WatchedJob, IsNotSqueezedOntoTheCoresOfAMadeUpTopology) {
    Record record = made_up_watch(1, [](ProcessSample& sample) { sample.crowd.cpus = {2, 3}; });
    std::get<WatchPlan>(record.entries.at(1)).machine.is_made_up = true;
    EXPECT_THAT(blamed_in(analyse(record)), IsEmpty());
}

TEST(WatchedJob, MemoryOnAnotherNumaNodeIsNamed) {
    EXPECT_THAT(blamed_in(watched(1, [](ProcessSample& sample) { sample.far_memory = 0.9; })),
                ElementsAre("environment numa"));
    EXPECT_THAT(blamed_in(watched(1, [](ProcessSample& sample) { sample.far_memory = 0.5; })), IsEmpty());
}

TEST(WatchedJob, ALeakShowsEvenIfTheJobFreesItAllAtItsEnd) {
    const Report report = watched(1, [](ProcessSample& sample) {
        *sample.allocator.resident_bytes += sample.seconds < 99 ? (sample.seconds - 50) * 1e6 : 0;
    });
    EXPECT_THAT(blamed_in(report), ElementsAre("memory leak"));
    EXPECT_NEAR(*report.findings.at(0).bytes_per_second, 1e6, 1e5);
}

TEST(WatchedJob, DenormalsAloneAreNoFinding) {
    const Report report = watched(1, meeting_denormals);
    EXPECT_THAT(report.findings, IsEmpty());
    EXPECT_THAT(reports::headline_of(report), Not(HasSubstr("denormal")));
    EXPECT_EQ(report.as<WatchResult>()->job.signals.at("met_denormals").late, 1);
}

TEST(WatchedDrift, DenormalFlagsAreALeadAndNoSuspect) {
    for (const int from : {0, 50}) {
        const Report report = watched(1.5, meeting_denormals, {}, from);
        EXPECT_THAT(blamed_in(report), IsEmpty());
        EXPECT_THAT(fixes_in(report, FindingKind::drift), HasSubstr("--flush-denormals")) << from;
    }
    EXPECT_EQ(fixes_in(watched(1.5, meeting_denormals, {}, 80), FindingKind::drift), "");
    EXPECT_THAT(watched(1.1, meeting_denormals).findings, IsEmpty());
}

TEST(WatchedDrift, MemoryThatGrowsIsNoCauseOfTheTimeButPointsToGrowingWork) {
    const Report report = watched(2, [](ProcessSample& sample) {
        leaking_a_little(sample);
        meeting_denormals(sample);
    });
    EXPECT_THAT(blamed_in(report), ElementsAre("memory leak"));
    EXPECT_THAT(fixes_in(report, FindingKind::drift),
                AllOf(HasSubstr("detached"), Not(HasSubstr("denormal"))));
}

TEST(WatchedDrift, ALeakCostsTimeOnceItHasFilledTheMemory) {
    const auto stalling = [](double bytes_a_second) {
        return watched(
            2,
            [=](ProcessSample& sample) {
                *sample.allocator.resident_bytes += sample.seconds * bytes_a_second;
                sample.system.memory_pressure = sample.seconds >= 50 ? 0.5 : 0;
            },
            {}, 0);
    };
    EXPECT_THAT(blamed_in(stalling(1e8)), ElementsAre("drift leak", "memory leak"));
    EXPECT_THAT(blamed_in(stalling(2e5)), ElementsAre("environment memory_pressure", "memory leak"));
}

TEST(WatchedDrift, AWaitMustBeLargeEnoughForTheSlowdownOfOneThread) {
    const auto waiting_half_the_time = [](double slowdown) {
        return watched(
            slowdown,
            [](ProcessSample& sample) {
                sample.busy_threads = sample.crowd.threads = 1;
                sample.waiting = sample.seconds >= 50 ? 0.5 : 0;
                sample.running = 1 - *sample.waiting;
            },
            {}, 0);
    };
    const Report explained = waiting_half_the_time(2);
    EXPECT_EQ(explained.findings.at(0).kind, FindingKind::environment);
    EXPECT_NEAR(explained.findings.at(0).causes.at(0).explains.value(), 1, 0.02);
    EXPECT_THAT(reports::in_words(waiting_half_the_time(8).unresolved.at(0).summary),
                HasSubstr("contention accounts for only 33%"));
    const Finding unexplained = waiting_half_the_time(50).findings.at(0);
    EXPECT_EQ(unexplained.kind, FindingKind::drift);
    EXPECT_FALSE(unexplained.causes.at(0).is_blamed());
}

TEST(WatchedJob, FreeMemoryIsTheCachesOrTheAllocatorsOnlyWhereATraceTells) {
    const auto holding_ever_more = [](std::optional<int> shapes) {
        Record record = made_up_watch(
            1,
            [](ProcessSample& sample) {
                sample.allocator = {"glibc", 1e8, 1e8 + sample.seconds * 1e6, 1e8 + sample.seconds * 1e6};
            },
            {}, 0);
        if (shapes) {
            record.entries.emplace_back(Trace{.wall_ms = 1e5, .creations = 300, .repeated_creations = 100});
        }
        for (int i = 0; i < shapes.value_or(0); ++i) {
            LoggedCase logged{.id = fmt::format("conv:mb2ic8oc8iw{}kw3", 10 + i)};
            logged.passes["fwd"] = {
                .ms = {1}, .seconds = {i / 2.0}, .executions = 1, .total_ms = 1, .create_ms = 1};
            record.entries.emplace_back(logged);
        }
        return analyse(record);
    };
    EXPECT_THAT(blamed_in(holding_ever_more({})), IsEmpty());
    EXPECT_THAT(fixes_in(holding_ever_more({}), FindingKind::memory), HasSubstr("--onednn-trace"));
    EXPECT_THAT(blamed_in(holding_ever_more(1)), testing::Contains("memory allocator"));
    const Report filling = holding_ever_more(200);
    EXPECT_THAT(blamed_in(filling),
                ElementsAre("memory primitive_creation", "environment primitive_creation"));
    EXPECT_THAT(fixes_in(filling, FindingKind::memory), HasSubstr("CAPACITY=0"));
    EXPECT_THAT(fixes_in(filling, FindingKind::environment), Not(HasSubstr("raise")));
}

}  // namespace
}  // namespace backlash::analyzers
