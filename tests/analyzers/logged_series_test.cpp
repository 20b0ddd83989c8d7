#include <algorithm>

#include "analyzers/analysis.hpp"
#include "reports/wording/wording.hpp"
#include "tests/support/noise.hpp"
#include "tests/support/scratch.hpp"

namespace backlash::analyzers {
namespace {

LoggedColumn in_ms(const std::string& name, Series values, std::optional<std::string> pass = {}) {
    return {name, Quantity::duration, std::move(pass), std::move(values), true};
}

LoggedSeries series_of(const std::vector<LoggedColumn>& columns) {
    return {.axis = "step", .labels = counting(columns.front().values.size()), .columns = columns};
}

Report explained(const std::vector<LoggedSeries>& all) {
    Record record{{Header{.command = "explain"}}};
    record.entries.insert(record.entries.end(), all.begin(), all.end());
    record.entries.emplace_back(End{});
    return analyse(record);
}

Curve step_to(double factor, double at = 0.5) {
    return [=](double x) { return x < at ? 1 : factor; };
}

Series quietly(const Curve& curve, unsigned seed = 1) {
    return noisy(curve, 120, 0.02, 0, seed, no_outliers);
}

TEST(LoggedSeries, NoDriftNamesWhatWasTimedAndTheSizeThatWouldHaveShown) {
    const auto headline_at = [](double noise) {
        return reports::headline_of(
            explained({series_of({in_ms("loop", noisy(flat, 200, noise, 0, 1, no_outliers))})}));
    };
    EXPECT_THAT(headline_at(0.01), testing::MatchesRegex("No drift in 'loop': none above [12]%."));
    EXPECT_THAT(headline_at(0.2), testing::MatchesRegex("No drift in 'loop': none above [12][0-9]%."));
    EXPECT_THAT(headline_at(3), testing::StartsWith("Could not tell"));
}

TEST(LoggedSeries, AFewPointsGetTheirFigures) {
    EXPECT_EQ(reports::headline_of(explained({series_of({in_ms("loop", {2000, 2400, 2600})})})),
              "Could not tell: loop has too few points to judge drift (2.00 s, 2.40 s, 2.60 s).");
}

TEST(LoggedSeries, EvaluationSaysNothingOfTraining) {
    LoggedSeries series = series_of({in_ms("eval_runtime", quietly(flat))});
    series.is_evaluation = true;
    EXPECT_THAT(reports::headline_of(explained({series})),
                testing::StartsWith("Could not tell: only evaluation"));
}

TEST(LoggedSeries, MoreWorkIsNoDriftUnlessTheThroughputFalls) {
    const LoggedColumn batch{"batch", Quantity::work, {}, noisy(step_to(3), 120, 0, 0, 1, no_outliers)};
    const auto rate = [](double slowdown) {
        return LoggedColumn{"tokens/s", Quantity::rate, {}, quietly(step_to(slowdown), 2)};
    };
    const LoggedColumn time = in_ms("time", quietly(step_to(3)));
    for (const auto& witnesses : {std::vector{batch}, {rate(1)}, {batch, rate(1)}}) {
        LoggedSeries series = series_of({time});
        series.columns.insert(series.columns.end(), witnesses.begin(), witnesses.end());
        const Report report = explained({series});
        ASSERT_EQ(report.findings.size(), 1);
        EXPECT_EQ(report.findings[0].kind, FindingKind::environment);
        EXPECT_EQ(report.findings[0].causes.at(0).cause, "workload");
    }
    EXPECT_EQ(explained({series_of({in_ms("time", quietly(step_to(6))), batch})}).findings.at(0).kind,
              FindingKind::drift);
    EXPECT_EQ(explained({series_of({time, rate(3)})}).findings.at(0).kind, FindingKind::drift);
}

TEST(LoggedSeries, ADriftBesideMoreWorkIsThatOfEachUnit) {
    const LoggedColumn batch{"batch", Quantity::work, {}, noisy(step_to(4, 0.3), 120, 0, 0, 1, no_outliers)};
    const Curve time = [](double x) { return step_to(4, 0.3)(x) * step_to(2, 0.7)(x); };
    const Finding drift = explained({series_of({in_ms("time", quietly(time)), batch})}).findings.at(0);
    EXPECT_NEAR(drift.ratio.value(), 2, 0.05);
    EXPECT_EQ(drift.onset, 85);
}

/// Of 10 ms, and with a stall of 20 ms at this chance.
LoggedSeries stalling(const Curve& chance, unsigned seed) {
    std::mt19937 random(seed);
    Series times = noisy([](double) { return 10; }, 3000, 0.03, 0, seed, no_outliers);
    for (std::size_t i = 0; i < times.size(); ++i) {
        times[i] += std::bernoulli_distribution(chance(static_cast<double>(i) / 3000))(random) ? 20 : 0;
    }
    return series_of({in_ms("time", times)});
}

TEST(LoggedSeries, StallsAreDriftWhenTheyGrowMoreFrequent) {
    int found = 0;
    int false_alarms = 0;
    for (unsigned seed = 0; seed < 20; ++seed) {
        const Report growing = explained({stalling([](double x) { return x < 0.5 ? 0.005 : 0.1; }, seed)});
        found += !growing.findings.empty() && std::abs(*growing.findings[0].ratio - 1.19) < 0.06 ? 1 : 0;
        const Report even = explained({stalling([](double) { return 0.05; }, seed)});
        false_alarms += even.findings.empty() ? 0 : 1;
        EXPECT_NEAR(even.as<LogResult>()->series.front().stalls.value().share, 0.09, 0.025);
    }
    EXPECT_GE(found, 19);
    EXPECT_EQ(false_alarms, 0);
}

TEST(LoggedSeries, NoPhaseIsBlamedForFeelingTheMachineMore) {
    const Report report = explained({series_of({in_ms("forward", quietly(step_to(1.12)), pass::fwd),
                                                in_ms("update", quietly(step_to(1.4), 2), "update")})});
    ASSERT_EQ(report.findings.size(), 1);
    EXPECT_EQ(find_in<seen::Slowdown>(report.findings[0].summary)->against, "");
    EXPECT_EQ(find_in<seen::AlsoSlower>(report.findings[0].summary)->series, "forward");
}

TEST(LoggedSeries, ASignalThatBeginsWithADoubtfulStepMakesMoreOfThemSure) {
    const auto found_with_signal_at = [](double at) {
        int found = 0;
        for (unsigned seed = 0; seed < 40; ++seed) {
            const LoggedColumn denormals{"denormals", Quantity::denormals, {}, quietly(step_to(1000, at))};
            found += explained(
                         {series_of({in_ms("time", noisy(step_to(1.14), 120, 0.06, 0.75, seed)), denormals})})
                             .findings.empty()
                         ? 0
                         : 1;
        }
        return found;
    };
    EXPECT_GE(found_with_signal_at(0.5), found_with_signal_at(0.2) + 5);
}

TEST(LoggedSeries, OneRankOfManyIsFoundAndAllOfThemAreOneFinding) {
    std::vector<LoggedSeries> one;
    std::vector<LoggedSeries> all;
    for (unsigned rank = 0; rank < 40; ++rank) {
        one.push_back(
            series_of({in_ms("rank " + std::to_string(rank), quietly(step_to(rank == 33 ? 1.5 : 1), rank))}));
        all.push_back(series_of({in_ms("rank " + std::to_string(rank), quietly(step_to(1.5), rank))}));
    }
    EXPECT_THAT(reports::headline_of(explained(one)), testing::StartsWith("Drift: rank 33 became"));
    EXPECT_EQ(explained(one).findings.size(), 1);
    EXPECT_EQ(explained(all).findings.size(), 1);
}

}  // namespace
}  // namespace backlash::analyzers
