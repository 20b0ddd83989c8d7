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

TEST(Keras, VersionOneOverrunsItsBarAndALastEtaIsProjected) {
    const std::string epochs = lines_for(2, [](int epoch) {
        return fmt::format(
            "Epoch {}/9\n3000/5000 [==>..] - ETA: 80s - loss: 0.7\r5024/5000 [=====] - 20{}s - loss: 0.6",
            epoch, epoch);
    });
    const Reading reading = reading_of(epochs + "Epoch 3/9\n1250/5000 [=>...] - ETA: 7:30 - loss: 0.5\n");
    EXPECT_THAT(values_of(reading.series.at(0)), are_near({201e3, 202e3, 600e3}));
    EXPECT_THAT(reading.source.readings.at(0), HasSubstr("projected from its ETA"));
    EXPECT_THAT(values_of(series_of(epochs + "Epoch 3/9\n  32/5000 [.....] - ETA: 9000s - loss: 0.5\n")),
                ElementsAre(201e3, 202e3));
}

TEST(Keras, EachFitIsASeriesAndMemoryOnOtherLinesIsKept) {
    const auto fit = [](int steps) {
        return lines_for(
            4, [&](int i) { return fmt::format("Epoch {0}/4\n{1}/{1} [===] - 9s 90ms/step", i, steps); });
    };
    EXPECT_EQ(reading_of(fit(100) + fit(101)).series.size(), 2);
    EXPECT_EQ(reading_of(fit(100) + fit(100)).series.at(1).columns.at(0).name, "time per step (run 2)");
    const Reading reading = reading_of(lines_for(
        3, [](int i) { return fmt::format("Epoch {0}/3\n100/100 [===] - 9s 90ms/step\nRSS: {0} KiB", i); }));
    EXPECT_THAT(values_of(reading.series.at(1)), ElementsAre(1024, 2048, 3072));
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
    EXPECT_EQ(series.axis, "epoch");
    EXPECT_NEAR(series.labels.back(), 4.99, 0.01);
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

std::string untitled_bar(int first, int last, const std::function<double(int)>& step_seconds) {
    std::string text = "\r  0%|  | 0/400 [00:00<?, ?it/s]";
    double elapsed = 0;
    for (int step = first; step <= last; ++step) {
        const int seconds = static_cast<int>(elapsed += step_seconds(step));
        text +=
            fmt::format("\r 9%|# | {}/400 [{:02}:{:02}<01:36, 1.3s/it]", step, seconds / 60, seconds % 60);
    }
    return text + "\n";
}

TEST(Tqdm, APauseIsNotSmearedOverItsNeighboursAndASlowEndIsKept) {
    const Reading reading =
        reading_of(untitled_bar(1, 400, [](int step) { return step % 45 == 0 ? 16.3 : 1.3; }));
    EXPECT_THAT(values_of(reading.series.at(0)), Each(DoubleNear(1300, 130)));
    EXPECT_THAT(reading.source.readings.at(0), HasSubstr("without 8 pauses"));
    const auto ending =
        values_of(series_of(untitled_bar(1, 400, [](int step) { return step > 397 ? 13 : 1.3; })));
    EXPECT_THAT(std::vector(ending.end() - 4, ending.end()),
                ElementsAre(DoubleNear(1300, 130), 13'000, 13'000, 13'000));
}

TEST(Tqdm, AResumedBarGoesOnByItsOwnCount) {
    const auto pace = [](int) { return 2.0; };
    const LoggedSeries series = series_of(untitled_bar(1, 270, pace) + untitled_bar(201, 400, pace));
    EXPECT_EQ(series.axis, "step");
    EXPECT_EQ(series.labels.back(), 400);
    EXPECT_THAT(values_of(series), Each(2000));
}

TEST(Tqdm, ABarOfEvaluationIsMarkedAsOne) {
    EXPECT_TRUE(series_of(tqdm_bar("Evaluating", 100, 2)).is_evaluation);
}

TEST(HuggingFace, IsTimedByTheBarBetweenItsLines) {
    const std::string line = "{'loss': 0.21, 'learning_rate': 2e-05, 'epoch': 1.5}\n";
    EXPECT_THAT(values_of(series_of(line + tqdm_bar("", 300, 2) + line + "{'train_runtime': 600.2}\n")),
                Each(2000));
    EXPECT_THAT(*reading_of(line + line + line).lack, HasSubstr("has no timing"));
}

TEST(MXNet, CountsABatchOnceForAllItsMetricsAndWithinItsEpoch) {
    for (const char* epoch : {"Epoch", "Iter"}) {
        const LoggedSeries series = series_of(lines_for(12, [&](int i) {
            return fmt::format("INFO:root:{}[{}] Batch [{}-{}]\tSpeed: 500.00 samples/sec\t{}=0.61", epoch,
                               (i - 1) / 6, (i - 1) / 2 % 3 * 20, (i - 1) / 2 % 3 * 20 + 20,
                               i % 2 == 0 ? "accuracy" : "top5");
        }));
        EXPECT_THAT(series.labels, ElementsAre(0.25, 0.5, 0.75, 1.25, 1.5, 1.75));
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
    ASSERT_EQ(series.columns.at(0).name, "time");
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
                    "{{'loss': '0.3', 'num_updates': '{}', 'update': 0.5, 'step_time': '80.0s'}}",
                    "Time for epoch {} is 80.0 sec", "{}:\tlearn: 0.5\ttotal: 1m 20s\tremaining: 3m 2s",
                    "[Trainer] [Info] [{}/30] latency [s]: 80",
                    "| {:3d}/ 2983 batches | ms/batch 80000.0 | ppl 167.3",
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
    expect("step {} loss: 2.5 (2.4)  acc: 1.0 (1.1)  time: 4 ms", "time", 4);
    expect("step={} mode=fast time=4ms", "time", 4);
    expect("step {} | time per iteration (ms): 4.0 | grad norm: 1.2", "time per iteration (ms)", 4);
    expect("micro_step={}, RunningAvgSamplesPerSec=9.0, CurrSamplesPerSec=250.0", "CurrSamplesPerSec", 4);
    expect("step {} duration: 21 steps, time 4 ms", "time", 4);
}

TEST(HomeMade, KnowsAnEpochAndItsStepByTheirPlace) {
    for (const char* line : {"[{}, {:5}] loss: 2.2 time: 4 ms", "Train: {} [{:3}/30 (4%)] Time: 4 ms",
                             "[{}/9][{}/30] Loss_D: 1.2 took 4 ms"}) {
        const auto log = lines_for(
            4, [&](int i) { return fmt::format(fmt::runtime(line), (i + 1) / 2, (i - 1) % 2 * 10); });
        EXPECT_THAT(series_of(log).labels, ElementsAre(1, 1.5, 2, 2.5)) << line;
    }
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
