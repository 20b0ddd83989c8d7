#include "tests/readers/reading.hpp"

namespace backlash::readers {
namespace {

TEST(Keras, VersionTwoGivesOnePointAnEpochAndIgnoresUnfinishedBars) {
    const LoggedSeries series = series_of(lines_for(3, [](int epoch) {
        return fmt::format(
            "Epoch {}/3\n  1/940 [..............................] - ETA: 9s - loss: 0.9\b\b\b\r"
            "940/940 [==============================] - {}s {}ms/step - loss: 0.31\n"
            "20/20 [==============================] - 0s 900us/step",
            epoch, 40 + epoch, 43 + epoch);
    }));
    EXPECT_EQ(series.axis, "epoch");
    EXPECT_THAT(values_of(series), ElementsAre(44, 45, 46));
}

TEST(Keras, VersionThreeNeedsAFullBarThatIsNotTheTimeLeft) {
    const auto bar = [](const char* count, const char* times) {
        return fmt::format(
            "\x1b[1m{}/940\x1b[0m \x1b[32m\u2501\u2501\u2501\x1b[0m\x1b[37m\x1b[0m \x1b[1m{} - loss: "
            "0.3\b\b\r",
            count, times);
    };
    const LoggedSeries series = series_of(lines_for(3, [&](int) {
        return bar("  3", "80s\x1b[0m 90ms/step") + bar("940", "0s\x1b[0m 40ms/step") +
               bar("940", "41s\x1b[0m 44ms/step");
    }));
    EXPECT_THAT(values_of(series), ElementsAre(44, 44, 44));
}

TEST(Keras, TakesTheFinerOfItsTwoRoundedFigures) {
    EXPECT_THAT(values_of(series_of("10/10 [=====] - 0s 950us/step\n10/10 [=====] - 0s 1ms/step\n")),
                are_near({0.95, 1}));
    EXPECT_THAT(values_of(series_of("10000/10000 - 14s - 1ms/step\n10000/10000 - 15s - 2ms/step\n")),
                are_near({1.4, 1.5}));
    EXPECT_EQ(series_of("100/100 [=====] - 0s 1ms/step\n100/100 [=====] - 0s 1ms/step\n").columns[0].rounding,
              1);
}

std::string tqdm_bar(const std::string& title, int steps, double step_seconds) {
    std::string text;
    for (int step = 0; step <= steps; ++step) {
        const int seconds = static_cast<int>(step * step_seconds);
        text += fmt::format("\r{}: {}%|\u2588\u2588  | {}/{} [{:02}:{:02}<01:36, {}, loss=0.9]", title,
                            100 * step / steps, step, steps, seconds / 60, seconds % 60,
                            step % 2 == 0 ? "9.99it/s" : "5.00s/it");
    }
    return text + "\n";
}

TEST(Tqdm, GoesByCountAndElapsedTimeAcrossEpochsAndLeavesValidationOut) {
    const LoggedSeries series = series_of(lines_for(4, [](int epoch) {
        return tqdm_bar(fmt::format("Epoch {}", epoch), 200, 0.8) +
               tqdm_bar("Validation DataLoader 0", 900, 2);
    }));
    EXPECT_EQ(series.labels.back(), 800);
    EXPECT_THAT(values_of(series), Each(DoubleNear(800, 50)));
}

TEST(Tqdm, TheSecondsThatAShortBarRoundsAwayAreNoChange) {
    const LoggedSeries series = series_of(
        lines_for(40, [](int epoch) { return tqdm_bar("train", 100, epoch <= 20 ? 0.0299 : 0.0301); }));
    EXPECT_THAT(values_of(series), Each(DoubleNear(30, 1)));
}

TEST(Tqdm, ALogOfFinishedBarsHasAPointForEachEpoch) {
    const LoggedSeries series = series_of(lines_for(10, [](int epoch) {
        return fmt::format("Epoch {}: 100%|#####| 200/200 [02:{:02}<00:00,  1.25it/s]", epoch, epoch);
    }));
    EXPECT_EQ(series.axis, "epoch");
    EXPECT_EQ(values_of(series).back(), 130'000);
}

TEST(HuggingFace, IsTimedByTheBarBetweenItsLines) {
    const std::string line = "{'loss': 0.21, 'learning_rate': 2e-05, 'epoch': 1.5}\n";
    EXPECT_THAT(values_of(series_of(line + tqdm_bar("", 300, 2) + line + "{'train_runtime': 600.2}\n")),
                Each(2000));
    EXPECT_THAT(*reading_of(line + line + line).lack, HasSubstr("has no timing"));
}

TEST(MXNet, CountsABatchOnceForAllItsMetricsAndOnAcrossEpochs) {
    for (const char* epoch : {"Epoch", "Iter"}) {
        const LoggedSeries series = series_of(lines_for(12, [&](int i) {
            return fmt::format("INFO:root:{}[{}] Batch [{}-{}]\tSpeed: 500.00 samples/sec\t{}=0.61", epoch,
                               (i - 1) / 6, (i - 1) / 2 % 3 * 20, (i - 1) / 2 % 3 * 20 + 20,
                               i % 2 == 0 ? "accuracy" : "top5");
        }));
        EXPECT_THAT(series.labels, ElementsAre(20, 40, 60, 80, 100, 120));
        EXPECT_EQ(series.columns.at(0).quantity, Quantity::rate);
        EXPECT_THAT(values_of(series), Each(2));
    }
}

TEST(ImageNetExample, TakesNeitherTheRunningMeanNorTheTestLines) {
    const LoggedSeries series = series_of(lines_for(9, [](int i) {
        return fmt::format(
            "Epoch: [1][{0:3}/500]\tTime  0.912 ( 0.950)\tData  0.020 ( 0.031)\tLoss 2.1e+00 (2.4e+00)\n"
            "Test: [{0:3}/500]\tTime  0.100 ( 0.100)\tLoss 2.1e+00 (2.4e+00)",
            10 * i);
    }));
    EXPECT_THAT(values_of(series), are_near(std::vector<double>(9, 912)));
    EXPECT_THAT(values_of(series, 1), Each(DoubleNear(20, 1e-9)));
}

TEST(Caffe, LeavesOutTheRateOfIterationZero) {
    const LoggedSeries series = series_of(
        "I0402 09:15:02.120044  311 solver.cpp:218] Iteration 0 (-1.4e-31 iter/s, 1s/100 iters), loss = 9\n" +
        lines_for(3, [](int i) {
            return fmt::format(
                "I0402 09:15:02.120044  311 solver.cpp:218] Iteration {}00 (2.5 iter/s, 40s/100 iters), loss "
                "= 1.2",
                i);
        }));
    EXPECT_THAT(series.labels, ElementsAre(100, 200, 300));
    EXPECT_THAT(values_of(series), Each(400));
}

TEST(Estimator, DividesByTheStepsThatALineCoversAndCountsItOnce) {
    const LoggedSeries series =
        series_of(lines_for(8,
                            [](int i) {
                                return fmt::format(
                                    "INFO:tensorflow:global_step/sec: 5.5\nINFO:tensorflow:loss = 0.5, step "
                                    "= {}01 (18.200 sec)",
                                    (i + 1) / 2 + 1);
                            }) +
                  lines_for(6, [](int i) {
                      return fmt::format("INFO:tensorflow:loss = 0.5, step = {}01 (36.400 sec)", 5 + 2 * i);
                  }));
    EXPECT_THAT(values_of(series), are_near(std::vector<double>(9, 182)));
}

TEST(HomeMade, KnowsARateByItsWordsAndItsSuffix) {
    const LoggedSeries series = series_of(
        "Iterations:1/30, 1.25G connections processed per second\n"
        "Iterations:2/30, 1000.00M connections processed per second\n"
        "Iterations:3/30, 500000K connections processed per second\n");
    EXPECT_EQ(series.columns.at(0).quantity, Quantity::rate);
    EXPECT_THAT(values_of(series), Pointwise(DoubleNear(1e-12), std::vector{0.8e-6, 1e-6, 2e-6}));
}

class HomeMadeLine : public testing::TestWithParam<const char*> {};

TEST_P(HomeMadeLine, GivesItsCountAndItsOneTiming) {
    const LoggedSeries series =
        series_of(lines_for(3, [](int i) { return fmt::format(fmt::runtime(GetParam()), i + 6); }));
    EXPECT_THAT(series.labels, ElementsAre(7, 8, 9));
    ASSERT_EQ(series.columns.size(), 1);
    EXPECT_THAT(values_of(series), are_near({80'000, 80'000, 80'000}));
}

INSTANTIATE_TEST_SUITE_P(
    Spellings, HomeMadeLine,
    testing::Values("Epoch {} took 80s", "Epoch {}/9 - 80s - loss: 0.3",
                    "epoch {}/30 | loss 0.31 | time 1m 20s | ETA 12 min",
                    "STEP={} LOSS=0.5 STEP_TIME_MS=80000", "[conv1 fp32] iter {}: 80,0 s/it (avg 75 s)",
                    "2025-01-31 09:15:02,120 INFO batch 32 step {} elapsed time per iteration (ms): 80000.0",
                    "{{\"step\": {}, \"lr\": 1e-3, \"seconds\": 80}}", "step {} loss 0.3 img/s 0.0125",
                    "Epoch [{}/30], Loss: 0.2, 80,000.0 ms, 30 s remaining"));

TEST(HomeMade, KeepsPhasesApartAndValidationOut) {
    const Reading reading = reading_of(lines_for(8, [](int i) {
        return fmt::format(
            "step {0} forward 2.5 ms backward 4 ms\nvalidation step {0} forward 9 ms backward 9 ms", i);
    }));
    ASSERT_EQ(reading.series.size(), 1);
    EXPECT_THAT(values_of(reading.series[0]), Each(2.5));
    EXPECT_EQ(reading.series[0].columns.at(1).pass, "bwd");
}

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

TEST(HomeMade, GivesEachWordToTheNumberThatItBelongsTo) {
    const auto expect = [](const char* line, const std::string& name, double ms) {
        const LoggedSeries series =
            series_of(lines_for(3, [&](int i) { return fmt::format(fmt::runtime(line), i); }));
        ASSERT_EQ(series.columns.size(), 1) << line;
        EXPECT_EQ(series.columns[0].name, name) << line;
        EXPECT_THAT(series.columns[0].values, Each(DoubleNear(ms, 1e-9))) << line;
        EXPECT_EQ(series.axis, "step") << line;
    };
    expect("step {} gnorm 7.9 tok/s 4000", "tok/s", 0.25);
    expect("step {} top1 31.01 sec 40.0", "sec", 40'000);
    expect("step {} took 1 minutes 3 seconds", "took", 63'000);
    expect("step {} took 2 min, 4 sec", "took", 124'000);
    expect("step {} time 0.5s ETA 1h 57m 22s", "time", 500);
    expect("update {} loss 0.3 time 4.0s", "time", 4000);
    expect("step {} duration: 21 steps, time 4 ms", "time", 4);
}

TEST(HomeMade, PartsRanks) {
    for (const char* rank : {"[rank {}]", "[rank{}]:"}) {
        const Reading reading = reading_of(lines_for(8, [&](int i) {
            return fmt::format(fmt::runtime(rank), i % 2) +
                   fmt::format(" step {} time {} ms", (i + 1) / 2, 1 + i % 2);
        }));
        ASSERT_EQ(reading.series.size(), 2);
        EXPECT_EQ(reading.series[0].columns[0].name, "time (rank 1)");
        EXPECT_THAT(values_of(reading.series[0]), ElementsAre(2, 2, 2, 2));
        EXPECT_THAT(values_of(reading.series[1]), ElementsAre(1, 1, 1, 1));
    }
}

TEST(Tqdm, LeavesOutTheBarsThatPrepareData) {
    const auto bar = [](const char* title, int seconds) {
        return lines_for(10, [&](int i) {
            return fmt::format("{}: 1%|#| {}/10 [00:{:02}<00:00, 1.0it/s]", title, i, i * seconds);
        });
    };
    const Reading reading = reading_of(bar("Map", 5) + bar("Training", 2));
    EXPECT_THAT(values_of(reading.series.at(0)), Each(2000));
    EXPECT_THAT(reading.source.readings.at(0), HasSubstr("'training'"));
}

TEST(Pattern, TakesItsGroupsByPlaceOrByName) {
    const std::string log =
        lines_for(3, [](int i) { return fmt::format("block#{}0 -> 4.0 widgets/s (x=250)", i); });
    EXPECT_THAT(series_of(log, {.pattern = R"(#(\d+) -> ([\d.]+))"}).labels, ElementsAre(10, 20, 30));
    EXPECT_THAT(values_of(series_of(log, {.pattern = R"(-> ([\d.]+))"})), Each(250));
    EXPECT_THAT(values_of(series_of(log, {.pattern = R"(#(?P<epoch>\d+).*x=(?P<rate>\d+))"})), Each(0.004));
    EXPECT_THAT(values_of(series_of(log, {.pattern = R"(x=(\d+))", .quantity = Quantity::rate})),
                Each(0.004));
    EXPECT_THAT(message_of<InputError>([&] { reading_of(log, {.pattern = "x=("}); }),
                HasSubstr("no regular expression"));
    EXPECT_THAT(message_of<InputError>([&] { reading_of(log, {.pattern = "x="}); }),
                HasSubstr("needs a group"));
}

}  // namespace
}  // namespace backlash::readers
