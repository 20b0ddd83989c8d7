#include "tests/readers/reading.hpp"

namespace backlash::readers {
namespace {

/// The line gets its number from 1 on.
Reading reading_of_lines(const char* line, int count = 12) {
    return reading_of(lines_for(count, [&](int i) { return fmt::format(fmt::runtime(line), i); }));
}

class PassesInWords : public testing::TestWithParam<const char*> {};

TEST_P(PassesInWords, AreOneCase) {
    for (const int lines : {1, 12}) {
        const Reading reading = reading_of_lines(GetParam(), lines);
        ASSERT_EQ(reading.cases.size(), 1) << lines;
        EXPECT_EQ(reading.cases[0].id, "step");
        EXPECT_THAT(reading.cases[0].passes.at("fwd").ms, Each(DoubleNear(4, 1e-6)));
        EXPECT_THAT(reading.cases[0].passes.at("bwd").ms, Each(DoubleNear(90, 1e-6)));
    }
}

INSTANTIATE_TEST_SUITE_P(
    Prints, PassesInWords,
    testing::Values("step {} fw_time=0.004 bw_time=0.090", "step {} fp 4.0 ms, bp 90.0 ms",
                    "** 0.004 seconds for forward **\n** 0.090 seconds for loss.backward() **",
                    "step {}: 4 ms in the forward pass and 90 ms in the backward pass",
                    "step {}: 4 ms forward, 90 ms backward", "step {} fwd/bwd: 4/90 ms",
                    "step {} fwd/bwd/update time (ms): 4.0/90.0/1.5", "step {} forward/backward 4ms/0.09s",
                    "step {} forward 4 ms, forward+backward 94 ms"));

TEST(Passes, AreToldApartFromTheirSum) {
    const Reading reading = reading_of(
        "Forward across 50 steps, 0.200 +/- 0.010 sec / batch\n"
        "Forward-backward across 50 steps, 3.200 +/- 0.020 sec / batch\n");
    ASSERT_EQ(reading.cases.size(), 1);
    EXPECT_THAT(reading.cases[0].passes.at("fwd").ms, are_near({200}));
    EXPECT_THAT(reading.cases[0].passes.at("bwd").ms, are_near({3000}));
}

TEST(Passes, AreNotFalsePositivesNorABandwidth) {
    EXPECT_EQ(reading_of_lines("step {} time 3.0 ms fp 0.25 bw 11.5").series.at(0).columns.size(), 1);
}

TEST(Passes, AreInLightningsProfileAlsoAfterALog) {
    const std::string profile =
        "FIT Profiler Report\n"
        "|  Action  \t|  Mean duration (s)\t|  Num calls  \t|  Total time (s) \t|  Percentage % \t|\n"
        "-------------------------------------------------\n"
        "|  Total  \t|  -  \t|  900  \t|  52.0  \t|  100 %  \t|\n"
        "-------------------------------------------------\n"
        "|  run_training_epoch  \t|  25.5  \t|  2  \t|  51.0  \t|  98.1  \t|\n"
        "|  [Strategy]DDPStrategy.backward  \t|  0.48  \t|  100  \t|  48.0  \t|  92.3  \t|\n"
        "|  [Strategy]DDPStrategy.training_step  \t|  0.02  \t|  100  \t|  2.0  \t|  3.8  \t|\n"
        "|  [Callback]Bar.on_after_backward  \t|  1e-05  \t|  100  \t|  0.001  \t|  0.002  \t|\n";
    for (const std::string& log :
         {std::string(), lines_for(20, [](int i) { return fmt::format("step {} took 0.5 s", i); })}) {
        const Reading reading = reading_of(log + profile);
        EXPECT_EQ(reading.series.size(), log.empty() ? 0 : 1);
        ASSERT_EQ(reading.cases.size(), 3);
        EXPECT_THAT(reading.cases[1].passes.at("fwd").ms, are_near({20}));
        EXPECT_THAT(reading.cases[1].passes.at("bwd").ms, are_near({480}));
    }
}

TEST(Sweep, IsCasesAndNoSeries) {
    for (const char* line :
         {"hidden_size={0}: {0}.5 ms", "workers {0} time {0}.5 ms", "took {0}.5 ms, threads={0}"}) {
        const Reading reading = reading_of_lines(line);
        EXPECT_TRUE(reading.series.empty()) << line;
        ASSERT_EQ(reading.cases.size(), 12) << line;
        EXPECT_THAT(reading.cases[2].passes.at("time").ms, ElementsAre(3.5));
    }
    EXPECT_THAT(reading_of_lines("threads {0}: {0}00 img/s").cases.at(1).passes.at("time").ms, are_near({5}));
    EXPECT_EQ(reading_of("threads,ms\n8,1.5\n4,3.0\n2,6.0\n").cases.size(), 3);
    EXPECT_EQ(reading_of_lines("step {0} threads {0} time 3.5 ms").series.size(), 1);
    EXPECT_EQ(reading_of_lines("threads 4 time 3.5 ms").series.size(), 1);
}

TEST(Evaluation, IsNotTheNameOfARunOrALogger) {
    const auto is_evaluation = [](const std::string& start) {
        return reading_of_lines((start + "epoch {} loss 0.3 time 4.0 s").c_str()).series.at(0).is_evaluation;
    };
    for (const char* name :
         {"[test_lr3] ", "INFO:test:", "INFO:my-test:==> ", "- test - INFO - ", "quick_test ", "test2 | "}) {
        EXPECT_FALSE(is_evaluation(name)) << name;
    }
    for (const char* phase : {"Test: ", "[test] ", "INFO:root:test ", "test_", "test-set | "}) {
        EXPECT_TRUE(is_evaluation(phase)) << phase;
    }
}

TEST(Timing, MayEndInTheNameOfACount) {
    for (const char* line : {"Epoch: {:04} cost= 0.5\ntime this epoch= 7.25",
                             "Epoch {} time for this epoch: 7.25", "Epoch {} time_epoch=7.25"}) {
        const LoggedSeries series = reading_of_lines(line).series.at(0);
        EXPECT_EQ(series.axis, "epoch");
        EXPECT_THAT(values_of(series), are_near(std::vector(12, 7.25))) << line;
    }
}

TEST(Step, MayGoByTheNameOfItsPhase) {
    const LoggedSeries series =
        reading_of_lines("05/02/2025 02:{0:02}:00 PM train {0:02}0 loss 0.3").series.at(0);
    EXPECT_THAT(values_of(series), are_near(std::vector(11, 6000.0)));
}

TEST(Memory, IsReadBesideTheWholeAndWithoutAUnit) {
    const auto last_bytes = [](const char* line) {
        return values_of(reading_of_lines(line).series.at(0)).back();
    };
    EXPECT_EQ(last_bytes("epoch {0}: RAM {0}.5 GB / 64.0 GB"), 12.5 * 0x1p30);
    EXPECT_EQ(last_bytes("epoch {0}: memory {0}.5/64.0 GiB"), 12.5 * 0x1p30);
    EXPECT_EQ(last_bytes("step {0} pmem(rss={0}00000000, vms=9000000000)"), 12e8);
    EXPECT_EQ(last_bytes("step {0} ru_maxrss: {0}00000"), 12e5 * 1024);
    EXPECT_TRUE(reading_of_lines("step {0} rss {0}00").lack);
}

TEST(Row, WithoutATimeOrANameIsNotLostSilently) {
    const Reading benchmarks =
        reading_of("name,iterations,real_time,cpu_time,time_unit\nBM_a,9,n/a,2,ms\nBM_a,9,3,3,ms\n");
    EXPECT_THAT(benchmarks.source.readings.at(0), testing::HasSubstr("1 row without a time"));
    const Reading builds = reading_of("case,old ms,new ms\n,1.5,1.6\nlstm,8.5,30.5\n");
    EXPECT_THAT(builds.cases.at(1).passes.at("new ms").ms, ElementsAre(30.5));
}

TEST(Names, KeepTheirAccents) {
    EXPECT_THAT(name_words("Succ\u00e8s moyen"), ElementsAre("succ\u00e8s", "moyen"));
    EXPECT_FALSE(meaning_of_name("taux de succ\u00e8s"));
}

}  // namespace
}  // namespace backlash::readers
