#include "tests/readers/reading.hpp"

namespace backlash::readers {
namespace {

std::vector<std::string> names_in(const Reading& reading) {
    std::vector<std::string> names;
    for (const LoggedSeries& series : reading.series) {
        for (const LoggedColumn& column : series.columns) names.push_back(column.name);
    }
    return names;
}

std::string steps_from(int first, int last, int ms) {
    return lines_for(last - first + 1,
                     [&](int i) { return fmt::format("step {} time {} ms", first + i - 1, ms); });
}

TEST(Records, ABoxIsOneRowAndItsMeanRateIsLeftOut) {
    const Reading reading = reading_of(lines_for(20, [](int i) {
        const int seconds = 20 * i + i * i;
        return fmt::format(
            "-----\n| time/        |     |\n|   fps        | {} |\n|   iterations | {} |\n"
            "|   time_elapsed | {} |\n|   total_timesteps | {} |\n-----",
            2048 * i / seconds, i, seconds, 2048 * i);
    }));
    EXPECT_THAT(names_in(reading), ElementsAre("time_elapsed"));
    EXPECT_EQ(reading.series.at(0).labels.back(), 20);
    EXPECT_EQ(values_of(reading.series.at(0)).back(), 59);
}

TEST(Records, ATimingTakesTheCountOfTheLinesAroundIt) {
    for (const char* lines :
         {"Epoch {0} Batch 0 Loss 4.4\nEpoch {0} Batch 100 Loss 4.1\nTime taken for 1 epoch: {1} secs",
          "Epoch {0}/9\n---\ntrain Loss: 0.5\nEpoch time: {1} s", "took {1} s\nfinished epoch {0}",
          "{{\n  \"seconds\": {1},\n  \"epoch\": {0}\n}}"}) {
        const Reading reading = reading_of(
            lines_for(3, [&](int i) { return fmt::format(fmt::runtime(lines), i + 4, 90 - 10 * i); }));
        ASSERT_EQ(names_in(reading).size(), 1) << lines;
        EXPECT_EQ(reading.series[0].axis, "epoch");
        EXPECT_THAT(reading.series[0].labels, ElementsAre(5, 6, 7)) << lines;
        EXPECT_THAT(values_of(reading.series[0]), ElementsAre(80'000, 70'000, 60'000));
    }
}

TEST(Records, LinesThatNameTheirTimingAlikeAreToldApart) {
    const auto names_of = [](const char* lines) {
        return names_in(reading_of(lines_for(9, [&](int i) { return fmt::format(fmt::runtime(lines), i); })));
    };
    EXPECT_THAT(names_of("actor step {0} time 1 s\ncritic step {0} time 2 s"),
                ElementsAre("time (actor)", "time (critic)"));
    EXPECT_THAT(names_of("[G] step {0} time 1 s\n[D] step {0} time 2 s"),
                ElementsAre("time (G)", "time (D)"));
}

TEST(Records, StayOneSeriesWhereAMetricComesOrTurnsNanOrTheUnitFlips) {
    for (const auto& [early, late] : {std::pair("loss 0.3 time 0.5 s", "loss nan time 2.0 s"),
                                      {"time 0.5 s", "aux 0.2 time 2.0 s"},
                                      {"| 2.0 it/s", "| 2.0 s/it"}}) {
        const std::array endings{early, late};
        const Reading reading =
            reading_of(lines_for(4, [&](int i) { return fmt::format("step {} {}", i, endings.at(i / 3)); }));
        ASSERT_EQ(reading.series.size(), 1) << late;
        EXPECT_THAT(values_of(reading.series[0]), ElementsAre(500, 500, 2000, 2000)) << late;
    }
}

TEST(Records, AFileOrAHashOnEachLinePartsNothing) {
    const LoggedSeries series = series_of(lines_for(4300, [](int i) {
        return fmt::format("step {0} img_{0:05}.jpg [{1:07x}f] time {2} ms", i, 2654435761U * i >> 4,
                           7 + i % 2);
    }));
    EXPECT_EQ(series.labels.size(), 4300);
    EXPECT_THAT(values_of(series), Each(testing::AnyOf(7, 8)));
}

TEST(Records, WorkIsAColumnWhereItVariesAndIsNoTally) {
    const Reading reading = reading_of(lines_for(12, [](int i) {
        return fmt::format("iter {} | tokens: {} | seq_len: 128 | batch size: {} | time: 9 ms | 50 samples/s",
                           i, 4096 * i, i < 6 ? 16 : 32);
    }));
    EXPECT_THAT(names_in(reading), ElementsAre("batch size", "time", "samples/s"));
    EXPECT_EQ(reading.series.at(0).columns.at(0).quantity, Quantity::work);
    EXPECT_EQ(values_of(reading.series[0]).back(), 32);
}

TEST(Records, EvaluationIsASeriesOnlyWhereTrainingIsNotTimed) {
    const std::string evaluations = lines_for(9, [](int i) {
        return fmt::format("{{'loss': 0.4, 'epoch': {0}.25}}\n{{'eval_runtime': 20.1, 'epoch': {0}.125}}", i);
    });
    EXPECT_TRUE(series_of(evaluations).is_evaluation);
    EXPECT_EQ(series_of(evaluations).labels.front(), 1.125);
    const Reading both = reading_of(evaluations + steps_from(1, 3, 5));
    EXPECT_THAT(names_in(both), ElementsAre("time"));
    EXPECT_FALSE(both.series.at(0).is_evaluation);
    EXPECT_FALSE(series_of(lines_for(3, [](int i) {
                     return fmt::format("epoch {} val_acc 0.9 time 3 s", i);
                 })).is_evaluation);
}

TEST(Records, MemoryAloneOrTwoPointsAreASeriesButTwoMessagesAreNot) {
    EXPECT_THAT(values_of(series_of("Epoch 1, Memory: 1.5 KiB\nEpoch 2, Memory: 2.5 KiB\n")),
                ElementsAre(1536, 2560));
    EXPECT_THAT(values_of(series_of("epoch 1 took 30s\nepoch 2 took 90s\n")), ElementsAre(30'000, 90'000));
    EXPECT_TRUE(reading_of("read in 3.1 s\nread in 0.2 s\n").lack);
}

TEST(Runs, AResumedJobIsOneSeriesWithEachStepOnce) {
    const Reading reading = reading_of(steps_from(1, 4, 5) + "Resuming from step 2\n" + steps_from(3, 6, 7));
    ASSERT_EQ(reading.series.size(), 1);
    EXPECT_THAT(reading.series[0].labels, ElementsAre(1, 2, 3, 4, 5, 6));
    EXPECT_THAT(values_of(reading.series[0]), ElementsAre(5, 5, 5, 5, 7, 7));
    EXPECT_THAT(reading.source.readings.at(0), HasSubstr("2 lines of steps that were redone"));
}

TEST(Runs, AClockIsNotReadAcrossARestart) {
    const auto attempt = [](int first, int start) {
        return lines_for(
            10, [=](int i) { return fmt::format("step {} elapsed {}.0 s", first + i, start + 60 * i); });
    };
    EXPECT_THAT(values_of(series_of(attempt(0, 0) + attempt(5, 9000))), Each(60'000));
    EXPECT_THAT(values_of(series_of(attempt(0, 0) + attempt(5, 0))), Each(60'000));
}

TEST(Runs, ThatStartAgainAreSeriesOfTheirOwn) {
    const Reading reading = reading_of(steps_from(1, 9, 5) + steps_from(1, 9, 15));
    EXPECT_THAT(names_in(reading), ElementsAre("time (run 1)", "time (run 2)"));
    EXPECT_THAT(values_of(reading.series.at(1)), Each(15));
    EXPECT_EQ(reading_of(steps_from(1, 2, 5) + steps_from(1, 40, 15)).series.size(), 1);
    EXPECT_EQ(reading_of(steps_from(1, 40, 5) + steps_from(20, 30, 15)).series.size(), 2);
}

TEST(Runs, ManyLapsOfOneLengthAreEpochs) {
    const LoggedSeries series = series_of(lines_for(5, [](int) { return steps_from(0, 3, 5); }));
    EXPECT_EQ(series.axis, "epoch");
    EXPECT_THAT(series.epoch_starts, ElementsAre(2, 3, 4, 5));
    for (const char* heading : {"== batch_size={} ==\n", "Fold {}\n"}) {
        const auto log =
            lines_for(5, [&](int i) { return fmt::format(fmt::runtime(heading), i) + steps_from(0, 3, i); });
        EXPECT_EQ(reading_of(log).series.size(), 5) << heading;
    }
}

TEST(Runs, LabelsLeadToTheLogsOwnEpochWhereLinesAreElided) {
    const auto line = [](int epoch, int batch) {
        return fmt::format("Epoch[{}] Batch [{}]\tSpeed: 95.7 samples/sec\n", epoch, batch);
    };
    EXPECT_THAT(series_of(line(0, 10) + line(0, 20) + "...\n" + line(40, 30) + line(41, 10)).labels,
                ElementsAre(0.25, 0.5, 40.75, 41.25));
}

TEST(Runs, AnyNumberOfRanksAreToldApartAndDescribedInBrief) {
    for (const char* line : {"[rank{}]: step {} time {} ms", "{:3}: step {} time {} ms",
                             "process {}: step {} time {} ms", "[GPU{}] epoch {} time {} ms"}) {
        const Reading reading = reading_of(lines_for(900, [&](int i) {
            return fmt::format(fmt::runtime(line), (i - 1) % 300, (i - 1) / 300, (i - 1) % 300 + 1);
        }));
        ASSERT_EQ(reading.series.size(), 300);
        EXPECT_THAT(reading.series[270].columns.at(0).name, testing::EndsWith("270)"));
        EXPECT_THAT(values_of(reading.series[270]), ElementsAre(271, 271, 271));
        EXPECT_EQ(reading.source.readings.size(), 4);
    }
    EXPECT_EQ(
        series_of(lines_for(40, [](int i) { return fmt::format("trial {} took 3 ms", i); })).labels.size(),
        40);
}

TEST(Passes, OnConsecutiveLinesAreOneSeriesAndACaseWithoutItsWarmUp) {
    const Reading reading = reading_of(lines_for(40, [](int i) {
        return fmt::format("forward: 0.002 seconds\nbackward: {} seconds\n", i < 9 ? 3 : 0.5);
    }));
    ASSERT_EQ(reading.series.size(), 1);
    EXPECT_THAT(names_in(reading), ElementsAre("forward", "backward"));
    ASSERT_EQ(reading.cases.size(), 1);
    EXPECT_EQ(reading.cases[0].id, "step");
    EXPECT_THAT(reading.cases[0].passes.at("fwd").ms, Each(2));
    EXPECT_THAT(reading.cases[0].passes.at("bwd").ms, Each(500));
}

TEST(Passes, ABackwardPassThatDriftsIsTakenAtItsStart) {
    const Reading reading = reading_of("step,fwd_ms,bwd_ms\n" + lines_for(200, [](int i) {
                                           return fmt::format("{},10,{}", i, 18 + i + i % 2 * 2);
                                       }));
    EXPECT_THAT(reading.cases.at(0).passes.at("bwd").ms, ElementsAre(20, 23, 22));
}

TEST(Passes, ArePairedOnlyWithTheirLike) {
    const auto cases_in = [](const char* lines) {
        return reading_of(lines_for(4, [&](int i) { return fmt::format(fmt::runtime(lines), i); })).cases;
    };
    EXPECT_THAT(cases_in("step {} forward 1 ms, backward and optimizer 50 ms"), IsEmpty());
    EXPECT_EQ(cases_in("model.forward() took 1 ms\nloss.backward() took 50 ms").at(0).id, "step");
    const auto by_rank = cases_in("[rank0] fwd 1 ms\n[rank1] fwd 2 ms\n[rank1] bwd 4 ms\n[rank0] bwd 3 ms");
    EXPECT_EQ(by_rank.at(1).id, "step (rank 1)");
    EXPECT_THAT(by_rank.at(1).passes.at("bwd").ms, Each(4));
    EXPECT_THAT(cases_in("forward time 0.002\nbackward time 0.25").at(0).passes.at("bwd").ms, Each(250));
    EXPECT_THAT(
        reading_of("Forward pass took 0.5 s\nBackward pass took 9 s\n").cases.at(0).passes.at("bwd").ms,
        ElementsAre(9000));
}

class LayerList : public testing::TestWithParam<const char*> {};

TEST_P(LayerList, IsACaseForEachLayerAndNoSeries) {
    const std::vector<std::string> layers{"data", "conv1", "features.3", "features.4", "mix_3a/1x1"};
    const Reading reading = reading_of(lines_for(15, [&](int i) {
        return fmt::format(fmt::runtime(GetParam()), layers[(i - 1) % 5], (i - 1) % 5 + 1, (i - 1) / 5);
    }));
    EXPECT_THAT(reading.series, IsEmpty());
    ASSERT_EQ(reading.cases.size(), 5);
    for (std::size_t i = 0; i < 5; ++i) {
        EXPECT_EQ(reading.cases[i].id, layers[i]);
        EXPECT_THAT(reading.cases[i].passes.at("fwd").ms, Each(1.5 + static_cast<double>(i)));
        EXPECT_THAT(reading.cases[i].passes.at("bwd").ms, Each(10.5 + 10 * static_cast<double>(i)));
    }
}

INSTANTIATE_TEST_SUITE_P(
    Hooks, LayerList,
    testing::Values("I0402 09:15:02.120044  311 caffe.cpp:409] {0:>12}\tforward: {1}.5 ms.\n"
                    "I0402 09:15:02.120051  311 caffe.cpp:412] {0:>12}\tbackward: {1}0.5 ms.",
                    "[fwd] {0}: {1}.5 ms\n[bwd] {0}: {1}0.5 ms",
                    "step {2} layer={0} forward_ms={1}.5 backward_ms={1}0.5",
                    R"({{"name": "{0}", "fwd_ms": {1}.5, "bwd_ms": {1}0.5}})",
                    "INFO:root:Forward time of {0}: {1}.5ms\nINFO:root:Backward time of {0}: {1}0.5ms"));

}  // namespace
}  // namespace backlash::readers
