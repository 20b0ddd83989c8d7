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
    const Reading reading = reading_of(lines_for(logs * 30, [&](int i) {
        const int run = (i - 1) / 30;
        const int step = (i - 1) % 30 + 1;
        return fmt::format("seed {} step {} {} {:.2f} s", run, step, name, seconds(step, 30 * run));
    }));
    std::array<int, 3> counts{};
    for (const LoggedSeries& series : reading.series) {
        const LoggedColumn& column = series.columns.at(0);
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
