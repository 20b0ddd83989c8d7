#include "analyzers/changes/bisect/search.hpp"
#include "analyzers/changes/soak/paired_drift.hpp"
#include "analyzers/history/result.hpp"
#include "base/errors.hpp"
#include "reports/wording/wording.hpp"
#include "tests/analyzers/made_up_pair.hpp"
#include "tests/support/scratch.hpp"

namespace backlash::analyzers {
namespace {

/// Each as its kind, and the side and the commit that it names.
std::vector<std::string> claims_in(const Report& report) {
    std::vector<std::string> claims;
    for (const Finding& finding : report.findings) {
        claims.push_back(name_of(finding.kind) + (finding.side ? " " + name_of(*finding.side) : "") +
                         (finding.commit ? " " + *finding.commit : ""));
    }
    return claims;
}

const CompareResult& result_in(const Report& report) {
    return *report.as<CompareResult>();
}

TEST(PairedSoak, AMachineThatWandersDropsOut) {
    for (unsigned seed = 0; seed < 30; ++seed) {
        const Report report = MadeUpPair(seed).compare({}, {});
        EXPECT_THAT(claims_in(report), IsEmpty()) << seed;
        EXPECT_EQ(result_in(report).drifts.at(0).verdict, Verdict::same) << seed;
        EXPECT_EQ(result_in(report).memory_changes.at(0).verdict, MemoryVerdict::same) << seed;
    }
}

TEST(PairedSoak, ADecayIsDriftInItsLayerAndWidensBackwardAgainstForward) {
    const Report report = MadeUpPair().compare({}, MadeUpModel::decaying(0.03));
    ASSERT_THAT(claims_in(report), ElementsAre("drift new", "gap"));
    EXPECT_LT(report.findings[0].low, 1.03);
    EXPECT_GT(report.findings[0].high, 1.028);
    EXPECT_EQ(reports::in_words(report.findings[0].where.at(0)), "dense2 backward");
    EXPECT_EQ(reports::headline_of(report),
              "The new side drifts; the step of mlp is the same within 1.0%; no new leak over 1 min 00 s.");
    EXPECT_THAT(claims_in(MadeUpPair().compare(MadeUpModel::decaying(0.03), {})),
                ElementsAre("improvement base"));
}

TEST(PairedSoak, ASuddenSlowdownHasItsSizeAndItsTime) {
    const Report report = MadeUpPair().compare({}, {[](double seconds) { return seconds > 40 ? 0.5 : 0; }});
    EXPECT_NEAR(report.findings.at(0).ratio.value(), 1.05, 0.003);
    EXPECT_NEAR(find_in<seen::Drifted>(report.findings[0].summary)->sudden_at.value(), 40, 1);
}

TEST(PairedSoak, AStepThatIsSlowerFromTheStartIsARegressionInItsLayerAndNoDrift) {
    const Report report = MadeUpPair().compare({}, {[](double) { return 0.2; }});
    ASSERT_THAT(claims_in(report), ElementsAre("regression", "gap"));
    EXPECT_NEAR(report.findings[0].ratio.value(), 1.02, 0.003);
    ASSERT_EQ(report.findings[0].where.size(), 1);
    EXPECT_EQ(report.findings[0].where[0].layer, "dense2");
    EXPECT_GT(report.findings[0].where[0].share, 0.85);
    EXPECT_EQ(result_in(report).drifts.at(0).verdict, Verdict::same);
}

TEST(PairedSoak, TimeThatIsLostInAnotherPartEachStepStillCounts) {
    const Report report = MadeUpPair().compare({}, {.rotating_ms = 0.3});
    EXPECT_EQ(result_in(report).changes.at(0).verdict, Verdict::slower);
    EXPECT_NEAR(result_in(report).changes[0].ratio, 1.03, 0.003);
}

TEST(PairedSoak, ADecayThatNoPartShowsIsStillDrift) {
    MadeUpPair made;
    WholeSoak soak = made.soak({}, {});
    for (PairedStretch& stretch : soak.stretches) stretch.log_ratio += stretch.new_.seconds / 2000;
    const Report report = analyse(made.record({}, {}, soak));
    EXPECT_THAT(claims_in(report), ElementsAre("drift new"));
    EXPECT_NEAR(report.findings.at(0).ratio.value(), 1.03, 0.003);
}

TEST(PairedSoak, WaitsThatFallIntoAPartDoNotMagnifyItsDrift) {
    MadeUpPair made;
    WholeSoak soak = made.soak({}, MadeUpModel::decaying(0.03));
    for (PairedStretch& stretch : soak.stretches) {
        for (StepTimes* pace : {&stretch.base.pace, &stretch.new_.pace}) {
            pace->part_ms[2] += 20;
            pace->step_ms += 20;
        }
    }
    EXPECT_NEAR(analyse(made.record({}, {}, soak)).findings.at(0).ratio.value(), 1.03, 0.003);
}

TEST(PairedSoak, ALeakHasItsSizeFromMallocWherePagesComeInFitsAndStarts) {
    MadeUpPair made;
    WholeSoak soak = made.soak({}, MadeUpModel{}.leaking(1000));
    for (PairedStretch& stretch : soak.stretches) {
        for (const double seconds : {33, 48, 50}) {
            *stretch.new_.allocator.resident_bytes += stretch.new_.seconds > seconds ? 3e5 : 0;
        }
    }
    EXPECT_NEAR(result_in(analyse(made.record({}, {}, soak))).memory_changes.at(0).new_.bytes_per_step, 1000,
                10);
}

TEST(PairedSoak, StallsThatGrowMoreFrequentAreDrift) {
    MadeUpPair made;
    WholeSoak soak = made.soak({}, {});
    for (PairedStretch& stretch : soak.stretches) stretch.new_.pace.step_ms *= 1 + stretch.new_.seconds / 300;
    const Report report = analyse(made.record({}, {}, soak));
    EXPECT_EQ(claims_in(report).at(0), "drift new");
    EXPECT_THAT(reports::in_words(report.findings[0].summary), HasSubstr("through stalls"));
}

TEST(PairedSoak, DriftThatBothShareIsReportedAsSuch) {
    MadeUpPair made;
    const MadeUpModel aging = MadeUpModel::decaying(0.8);
    WholeSoak soak = made.soak(aging, aging);
    soak.trials = {{0, Whose::base, made.trial(Intervention::replay, 1.8)}};
    const Report report = analyse(made.record({}, {}, soak));
    EXPECT_THAT(claims_in(report), ElementsAre("drift both"));
    EXPECT_EQ(result_in(report).drifts.at(0).verdict, Verdict::same);
}

TEST(PairedSoak, AStepsCountsAreNotSuspectedWhereANewKernelHasTheChange) {
    const auto causes_with = [](const char* new_impl) {
        MadeUpPair made;
        made.plan.duration_ms.reset();
        Record record{{Header{.command = "compare"}, made.plan}};
        for (int i = 0; i < 12; ++i) {
            Pair pair = made.pair({}, {[](double) { return 0.3; }});
            pair.base.parts[2].impl = "jit";
            pair.new_.parts[2].impl = new_impl;
            pair.base.probes[timed::step].allocations = 100;
            pair.new_.probes[timed::step].allocations = 400;
            record.entries.emplace_back(pair);
        }
        const Finding finding = analyse(record).findings.at(0);
        std::vector<std::string> names;
        for (const Cause& cause : finding.causes) names.push_back(cause.cause);
        return names;
    };
    EXPECT_THAT(causes_with("jit"), ElementsAre("allocator"));
    EXPECT_THAT(causes_with("gemm"), ElementsAre("implementation"));
}

TEST(PairedSoak, WhatHelpsBothSidesIsNotBlamedForTheDriftOfOne) {
    const auto status_of_denormals = [](double gain_on_base) {
        MadeUpPair made;
        WholeSoak soak = made.soak({}, MadeUpModel::decaying(0.1));
        soak.trials = {{0, Whose::new_, made.trial(Intervention::flush, 1.1)},
                       {0, Whose::base, made.trial(Intervention::flush, gain_on_base)}};
        const std::vector<Cause> causes = analyse(made.record({}, {}, soak)).findings.at(0).causes;
        return std::ranges::find(causes, "denormals", &Cause::cause)->status;
    };
    EXPECT_EQ(status_of_denormals(1), Status::confirmed);
    EXPECT_EQ(status_of_denormals(1.1), Status::ruled_out);
}

TEST(PairedSoak, ASlightLeakIsNotBlamedForADecayBesideIt) {
    const auto status_of_leak = [](double bytes_per_step) {
        MadeUpPair made;
        WholeSoak soak = made.soak({}, MadeUpModel::decaying(0.1).leaking(bytes_per_step));
        const AllocatorState& late = soak.stretches.back().new_.allocator;
        const MemoryTrial release{late, late, late, soak.stretches.front().new_.allocator};
        soak.trials = {{0, Whose::new_, made.trial(Intervention::restart, 1.1)},
                       {0, Whose::base, made.trial(Intervention::restart, 1)},
                       {0, Whose::new_, std::nullopt, release}};
        const std::vector<Cause> causes = analyse(made.record({}, {}, soak)).findings.at(0).causes;
        return std::ranges::find(causes, "leak", &Cause::cause)->status;
    };
    EXPECT_EQ(status_of_leak(1e3), Status::not_measurable);
    EXPECT_EQ(status_of_leak(1e5), Status::suspected);
}

TEST(PairedSoak, ALeakIsTheNewSidesOnlyIfTheBaseLacksIt) {
    const Report report = MadeUpPair().compare({}, MadeUpModel().leaking(1000));
    EXPECT_THAT(claims_in(report), ElementsAre("memory new"));
    const MemoryChange& change = result_in(report).memory_changes.at(0);
    EXPECT_NEAR(change.new_.bytes_per_step, 1000, 5);
    EXPECT_EQ(change.base.bytes_per_step, 0);
    EXPECT_EQ(change.new_.peak_bytes, 103e6);
    const MadeUpModel leaky = MadeUpModel().leaking(1000);
    EXPECT_THAT(claims_in(MadeUpPair().compare(leaky, leaky)), ElementsAre("memory both"));
    EXPECT_THAT(claims_in(MadeUpPair().compare(leaky, MadeUpModel().leaking(3000))),
                ElementsAre("memory new"));
    EXPECT_THAT(claims_in(MadeUpPair().compare(leaky, {})), ElementsAre("improvement base"));
}

TEST(PairedSoak, ACacheThatFillsIsNoLeakAndMemoryThatGrowsUnevenlyIsNotVouchedFor) {
    const Report cached = MadeUpPair().compare(
        {}, {.kept_bytes = [](double seconds) { return 4e6 * std::min(seconds, 25.0); }});
    ASSERT_THAT(claims_in(cached), ElementsAre("environment"));
    EXPECT_THAT(reports::in_words(cached.findings[0].summary),
                HasSubstr("peaks at 191 MiB, against 95.4 MiB"));
    const Report uneven = MadeUpPair().compare(
        {}, {.kept_bytes = [](double seconds) { return 5e7 * std::floor(seconds / 17); }});
    EXPECT_THAT(claims_in(uneven), IsEmpty());
    EXPECT_EQ(uneven.unjudged.at(0).reason, Unjudged::Reason::probably_leaks);
}

TEST(PairedSoak, OneWithTooFewStretchesIsNotJudged) {
    EXPECT_EQ(MadeUpPair().compare({}, {}, 1).unjudged.at(0).reason, Unjudged::Reason::too_short);
}

TEST(PairedSoak, StopsEarlyForSureDriftAndGivesALeakAMinute) {
    const auto stops = [](const MadeUpModel& changed, double seconds, bool is_known_slower = false) {
        MadeUpPair made;
        const WholeSoak soak = made.soak({}, changed, seconds);
        return may_stop_early(PairedSoakView(soak), made.plan, is_known_slower);
    };
    EXPECT_FALSE(stops({}, 60));
    EXPECT_TRUE(stops({}, 5, true));
    EXPECT_TRUE(stops(MadeUpModel::decaying(0.2), 12));
    EXPECT_FALSE(stops(MadeUpModel().leaking(1e4), 30, true));
    EXPECT_TRUE(stops(MadeUpModel().leaking(1e4), 60));
}

TEST(PairedSoak, ARecordWhoseStretchesLackAPartIsDamaged) {
    MadeUpPair made;
    WholeSoak soak = made.soak({}, {}, 5);
    soak.stretches.back().part_log_ratios.pop_back();
    EXPECT_THAT(message_of<InputError>([&] { analyse(made.record({}, {}, soak)); }), HasSubstr("damaged"));
}

/// Commit 11 brings a leak, and 23 a decay.
MadeUpModel model_at(int commit) {
    MadeUpModel model = MadeUpModel::decaying(commit >= 23 ? 0.06 : 0);
    model.kept_bytes = [=](double seconds) { return (commit >= 11 ? 5e4 * seconds : 0); };
    return model;
}

/// In the first `disturbed` soaks, the bad end's decay is half hidden by slow swings.
Report bisect_32_commits(int disturbed = 0) {
    MadeUpPair made;
    BisectPlan plan{{"0"}, {}, {{timed::step}}, 30'000};
    for (int i = 1; i <= 32; ++i) plan.commits.push_back({std::to_string(i), "", {std::to_string(i - 1)}});
    Record record{{Header{.command = "bisect"}, made.plan, plan}};
    search_commits(made.plan, plan, [&](const SampleRequest& wanted) {
        const MadeUpModel base = model_at(std::stoi(wanted.base));
        MadeUpModel changed = model_at(std::stoi(wanted.commit));
        if (wanted.soak_ms && disturbed-- > 0) {
            changed.late_ms = [](double seconds) { return seconds / 100 + std::cos(seconds * 0.42); };
        }
        BisectSample sample{wanted.stage, wanted.base, wanted.commit};
        if (wanted.soak_ms) sample.soak = made.soak(base, changed, *wanted.soak_ms / 1000);
        if (!wanted.soak_ms) sample.pair = made.pair(base, changed);
        record.entries.emplace_back(sample);
        return sample;
    });
    record.entries.emplace_back(End{});
    return analyse(record);
}

TEST(PairedSoak, ABisectionSoaksTheEndsAgainForALikelyDriftAndSaysIfItStaysOpen) {
    const Report settled = bisect_32_commits(1);
    EXPECT_THAT(claims_in(settled), ElementsAre("memory new 11", "drift new 23"));
    EXPECT_THAT(settled.unresolved, IsEmpty());
    EXPECT_EQ(settled.as<BisectResult>()->ends.drifts.at(0).verdict, Verdict::slower);
    const Report open = bisect_32_commits(3);
    EXPECT_THAT(claims_in(open), ElementsAre("memory new 11"));
    EXPECT_THAT(reports::headline_of(open), testing::EndsWith("; drift is unresolved."));
}

TEST(PairedSoak, ABisectionFollowsBothALeakAndADecayWithShortSoaks) {
    const Report report = bisect_32_commits();
    EXPECT_THAT(claims_in(report), ElementsAre("memory new 11", "drift new 23"));
    const BisectResult& result = *report.as<BisectResult>();
    EXPECT_EQ(result.culprit, "11");
    EXPECT_EQ(result.also.at(0).culprit, "23");
    EXPECT_LT(result.bisect.steps.at(1).soak_seconds, 4);
    EXPECT_LT(result.also[0].bisect.steps.at(1).soak_seconds, 31);
    EXPECT_EQ(result.bisect.steps.back().soak_seconds, 60);
}

TEST(PairedSoak, AHistoryShowsTheCommitsOfBoth) {
    MadeUpPair made;
    HistoryPlan plan{.commits = {{"0"}}, .threshold = 0.01};
    Named<HistorySeries> all;
    for (int commit = 1; commit <= 32; ++commit) {
        plan.commits.push_back({std::to_string(commit)});
        made.plan.base.commit = "0";
        for (const Timing& timing : timings_in(made.record({}, {}, made.soak({}, model_at(commit))))) {
            HistorySeries& series = all[timing.pass];
            std::tie(series.case_, series.pass) = std::tie(timing.case_, timing.pass);
            series.add(plan.commits.size() - 1, timing.ms, timing.impl);
            if (timing.link) series.links.push_back(*timing.link);
        }
    }
    EXPECT_THAT(all.names(), ElementsAre("step", "step:drift:60s", "step:memory", "step:peak"));
    Record record{{Header{.command = "history"}, plan}};
    for (const auto& [pass, series] : all) record.entries.emplace_back(series);
    const Report report = analyse(record);
    ASSERT_THAT(claims_in(report), ElementsAre("drift new 23", "memory new 11"));
    EXPECT_EQ(reports::in_words(report.findings[1].summary),
              "memory changed at 11: each step keeps 1000 B, against nothing before");
}

}  // namespace
}  // namespace backlash::analyzers
