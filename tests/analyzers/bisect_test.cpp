#include <random>

#include "analyzers/analysis.hpp"
#include "analyzers/changes/bisect/search.hpp"
#include "base/text.hpp"
#include "tests/support/scratch.hpp"

namespace backlash::analyzers {
namespace {

struct MadeUpRepository {
    std::vector<Commit> commits;
    std::map<std::string, double> factors;  // by which a commit changes the time
    std::set<std::string> broken;
    double noise = 0.01;

    MadeUpRepository() {
        for (int i = 1; i <= 64; ++i) commits.push_back({std::to_string(i), "", {std::to_string(i - 1)}});
    }

    double ms_at(const std::string& id) const {
        std::set<std::string> ancestors{id};
        double ms = 1;
        for (auto commit = commits.rbegin(); commit != commits.rend(); ++commit) {
            if (!ancestors.contains(commit->id)) continue;
            ancestors.insert(commit->parents.begin(), commit->parents.end());
            if (factors.contains(commit->id)) ms *= factors.at(commit->id);
        }
        return ms;
    }

    Report bisect(unsigned seed = 1) const {
        const ComparePlan ends{.cases = {{"layer"}}, .passes = 1};
        const BisectPlan plan{{"0"}, commits, {{"bwd"}}, 30'000};
        Record record{{Header{.command = "bisect"}, ends, plan}};
        std::mt19937 random(seed);
        const auto run = [](double ms) { return SideRun{{.turns = {{"bwd", {{ms}, ms}}}}}; };
        search_commits(ends, plan, [&](const SampleRequest& wanted) {
            BisectSample sample{wanted.stage, wanted.base, wanted.commit, 0, {}, {}, "it does not build"};
            if (!broken.contains(wanted.commit)) {
                const double luck = std::exp(noise * std::student_t_distribution(3.0)(random));
                sample.pair = {.base = run(ms_at(wanted.base)),
                               .new_ = run(ms_at(wanted.commit) * luck),
                               .seconds = 0.5};
            }
            record.entries.emplace_back(sample);
            return sample;
        });
        return analyse(record);
    }
};

std::vector<std::string> suspects_in(const Report& report) {
    std::vector<std::string> ids;
    for (const Commit& commit : report.as<BisectResult>()->bisect.suspects) ids.push_back(commit.id);
    return ids;
}

TEST(Bisection, NamesTheCulpritWhereverItIsAndNoneWhereThereIsNone) {
    for (unsigned culprit = 1; culprit <= 64; ++culprit) {
        MadeUpRepository repository;
        EXPECT_EQ(repository.bisect(culprit).as<BisectResult>()->bisect.answer, BisectAnswer::no_regression);
        repository.factors[std::to_string(culprit)] = 1.05;
        EXPECT_EQ(repository.bisect(culprit).as<BisectResult>()->culprit, std::to_string(culprit));
    }
}

TEST(Bisection, FindsAnImprovement) {
    MadeUpRepository repository;
    repository.factors["20"] = 0.8;
    const Report report = repository.bisect();
    EXPECT_EQ(report.as<BisectResult>()->culprit, "20");
    EXPECT_EQ(report.findings.at(0).kind, FindingKind::improvement);
}

TEST(Bisection, NamesAllThatCannotBeToldApart) {
    MadeUpRepository repository;
    repository.factors["33"] = 1.05;
    repository.broken = {"32", "33", "48"};
    const Report report = repository.bisect();
    EXPECT_EQ(report.as<BisectResult>()->culprit, std::nullopt);
    EXPECT_EQ(report.as<BisectResult>()->bisect.answer, BisectAnswer::one_of);
    EXPECT_THAT(suspects_in(report), ElementsAre("32", "33", "34"));
}

TEST(Bisection, BlamesNoOneCommitForASlowdownThatIsSpread) {
    MadeUpRepository repository;
    repository.factors = {{"10", 1.05}, {"50", 1.05}};
    const Report two = repository.bisect();
    EXPECT_EQ(two.as<BisectResult>()->bisect.answer, BisectAnswer::spread);
    EXPECT_THAT(suspects_in(two), ElementsAre("10", "50"));

    for (const Commit& commit : repository.commits) repository.factors[commit.id] = 1.002;
    const Report creep = repository.bisect();
    EXPECT_EQ(creep.as<BisectResult>()->bisect.answer, BisectAnswer::spread);
    EXPECT_EQ(creep.findings.at(0).commit, std::nullopt);
}

TEST(Bisection, FollowsAMergeIntoItsBranch) {
    MadeUpRepository repository;
    repository.commits = {{"a1", "", {"0"}},     {"a2", "", {"a1"}}, {"b1", "", {"0"}},
                          {"b2", "", {"b1"}},    {"b3", "", {"b2"}}, {"merge", "", {"a2", "b3"}},
                          {"tip", "", {"merge"}}};
    for (const Commit& commit : repository.commits) {
        repository.factors = {{commit.id, 1.1}};
        EXPECT_EQ(repository.bisect().as<BisectResult>()->culprit, commit.id);
    }
}

TEST(Bisection, CouldNotTellOnAMachineThatIsTooNoisy) {
    MadeUpRepository repository;
    repository.factors["20"] = 1.03;
    repository.noise = 0.5;
    EXPECT_EQ(repository.bisect().as<BisectResult>()->bisect.answer, BisectAnswer::unresolved);
}

}  // namespace
}  // namespace backlash::analyzers
