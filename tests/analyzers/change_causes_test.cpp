// Why a pass is slower, and what the setting of a comparison says.

#include <functional>

#include "analyzers/analysis.hpp"
#include "analyzers/changes/differences.hpp"
#include "analyzers/machine/environment.hpp"
#include "base/text.hpp"
#include "reports/wording/wording.hpp"
#include "tests/support/scratch.hpp"

namespace backlash::analyzers {
namespace {

/// Twelve pairs, in which a pass of 1 ms becomes one of 2 ms.
Record doubled(const std::function<void(Pair&)>& add_more) {
    Record record{{Header{.command = "compare"}, ComparePlan{.base = {.kind = SideKind::worker},
                                                             .new_ = {.kind = SideKind::worker},
                                                             .cases = {{.id = "case"}},
                                                             .passes = 1}}};
    for (int i = 0; i < 12; ++i) {
        Pair pair{.seconds = 0.1};
        pair.base.side.turns["fwd"].add({{1}});
        pair.new_.side.turns["fwd"].add({{2 + 0.001 * i}});
        add_more(pair);
        record.entries.emplace_back(pair);
    }
    record.entries.emplace_back(End{});
    return record;
}

/// Shares of two threads' time. What they leave is spent at barriers.
TeamProfile team(double kernel, double packing, double unnamed) {
    const double busy_ms = 200 * (kernel + packing + unnamed);
    return {.functions = {{{FrameKind::generated, "brgemm"}, 200 * kernel},
                          {{FrameKind::generated, "copy_b"}, 200 * packing},
                          {Frame{}, 200 * unnamed}},
            .busy_ms = {std::min(busy_ms, 100.0), std::max(busy_ms - 100, 0.0)},
            .ms = 100,
            .samples = 50};
}

Finding between(const TeamProfile& base, const TeamProfile& changed) {
    return analyse(
               doubled([&](Pair& pair) { pair.profiles["fwd"] = {.base_team = base, .new_team = changed}; }))
        .findings.at(0);
}

std::vector<std::string> causes_of(const Finding& finding) {
    std::vector<std::string> causes;
    causes.reserve(finding.causes.size());
    for (const Cause& cause : finding.causes) causes.push_back(cause.cause + " " + name_of(cause.status));
    return causes;
}

std::string all_said_in(const Report& report) {
    std::string said;
    for (const Finding& finding : report.findings) said += reports::in_words(finding.summary) + "\n";
    return said;
}

TEST(ChangeCauses, ThePartThatGainedTheLostTimeIsSuspected) {
    const Finding packs = between(team(1, 0, 0), team(0.5, 0.5, 0));
    EXPECT_THAT(causes_of(packs), ElementsAre("reorders suspected"));
    EXPECT_NEAR(packs.time.value().packing, 0.5, 1e-9);
    EXPECT_NEAR(packs.base_time.value().generated, 1, 1e-9);

    const Finding waits = between(team(1, 0, 0), team(0.5, 0, 0));
    EXPECT_THAT(causes_of(waits), ElementsAre("threading suspected"));
    EXPECT_EQ(waits.time.value().balance, 0.5);
}

TEST(ChangeCauses, NoPartIsSuspectedIfAllGrewOrOneOnlyGotItsName) {
    EXPECT_THAT(causes_of(between(team(0.3, 0.7, 0), team(0.3, 0.7, 0))), IsEmpty());
    EXPECT_THAT(causes_of(between(team(0.3, 0, 0.7), team(0.65, 0.35, 0))), IsEmpty());
}

TEST(ChangeCauses, AnExperimentConfirmsOrRulesOutByWhatItLeaves) {
    const auto after = [](double left) {
        Record record = doubled([](Pair& pair) {
            pair.base.side.plan["fwd"].impl = "jit:avx2";
            pair.new_.side.plan["fwd"].impl = "ref:any";
        });
        ChangeTrial trial{.pass = "fwd", .what = Leveller::implementation};
        for (int i = 0; i < 8; ++i) trial.ratios.push_back(left + 0.001 * i);
        record.entries.emplace_back(trial);
        return causes_of(analyse(record).findings.at(0));
    };
    EXPECT_THAT(after(1.05), ElementsAre("implementation confirmed"));
    EXPECT_THAT(after(1.6), ElementsAre("implementation suspected"));
    EXPECT_THAT(after(1.95), ElementsAre("implementation " + name_of(Status::ruled_out)));
}

TEST(ComparisonSetting, AContendedMachineIsNamed) {
    const auto with_waiting = [](double share) {
        return all_said_in(analyse(doubled([&](Pair& pair) { pair.waiting = share; })));
    };
    EXPECT_THAT(with_waiting(0.4), HasSubstr("threads waited for a CPU 40%"));
    EXPECT_THAT(with_waiting(0.05), Not(HasSubstr("contended")));
}

TEST(ComparisonSetting, CopiesOfOneOpenMpDoNotDiffer) {
    ComparePlan plan{.base = {.kind = SideKind::worker}, .new_ = {.kind = SideKind::worker}};
    plan.base.worker = {.openmp = {"/a/libgomp.so.1"}};
    plan.new_.worker = {.openmp = {"/b/libgomp.so.1"}};
    plan.base.openmp_build = plan.new_.openmp_build = "one";
    EXPECT_THAT(setting_differences(plan), IsEmpty());
    plan.new_.openmp_build = "another";
    EXPECT_EQ(setting_differences(plan).size(), 1);
}

TEST(ComparisonSetting, EmulatedBf16IsNamed) {
    const auto notes = [](const char* isa, const char* id) {
        Report report;
        report.context.worker.emplace().library.isa = isa;
        note_emulation({{.id = id, .passes = {{"fwd", {}}}}}, report);
        return all_said_in(report);
    };
    EXPECT_THAT(notes("avx512_core", "ip:ic4oc4,dt=bf16"), HasSubstr("emulates"));
    EXPECT_EQ(notes("avx512_core_bf16", "ip:ic4oc4,dt=bf16"), "");
    EXPECT_EQ(notes("avx512_core", "ip:ic4oc4"), "");
}

}  // namespace
}  // namespace backlash::analyzers
