#include <fmt/chrono.h>

#include <cmath>

#include "tests/readers/reading.hpp"

namespace backlash::readers {
namespace {

Quantity quantity_of(const char* name, const std::function<double(int)>& seconds, int first = 1) {
    return series_of(lines_for(24,
                               [&](int i) {
                                   return fmt::format("epoch {} {} {:.2f} s", i + first - 1, name,
                                                      seconds(i));
                               }))
        .columns.at(0)
        .quantity;
}

TEST(Clock, IsToldFromADurationThatGrows) {
    EXPECT_THAT(values_of(series_of("Epoch 1 took 80 s\nEpoch 2 took 160 s\nEpoch 3 took 240 s\n")),
                Each(80'000));
    EXPECT_EQ(quantity_of(
                  "took", [](int i) { return 80.0 * (i + 99); }, 100),
              Quantity::clock);
    EXPECT_EQ(quantity_of("elapsed", [](int i) { return 5000.0 + i; }), Quantity::clock);
    EXPECT_EQ(quantity_of("time", [](int i) { return 80.0 * ((i - 1) % 12 + 1); }), Quantity::clock);
    EXPECT_EQ(quantity_of("time", [](int i) { return 80.0 + 2 * i; }), Quantity::duration);
    EXPECT_EQ(quantity_of("elapsed", [](int i) { return i < 12 ? 80.0 : 10.0 * i; }), Quantity::duration);
    EXPECT_EQ(quantity_of("time", [](int i) { return (i - 1) % 4 + 1; }), Quantity::duration);
}

TEST(Clock, MayStartAgainWithEachEpochIfItsNameSaysThatItIsOne) {
    EXPECT_EQ(quantity_of("elapsed", [](int i) { return 5.0 * ((i - 1) % 5 + 1); }), Quantity::clock);
}

TEST(Clock, ThatCouldBeADurationIsMarked) {
    const auto growth = [](const std::string& name) {
        const std::string log =
            lines_for(21, [&](int i) { return fmt::format("epoch {} {} {}s", i, name, 57 + 3 * i); });
        return series_of(log).columns.at(0).growth_if_duration;
    };
    EXPECT_EQ(growth("total time"), 2);
    EXPECT_EQ(growth("elapsed"), std::nullopt);
}

/// How often each of 50 seeded logs is read as a clock, as a duration, or as either.
std::array<int, 3> readings_of(const char* name, const std::function<double(int, int)>& seconds) {
    constexpr int logs = 50;
    std::array<int, 3> counts{};
    for (int run = 0; run < logs; ++run) {
        const LoggedColumn column =
            series_of(lines_for(30, [&](int step) {
                return fmt::format("step {} {} {:.2f} s", step, name, seconds(step, 30 * run));
            })).columns.at(0);
        ++counts.at(column.growth_if_duration ? 2 : column.quantity == Quantity::clock ? 0 : 1);
    }
    return counts;
}

TEST(Clock, KeepsTheNoiseOfEachStepAndADurationDoesNot) {
    const auto clock_with = [](double pause) {
        return [=](int step, int seed) {
            double seconds = 120;  // a slow first step
            for (int i = 1; i <= step; ++i) seconds += 30 * jitter(seed + i, 0.05) + (i % 4 == 0 ? pause : 0);
            return seconds;
        };
    };
    EXPECT_THAT(readings_of("time", clock_with(0)), ElementsAre(testing::Ge(47), 0, testing::_));
    EXPECT_THAT(readings_of("time", clock_with(8)), ElementsAre(testing::Ge(47), 0, testing::_));
    const auto growing = [](int step, int seed) { return (4 + 30 * step) * jitter(seed + step, 0.015); };
    EXPECT_THAT(readings_of("took", growing), ElementsAre(0, testing::Ge(47), testing::_));
}

TEST(Clock, MayChangeItsUnitAndItsLastDigit) {
    const auto paces_with = [](const char* name, double pace,
                               const std::function<std::string(double)>& print) {
        const LoggedSeries series = series_of(
            lines_for(500, [&](int i) { return fmt::format("step {} {}: {}", i, name, print(pace * i)); }));
        EXPECT_EQ(series.columns.at(0).quantity, Quantity::clock);
        EXPECT_GT(values_of(series).size(), 12);
        return values_of(series);
    };
    const auto in_parts = [](double seconds) {
        const int whole = static_cast<int>(seconds);
        return seconds < 1      ? fmt::format("{:.0f}ms", 1000 * seconds)
               : seconds < 60   ? fmt::format("{:.3g}s", seconds)
               : seconds < 3600 ? fmt::format("{}m {}s", whole / 60, whole % 60)
                                : fmt::format("{}h {}m", whole / 3600, whole / 60 % 60);
    };
    for (const double pace : {0.031, 0.37, 23.0}) {
        EXPECT_THAT(paces_with("total", pace, in_parts), Each(DoubleNear(1000 * pace, 100 * pace)));
    }
    const auto in_one_unit = [](double seconds) {
        return seconds < 60     ? fmt::format("{:.1f}s", seconds)
               : seconds < 3600 ? fmt::format("{:.1f}m", seconds / 60)
                                : fmt::format("{:.1f}h", seconds / 3600);
    };
    EXPECT_THAT(paces_with("elapsed", 17, in_one_unit), Each(DoubleNear(17'000, 1700)));
}

TEST(Clock, OfAFewValuesIsInDoubtIfItsNameSaysOtherwise) {
    const std::string log = "Epoch 1 took 20 s\nEpoch 2 took 41 s\nEpoch 3 took 59 s\nEpoch 4 took 80 s\n";
    EXPECT_EQ(series_of(log).columns.at(0).growth_if_duration, 4);
    EXPECT_EQ(series_of(log, {.quantity = Quantity::clock}).columns.at(0).growth_if_duration, std::nullopt);
}

TEST(Clock, IsOneInEveryRunOrInNone) {
    for (const char* line : {"epoch {1} time {2:.2f} s", "seed {0} epoch {1} time {2:.2f} s"}) {
        // Alone, the first run would pass for a clock. In the others the time falls now and then.
        const Reading reading = reading_of(lines_for(36, [&](int i) {
            const int epoch = (i - 1) % 12 + 1;
            return fmt::format(fmt::runtime(line), (i - 1) / 12, epoch,
                               (3 + epoch) * (i <= 12 ? 1 : 1 + 0.2 * (i % 2)));
        }));
        ASSERT_EQ(reading.series.size(), 3);
        for (const LoggedSeries& run : reading.series) {
            EXPECT_EQ(run.columns.at(0).quantity, Quantity::duration);
        }
    }
}

/// Of steps that take 200 ms, and twice that after the 80th.
double mean_seconds(int steps, double start) {
    for (int i = 1; i <= steps; ++i) start += (i > 80 ? 0.4 : 0.2) * jitter(i, 0.05);
    return start / steps;
}

TEST(RunningMean, GivesTheTimeOfEachStep) {
    const auto expect_steps = [](const char* line, double start, int first) {
        const std::vector<double> times = values_of(series_of(lines_for(120, [&](int i) {
            return fmt::format(fmt::runtime(line), i + first - 1, mean_seconds(i, start),
                               1 / mean_seconds(i, start));
        })));
        EXPECT_NEAR(times.at(times.size() / 4), 200, 20) << line;
        EXPECT_NEAR(times.back(), 400, 40) << line;
    };
    expect_steps("step {0} time {1:.5f} s", 0, 1);
    expect_steps("step {0} time {1:.5f} s", 30, 0);
    expect_steps("step {0} {2:.3f} it/s", 30, 1);
    expect_steps("step {0} mean step time {1:.3f} s", 0, 1);
}

TEST(RunningMean, IsNotAMeanOfEachLinesOwnStepsNorAWarmUp) {
    const auto expect_as_printed = [](const std::function<double(int)>& ms) {
        std::vector<double> printed;
        const std::string log = lines_for(60, [&](int i) {
            return fmt::format("step {} avg time {:.3f} ms", i, printed.emplace_back(ms(i)));
        });
        EXPECT_THAT(values_of(series_of(log)), Pointwise(DoubleNear(1e-3), printed));
    };
    expect_as_printed([](int i) { return (200 + 3 * i) * jitter(i, 0.003); });
    expect_as_printed([](int i) { return 200 + 80 * std::exp(-i / 6.0); });
}

std::tm date_after(double seconds) {
    constexpr std::time_t before_midnight = 1'743'465'000;  // of 31 March
    return fmt::gmtime(before_midnight + static_cast<std::time_t>(seconds));
}

TEST(Clock, IsProvedOrDisprovedByDateStamps) {
    const auto column_with = [](const char* name, const std::function<double(int)>& stamp) {
        return series_of(lines_for(9,
                                   [&](int i) {
                                       return fmt::format("{:%F %T} epoch {} {} {} s", date_after(stamp(i)),
                                                          i, name, 60 * i);
                                   }))
            .columns;
    };
    const auto growing = column_with("elapsed", [](int i) { return 30 * i * (i + 1); });
    ASSERT_EQ(growing.size(), 1);
    EXPECT_EQ(growing[0].quantity, Quantity::duration);
    EXPECT_THAT(column_with("took", [](int i) { return 60 * i; }).at(0).values, Each(60'000));
    // The stamps of a log that was played back fit neither.
    EXPECT_EQ(column_with("elapsed", [](int i) { return i; }).at(0).quantity, Quantity::clock);
}

TEST(RunningMean, GivesWayToDateStamps) {
    const LoggedSeries series = series_of(lines_for(160, [](int i) {
        return fmt::format("{:%F %T} iter: {} time: {:.4f} data_time: 0.0031",
                           date_after(100 * i * mean_seconds(i, 0)), 100 * i, mean_seconds(i, 0));
    }));
    EXPECT_EQ(series.columns.size(), 2);
    EXPECT_EQ(series.columns.at(0).name, "time between lines");
    EXPECT_NEAR(values_of(series).back(), 400, 30);
}

TEST(Metric, InSecondsIsLeftOutIfTheJobCannotHaveTakenThatLong) {
    const auto names_in = [](const char* line) {
        std::vector<std::string> names;
        const LoggedSeries series = series_of(lines_for(30, [&](int i) {
            return fmt::format(fmt::runtime(line), date_after(3 * i), i, (9 + 2 * i) * jitter(i, 0.2));
        }));
        for (const LoggedColumn& column : series.columns) names.push_back(column.name);
        return names;
    };
    EXPECT_THAT(names_in("episode {1} flight time {2:.1f}s step time 0.21s"), ElementsAre("step time"));
    EXPECT_THAT(names_in("{0:%F %T} episode {1} flight time {2:.1f}s"), ElementsAre("time between lines"));
    EXPECT_THAT(names_in("step {1} loading time {2:.1f}s step time 0.21s"),
                ElementsAre("loading time", "step time"));
    EXPECT_THAT(names_in("step {1} shuffle time {2:.1f}ms step time 0.21s"),
                ElementsAre("shuffle time", "step time"));
}

TEST(Clock, GoesByARateBesideItOrElseAsks) {
    const auto log_with = [](const std::function<std::string(int)>& rest) {
        return lines_for(7,
                         [&](int i) { return fmt::format("epoch {} took {} s{}", i, 30 + 80 * i, rest(i)); });
    };
    const std::string steady = log_with([](int) { return ", 50.0 img/s"; });
    EXPECT_EQ(series_of(steady).columns.at(0).quantity, Quantity::clock);
    EXPECT_EQ(series_of(steady).columns.at(0).growth_if_duration, std::nullopt);
    const std::string falling =
        log_with([](int i) { return fmt::format(", {:.2f} img/s", 5500.0 / (30 + 80 * i)); });
    EXPECT_EQ(series_of(falling).columns.at(0).quantity, Quantity::duration);
    EXPECT_EQ(series_of(log_with([](int) { return ""; })).columns.at(0).growth_if_duration, 590.0 / 110);

    const LoggedSeries told = series_of(steady, {.quantity = Quantity::duration});
    EXPECT_EQ(values_of(told).back(), 590'000);
    EXPECT_EQ(told.columns.at(1).quantity, Quantity::rate);
}

TEST(Clock, IsNeverATimeForOneStep) {
    const auto log = lines_for(9, [](int i) { return fmt::format("step {0} {0}000 ms/step", i); });
    EXPECT_EQ(series_of(log).columns.at(0).quantity, Quantity::duration);
}

class StampedLine : public testing::TestWithParam<const char*> {};

TEST_P(StampedLine, IsAClockAcrossMidnightAndTheEndOfAMonth) {
    const LoggedSeries series = series_of(lines_for(12, [](int i) {
        return fmt::format(fmt::runtime(GetParam()), date_after(100 * i), 10 * i, 1'743'465'000 + 100 * i);
    }));
    EXPECT_EQ(series.labels.back(), 120);
    EXPECT_THAT(values_of(series), Pointwise(DoubleNear(1e-3), std::vector<double>(11, 10'000)));
}

INSTANTIATE_TEST_SUITE_P(
    Loggers, StampedLine,
    testing::Values("{0:%F %T},250 - INFO - step {1} loss 0.3",
                    "I{0:%m%d %T}.120044 311 train.py:8] step={1} loss=0.3",
                    "{0:%b %e %T} node03 python[12]: step {1} loss 0.3",
                    "{0:%a %b %e %T %Y} Iteration {1}, loss = 0.3", "{0:%T} step {1} loss 0.3",
                    "[{0:%T}] [{1}]\ttrain-rmse:0.31", "[{0:%m/%d %T} d2.utils]: iter: {1}",
                    "{0:%m/%d/%Y %I:%M:%S %p} step {1}", "{0:%d.%m.%Y %T} step {1}",
                    "{0:%FT%T}.1234567Z step {1} loss 0.3", R"({{"time": "{0:%FT%T}+02:00", "step": {1}}})",
                    R"({{"step": {1}, "timestamp": {2}.5}})", "{2}.125 step {1} loss 0.3",
                    "[rank0]:{0:%F %T} step {1}, ETA 2025-04-09 10:00:00"));

TEST(Stamps, CountWholeDays) {
    const auto log =
        lines_for(5, [](int i) { return fmt::format("{:%F %T} epoch {}", date_after(180'000 * i), i); });
    EXPECT_THAT(values_of(series_of(log)), ElementsAre(180e6, 180e6, 180e6, 180e6));
}

TEST(Stamps, OfBufferedOutputTimeItsLumps) {
    const LoggedSeries series = series_of(lines_for(400, [](int i) {
        return fmt::format("{:%FT%T}.{:07}Z step {} loss 0.3", date_after(20 * std::floor((i - 1) / 40.0)),
                           (i - 1) % 40 * 100, i);
    }));
    EXPECT_THAT(values_of(series), are_near(std::vector<double>(9, 500)));
}

TEST(Stamps, TimeNoBuildAndNoForecastButBeatTheTimeOfACheckpoint) {
    const auto log_of = [](const char* line) {
        return lines_for(12, [&](int i) { return fmt::format(fmt::runtime(line), date_after(60 * i), i); });
    };
    EXPECT_TRUE(reading_of(log_of("{:%FT%T}.0Z [{}/12] Building CXX object")).lack);
    EXPECT_THAT(values_of(series_of(lines_for(40,
                                              [](int i) {
                                                  return fmt::format(
                                                      "{:%F %T} step {} loss 0.3{}", date_after(60 * i), i,
                                                      i % 4 == 0 ? "\nread a shard in 0.2 s" : "");
                                              }))),
                Each(60'000));
    EXPECT_TRUE(reading_of(log_of("step {1} loss 0.3 ETA: {0:%F %T}")).lack);
    EXPECT_THAT(
        values_of(series_of(log_of("{0:%F %T} step {1} loss 0.3\n{0:%F %T} saved checkpoint in 0.5 s"))),
        Each(60'000));
}

}  // namespace
}  // namespace backlash::readers
