#include <gmock/gmock.h>

#include <random>

#include "analyzers/analysis.hpp"

namespace backlash::analyzers {
namespace {

/// The milliseconds that each function takes in a step.
using MadeUpCode = Named<double>;

SampledCode sample_code(const MadeUpCode& code, const char* file, std::mt19937& random) {
    constexpr double sample_ms = 0.04;  // one every 4 ms, over a hundred steps
    SampledCode sampled{.frames = {{FrameKind::python, "<module>", {}, file, 1}}};
    for (const auto& [name, ms] : code) {
        const int count = std::poisson_distribution(ms / sample_ms)(random);
        sampled.stacks.push_back({{0, static_cast<int>(sampled.frames.size())}, count * sample_ms});
        sampled.frames.push_back(
            {FrameKind::python, name, {}, file, 10 * static_cast<int>(sampled.frames.size())});
        sampled.samples += count;
    }
    return sampled;
}

Record record_of_jobs(const MadeUpCode& base, const MadeUpCode& changed, unsigned seed = 1) {
    std::mt19937 random(seed);
    const SideInfo side{.kind = SideKind::command};
    Record record{{Header{.command = "compare"}, ComparePlan{side, side, {{.id = "job"}}, 1, 0.01}}};
    const auto run_of = [&](const MadeUpCode& code) {
        double ms = 0;
        for (const auto& [name, own] : code) ms += own * std::normal_distribution(1.0, 0.002)(random);
        SideRun run{.job = JobRun{.losses = {2.3, 2.2}}};
        run.side.turns[timed::step].add({{ms}});
        return run;
    };
    for (int pair = 0; pair < 30; ++pair) {
        record.entries.emplace_back(Pair{
            .base = run_of(base),
            .new_ = run_of(changed),
            .seconds = 1,
            .pacing = Pacing::steps,
            .profiles = {{timed::step,
                          {sample_code(base, "old.py", random), sample_code(changed, "new.py", random)}}}});
    }
    record.entries.emplace_back(End{});
    return record;
}

std::vector<std::string> functions_named(const MadeUpCode& base, const MadeUpCode& changed,
                                         unsigned seed = 1) {
    std::vector<std::string> names;
    for (const Finding& finding : analyse(record_of_jobs(base, changed, seed)).findings) {
        for (const Place& place : finding.where) {
            names.push_back(name_of(finding.kind) + " " + place.function.value());
        }
    }
    return names;
}

const MadeUpCode usual_code{{"learn", 80}, {"load", 18}, {"augment", 2}};

TEST(CodeChange, ARegressionIsSplitAmongTheFunctionsThatGrew) {
    const Finding finding =
        analyse(record_of_jobs(usual_code, {{"learn", 80}, {"load", 20}, {"augment", 8}})).findings.at(0);
    ASSERT_EQ(finding.where.size(), 2);
    EXPECT_EQ(std::tuple(finding.where[0].function, finding.where[0].file, finding.where[0].line),
              std::tuple("augment", "new.py", 30));
    EXPECT_NEAR(finding.where[0].share, 0.75, 0.05);
    EXPECT_EQ(finding.where[1].function, "load");
}

TEST(CodeChange, AFunctionThatGrewIsNotedWhereTheWholeIsTheSame) {
    EXPECT_THAT(functions_named(usual_code, {{"learn", 80}, {"load", 18}, {"augment", 2.5}}),
                testing::ElementsAre("hotspot augment"));
}

TEST(CodeChange, AnImprovementNamesTheFunctionThatShrank) {
    EXPECT_THAT(functions_named(usual_code, {{"learn", 80}, {"load", 12}, {"augment", 2}}),
                testing::ElementsAre("improvement load"));
}

TEST(CodeChange, CostThatWasRenamedMovedOrSplitIsNoFinding) {
    for (const MadeUpCode& changed :
         {MadeUpCode{{"learn", 80}, {"read", 18}, {"augment", 2}},
          MadeUpCode{{"learn", 80}, {"load", 13}, {"augment", 7}},
          MadeUpCode{{"learn", 80}, {"read", 11}, {"decode", 7}, {"augment", 2}}}) {
        EXPECT_THAT(functions_named(usual_code, changed), testing::IsEmpty());
    }
    EXPECT_THAT(functions_named(usual_code, {{"learn", 80}, {"read", 18}, {"augment", 6}}),
                testing::ElementsAre("regression augment"));
}

TEST(CodeChange, APythonThatNamesNoClassesHasTheSameFunctions) {
    const Report report =
        analyse(record_of_jobs(usual_code, {{"Net.learn", 80}, {"Data.load", 18}, {"Data.augment", 6}}));
    const CodeChange& code = report.as<CompareResult>()->code_changes.at(0);
    ASSERT_EQ(code.functions.size(), 1);
    EXPECT_EQ(code.functions[0].function, "Data.augment");
    EXPECT_NEAR(code.functions[0].change_ms, 4, 0.3);
    EXPECT_EQ(code.stacks.size(), 3);
}

TEST(CodeChange, FunctionsOfOneNameAreToldApartByTheirFiles) {
    Record record = record_of_jobs(usual_code, {{"learn", 80}, {"load", 18}, {"augment", 6}});
    for (Entry& entry : record.entries) {
        auto* pair = std::get_if<Pair>(&entry);
        if (pair == nullptr) continue;
        for (SampledCode* code : {&pair->profiles[timed::step].base, &pair->profiles[timed::step].new_}) {
            for (Frame& frame : code->frames) frame.file = std::exchange(frame.function, "__call__") + ".py";
        }
    }
    EXPECT_EQ(analyse(record).findings.at(0).where.at(0).file, "augment.py");
}

TEST(CodeChange, IdenticalSidesHardlyEverNameAFunction) {
    MadeUpCode many;
    for (int function = 1; function <= 20; ++function) many["f" + std::to_string(function)] = function / 2.0;
    std::size_t named = 0;
    for (unsigned seed = 1; seed <= 40; ++seed) named += functions_named(many, many, seed).size();
    EXPECT_LE(named, 1);
}

TEST(CodeChange, OtherLossesAreNotedWithWhetherTheBaseRepeatsItsOwn) {
    Record record = record_of_jobs(usual_code, usual_code);
    std::get<Pair>(record.entries[2]).new_.job->losses[1] = 2.5;
    const auto noted = [&] { return *find_in<seen::OtherLosses>(analyse(record).findings.at(0).summary); };
    EXPECT_EQ(std::pair(noted().pass, noted().by_chance), std::pair(std::size_t{2}, false));
    std::get<Pair>(record.entries[3]).base.job->losses[0] = 2.4;
    EXPECT_TRUE(noted().by_chance);
}

}  // namespace

}  // namespace backlash::analyzers
