#include "analyzers/drift/causes/causes.hpp"
#include "analyzers/drift/soak/soaked_job.hpp"
#include "base/errors.hpp"
#include "reports/wording/wording.hpp"
#include "tests/analyzers/made_up_soak.hpp"
#include "tests/support/scratch.hpp"

namespace backlash::analyzers {
namespace {

/// "drift: denormals confirmed", for each finding with its causes that are blamed.
std::vector<std::string> blame_of(const Report& report) {
    std::vector<std::string> lines;
    for (const Finding& finding : report.findings) {
        std::string& line = lines.emplace_back(name_of(finding.kind) + ":");
        for (const Cause& cause : finding.causes) {
            if (cause.status <= Status::suspected) {
                line += " " + cause.cause + " " + name_of(cause.status);
            }
        }
    }
    return lines;
}

void just_slower(TrainingSample& stretch, double /*age*/) {
    MadeUpSoak::slow_down(stretch, 1.4);
}

void slowed_by_denormals(TrainingSample& stretch, double age) {
    stretch.denormals["first_moment"] = 0.7;
    MadeUpSoak::slow_down(stretch, 1 + age / 100);
}

void leaking(TrainingSample& stretch, double age) {
    for (auto* amount : {&stretch.allocator.in_use_bytes, &stretch.allocator.held_bytes,
                         &stretch.allocator.resident_bytes}) {
        **amount += age * MadeUpSoak::mebibyte;
    }
}

AllocatorState memory_of(double in_use, double resident) {
    return {"glibc", in_use * MadeUpSoak::mebibyte, resident * MadeUpSoak::mebibyte,
            resident * MadeUpSoak::mebibyte};
}

TEST(Soak, AnEvenRunHasNoFindingAndItsFigures) {
    const Report report = MadeUpSoak([](TrainingSample&, double) {}).report();
    EXPECT_THAT(report.findings, IsEmpty());
    EXPECT_THAT(report.unresolved, IsEmpty());
    EXPECT_EQ(report.as<SoakResult>()->series.front().shape, SeriesShape::steady);
    EXPECT_NEAR(report.as<SoakResult>()->training.step_ms, 4, 0.05);
    EXPECT_DOUBLE_EQ(*report.as<SoakResult>()->training.epochs, 14.341);
    EXPECT_DOUBLE_EQ(report.as<SoakResult>()->training.phase_shares.at("update"), 0.5);
}

TEST(Soak, DenormalsAreConfirmedWhenFlushingTakesTheDriftBack) {
    const Report report = MadeUpSoak(slowed_by_denormals)
                              .tried(Intervention::flush, 1.4)
                              .tried(Intervention::rewind, 1.4)
                              .tried(Intervention::replay, 1.4)
                              .tried(Intervention::restart, 1)
                              .report();
    ASSERT_THAT(blame_of(report), ElementsAre("drift: denormals confirmed"));
    const Finding& drift = report.findings.front();
    EXPECT_NEAR(*drift.ratio, 1.4, 0.03);
    EXPECT_NEAR(*drift.onset, 4800, 900);
    EXPECT_EQ(drift.pass, "update");
    EXPECT_GT(drift.causes.front().taken_back, 0.9);
    EXPECT_THAT(*drift.causes.front().fix, HasSubstr("set_flush_denormal"));
    EXPECT_EQ(drift.causes.size(), 12);
    EXPECT_EQ(report.as<SoakResult>()->series[0].shape, SeriesShape::ramp);
    EXPECT_EQ(report.as<SoakResult>()->series[1].shape, SeriesShape::steady)
        << report.as<SoakResult>()->series[1].name;
}

TEST(Soak, WithoutExperimentsNothingIsConfirmed) {
    EXPECT_THAT(blame_of(MadeUpSoak(slowed_by_denormals).report()),
                ElementsAre("drift: denormals suspected"));
    EXPECT_THAT(blame_of(MadeUpSoak(leaking).report()), ElementsAre("memory: leak suspected"));
}

TEST(Soak, DenormalsThatCostNothingAreRuledOut) {
    const auto with_denormals = [](TrainingSample& stretch, double) {
        stretch.denormals["first_moment"] = 0.7;
    };
    const Report report =
        MadeUpSoak(with_denormals).tried(Intervention::flush, 1).tried(Intervention::rewind, 1).report();
    ASSERT_THAT(blame_of(report), ElementsAre("environment:"));
    EXPECT_THAT(reports::in_words(report.findings[0].summary),
                HasSubstr("70% of the optimiser's first moment"));
    EXPECT_EQ(report.findings[0].causes[0].status, Status::ruled_out);
}

TEST(Soak, ABystanderIsNotBlamed) {
    const auto collapsed = [](TrainingSample& stretch, double age) {
        leaking(stretch, age);
        stretch.denormals["first_moment"] = 0.7;
        stretch.threads = {{0, {0}, 0.5}, {0, {0}, 0.5}};
        MadeUpSoak::slow_down(stretch, 2);
    };
    const Report report = MadeUpSoak(collapsed)
                              .tried(Intervention::pin, 2)
                              .tried(Intervention::flush, 1)
                              .tried(Intervention::rewind, 1)
                              .tried(Intervention::replay, 2)
                              .tried(Intervention::restart, 2)
                              .report();
    EXPECT_THAT(blame_of(report),
                ElementsAre("drift: affinity confirmed", "memory: leak suspected", "environment:"));
}

TEST(Soak, ChangingShapesAreConfirmedByKeepingOne) {
    const auto churning = [](TrainingSample& stretch, double) {
        stretch.creations = 20;
        stretch.pace.part_ms.back() = stretch.pace.step_ms;
        stretch.pace.step_ms *= 2;
    };
    EXPECT_THAT(blame_of(MadeUpSoak(churning)
                             .tried(Intervention::fixed_shapes, 2)
                             .tried(Intervention::rewind, 1)
                             .tried(Intervention::replay, 2)
                             .report()),
                ElementsAre("drift: primitive_creation confirmed"));
}

TEST(Soak, WhatTheControlsFollowIsTheMachines) {
    const auto slow_machine = [](TrainingSample& stretch, double) {
        MadeUpSoak::slow_down(stretch, 1.3);
        *stretch.arithmetic_ms *= 1.3;
    };
    const Report report = MadeUpSoak(slow_machine).report();
    EXPECT_THAT(blame_of(report), ElementsAre("environment:"));
    EXPECT_EQ(report.as<SoakResult>()->series.front().shape, SeriesShape::steady);
}

TEST(Soak, ASlowdownThatAFreshProcessSharesIsTheMachinesEvenIfTheControlsMissIt) {
    EXPECT_THAT(
        blame_of(
            MadeUpSoak(just_slower).tried(Intervention::rewind, 1).tried(Intervention::replay, 1).report()),
        ElementsAre("environment:"));
}

TEST(Soak, WaitingIsContentionUnlessTheQuotaAccountsForIt) {
    const auto starved = [](double throttled) {
        return MadeUpSoak([=](TrainingSample& stretch, double) {
            MadeUpSoak::slow_down(stretch, 2);
            stretch.threads[0].waiting = 0.5;
            stretch.system.throttled = throttled;
        });
    };
    EXPECT_THAT(blame_of(starved(0).tried(Intervention::replay, 1, 0.45).report()),
                ElementsAre("environment: contention confirmed"));
    EXPECT_THAT(blame_of(starved(0).tried(Intervention::replay, 1, 0).report()),
                ElementsAre("environment: contention suspected"));
    EXPECT_THAT(blame_of(starved(0).report()), ElementsAre("environment: contention suspected"));
    EXPECT_THAT(blame_of(starved(0.5).tried(Intervention::replay, 1, 0.45).report()),
                ElementsAre("environment: quota confirmed"));
}

TEST(Soak, ThreadsThatAlwaysOutnumberedTheirCpusAreNoProofOfOtherWork) {
    Record record =
        MadeUpSoak([](TrainingSample& stretch, double) { MadeUpSoak::slow_down(stretch, 1.2); }).record();
    for (Entry& entry : record.entries) {
        if (auto* stretch = std::get_if<TrainingSample>(&entry)) {
            stretch->threads.assign(8, {0, {0, 1}, stretch->seconds < 20 ? 0.72 : 0.79});
        }
    }
    const Report report = analyse(record);
    EXPECT_THAT(blame_of(report), IsEmpty());
    EXPECT_EQ(report.unresolved.size(), 1);
}

TEST(Soak, MajorFaultsAreBlamedOnlyIfTheyAreEnoughOnAFastDisk) {
    const auto blame_with = [](double in_a_stretch) {
        MadeUpSoak soak([=](TrainingSample& stretch, double) {
            MadeUpSoak::slow_down(stretch, 2);
            stretch.major_faults = in_a_stretch;
        });
        return blame_of(soak.tried(Intervention::replay, 1).report());
    };
    EXPECT_THAT(blame_with(1000), ElementsAre("environment: page_faults suspected"));
    EXPECT_THAT(blame_with(50), ElementsAre("environment:"));
}

TEST(Soak, ADriftThatNothingExplainsIsSaidToBeSo) {
    const Report report = MadeUpSoak(just_slower)
                              .tried(Intervention::rewind, 1)
                              .tried(Intervention::replay, 1.4)
                              .tried(Intervention::restart, 1.4)
                              .report();
    ASSERT_THAT(blame_of(report), ElementsAre("drift:"));
    EXPECT_THAT(reports::in_words(report.findings[0].summary),
                HasSubstr("nothing that was tried explains it"));
}

TEST(Soak, AnUnluckyProcessIsNoDrift) {
    const auto slightly = [](TrainingSample& stretch, double) { MadeUpSoak::slow_down(stretch, 1.1); };
    const Report report =
        MadeUpSoak(slightly).tried(Intervention::rewind, 1).tried(Intervention::replay, 1.08).report();
    EXPECT_THAT(report.findings, IsEmpty());
    EXPECT_EQ(report.unresolved.size(), 1);
}

TEST(Soak, GrowthIsALeakAFillingCacheOrFragmentationByWhatGivesItBack) {
    const AllocatorState grown = memory_of(140, 140);
    const AllocatorState lean = memory_of(100, 100);
    const Report leak = MadeUpSoak(leaking).with(MemoryTrial{grown, grown, grown, lean}).report();
    ASSERT_THAT(blame_of(leak), ElementsAre("memory: leak confirmed"));
    EXPECT_NEAR(*leak.findings[0].bytes_per_second / MadeUpSoak::mebibyte, 1, 0.05);
    EXPECT_NEAR(*leak.findings[0].seconds_to_exhaustion, 860, 40);

    const Report cache = MadeUpSoak(leaking).with(MemoryTrial{grown, grown, lean, lean}).report();
    ASSERT_THAT(blame_of(cache), ElementsAre("memory: primitive_creation confirmed"));
    EXPECT_FALSE(cache.findings[0].seconds_to_exhaustion);

    const auto fragmenting = [](TrainingSample& stretch, double age) {
        stretch.allocator = memory_of(100, 100 + age);
    };
    const AllocatorState holed = memory_of(100, 140);
    EXPECT_THAT(blame_of(MadeUpSoak(fragmenting).with(MemoryTrial{holed, lean, lean, lean}).report()),
                ElementsAre("memory: allocator confirmed"));
    EXPECT_THAT(blame_of(MadeUpSoak(fragmenting).with(MemoryTrial{holed, holed, holed, lean}).report()),
                ElementsAre("memory: allocator suspected"));
}

TEST(Soak, TheWeightsAreBlamedOnlyOnceFlushingIsCleared) {
    MadeUpSoak soak(just_slower);
    soak.tried(Intervention::rewind, 1.4).tried(Intervention::replay, 1.4);
    EXPECT_THAT(blame_of(soak.report()), ElementsAre("drift:"));
    EXPECT_THAT(blame_of(MadeUpSoak(soak).tried(Intervention::flush, 1).report()),
                ElementsAre("drift: workload confirmed"));
    EXPECT_THAT(blame_of(soak.tried(Intervention::flush, 1.4).report()),
                ElementsAre("drift: denormals confirmed"));
}

TEST(Soak, ARestartConfirmsALeakOnlyBeyondAProcessesLuck) {
    for (const auto& [slowdown, blame] :
         {std::pair(1.12, "drift: leak suspected"), {1.4, "drift: leak confirmed"}}) {
        MadeUpSoak soak([factor = slowdown](TrainingSample& stretch, double age) {
            leaking(stretch, age);
            MadeUpSoak::slow_down(stretch, factor);
        });
        soak.tried(Intervention::rewind, 1)
            .tried(Intervention::replay, slowdown)
            .tried(Intervention::restart, slowdown);
        EXPECT_EQ(blame_of(soak.report()).front(), blame);
    }
}

TEST(Soak, WithoutSchedulerStatisticsASeriesAloneIsNoDrift) {
    const auto unseen = [](TrainingSample& stretch, double age) {
        just_slower(stretch, age);
        for (ThreadSample& thread : stretch.threads) thread.waiting.reset();
    };
    EXPECT_THAT(blame_of(MadeUpSoak(just_slower).report()), ElementsAre("drift:"));
    EXPECT_THAT(MadeUpSoak(unseen).report().findings, IsEmpty());
}

TEST(Soak, FreeMemoryFromTheStartDoesNotMakeALeakTheAllocators) {
    const MemoryTrial trial{memory_of(140, 200), memory_of(140, 140), memory_of(140, 140),
                            memory_of(100, 100)};
    EXPECT_THAT(blame_of(MadeUpSoak(leaking).with(trial).report()), ElementsAre("memory: leak confirmed"));
}

TEST(Soak, AFindingWhoseSizeIsNotItsSeriesSaysWhereEachComesFrom) {
    const Report report =
        MadeUpSoak(just_slower).tried(Intervention::rewind, 1).tried(Intervention::replay, 2).report();
    const SoakResult& soak = *report.as<SoakResult>();
    const auto* origin = find_in<seen::OtherSize>(report.findings.at(0).summary);
    ASSERT_NE(origin, nullptr);
    EXPECT_EQ(origin->in_series, soak.series.front().ratio);
    EXPECT_EQ(soak.training.experiments.back().speedup->ratio, report.findings[0].ratio);
    EXPECT_EQ(MadeUpSoak(just_slower).report().findings.at(0).ratio, soak.series.front().ratio);
}

TEST(Soak, EachExperimentIsChosenByWhatTheEarlierOnesShowed) {
    const auto experiments_on = [](MadeUpSoak soak, double gain_of_rewind) {
        std::vector<std::string> names;
        while (const auto what = next_experiment(SoakedJob(soak.record()).first_inquiry())) {
            soak.tried(*what, *what == Intervention::rewind ? gain_of_rewind : 1);
            names.push_back(name_of(*what));
        }
        return names;
    };
    EXPECT_THAT(experiments_on(MadeUpSoak([](TrainingSample&, double) {}), 1), IsEmpty());
    EXPECT_THAT(experiments_on(MadeUpSoak(just_slower), 1), ElementsAre("rewind", "replay", "restart"));
    EXPECT_THAT(experiments_on(MadeUpSoak(just_slower), 1.4),
                ElementsAre("rewind", "flush", "replay", "restart"));
}

TEST(Soak, AnEditedRecordIsRefused) {
    MadeUpSoak soak([](TrainingSample& stretch, double) { stretch.pace.part_ms.pop_back(); });
    EXPECT_THAT(message_of<InputError>([&] { soak.report(); }), HasSubstr("damaged"));
}

TEST(Soak, StallsThatGrowMoreFrequentAreDriftUnlessItsThreadsWereKeptWaiting) {
    const auto stalling = [](double waiting) {
        return MadeUpSoak([=](TrainingSample& stretch, double seconds) {
                   if (static_cast<int>(4 * seconds) % 4 != 0) return;
                   MadeUpSoak::slow_down(stretch, 4);
                   stretch.threads[0].waiting = waiting;
               })
            .report();
    };
    const Finding own = stalling(0).findings.at(0);
    EXPECT_EQ(own.kind, FindingKind::drift);
    EXPECT_NEAR(own.ratio.value(), 1.75, 0.1);
    EXPECT_EQ(stalling(0.75).findings.at(0).kind, FindingKind::environment);
}

}  // namespace
}  // namespace backlash::analyzers
