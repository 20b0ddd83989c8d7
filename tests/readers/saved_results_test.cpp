#include "readers/benchmarks/saved_results.hpp"

#include "tests/readers/reading.hpp"

namespace backlash::readers {
namespace {

std::vector<double> samples_of(const SavedResults& results, const std::string& id,
                               const std::string& pass = "time") {
    const SavedCase* found = results.find(id);
    return found != nullptr && found->side.turns.contains(pass) ? found->side.turns.at(pass).ms
                                                                : std::vector<double>{};
}

TEST(GoogleBenchmark, IterationsAreSamplesInTheirOwnUnits) {
    const SavedResults results = parse_gbench(R"({"context":{"library_build_type":"debug"},"benchmarks":[
        {"name":"a NaN","run_name":"a NaN","run_type":"iteration","real_time":2000,"time_unit":"us","misses":NaN},
        {"name":"a NaN","run_name":"a NaN","run_type":"iteration","real_time":3,"time_unit":"ms","rate":-Infinity},
        {"name":"a NaN_mean","run_name":"a NaN","run_type":"aggregate","aggregate_name":"mean","real_time":2.5,"time_unit":"ms"},
        {"name":"a NaN_cv","run_name":"a NaN","run_type":"aggregate","aggregate_name":"cv","real_time":NaN,"time_unit":"ms"},
        {"name":"conv/bwd/manual_time","run_type":"iteration","real_time":1,"time_unit":"s"},
        {"name":"broken","run_type":"iteration","error_occurred":true,"error_message":"no file","real_time":0},
        {"name":"later","run_type":"iteration","skipped":true,"real_time":0}]})",
                                              "f");
    EXPECT_THAT(results.ids(), ElementsAre("a NaN", "conv", "broken"));
    EXPECT_THAT(samples_of(results, "a NaN"), ElementsAre(2, 3));
    EXPECT_THAT(samples_of(results, "conv", "bwd"), ElementsAre(1000));
    EXPECT_EQ(results.find("broken")->failure, "no file");
    EXPECT_THAT(samples_of(results, "broken"), IsEmpty());
}

TEST(GoogleBenchmark, ThreadsGiveTheWallTimeInEveryVersion) {
    const auto json_of = [](const std::string& context, const std::string& ms) {
        return R"({"context":{)" + context +
               R"(},"benchmarks":[{"name":"a/threads:4","time_unit":"ms","real_time":)" + ms + "}]}";
    };
    const std::string header = "Benchmark  Time  CPU  Iterations\n";
    for (const std::string& text :
         {json_of("", "2"), json_of(R"("library_version":"v1.8.5")", "2"),
          json_of(R"("library_version":"v1.9.0")", "8"), header + "a/threads:4  2 ms  7.9 ms  100\n",
          header + "a/threads:4  8 ms  7.9 ms  100\n"}) {
        EXPECT_THAT(samples_of(reading_of(text).saved.value(), "a/threads:4"), ElementsAre(8)) << text;
    }
}

TEST(GoogleBenchmark, OldFilesAndAggregatesAloneAreRead) {
    const SavedResults results = parse_gbench(
        R"({"benchmarks":[{"name":"a","real_time":1e6},{"name":"a","real_time":2e6},{"name":"a_mean","real_time":9e6},
        {"name":"b_mean","real_time":4e6},{"name":"b_stddev","real_time":1}]})",
        "f");
    EXPECT_THAT(samples_of(results, "a"), ElementsAre(1, 2));
    EXPECT_THAT(samples_of(results, "b"), ElementsAre(4));
    EXPECT_THAT(message_of<InputError>([] { parse_gbench(R"({"benchmarks":[{"name")", "cut.json"); }),
                HasSubstr("cut.json is not whole"));
}

TEST(Benchdnn, EachLineIsASampleOfItsDirection) {
    const SavedResults results = parse_benchdnn_output(
        "Output template: "
        "perf,%engine%,%impl%,%name%,%prb%,%Gops%,%Gfreq%,%-time%,%-Gflops%,%0time%,%0Gflops%\n"
        "perf,cpu,jit:avx2,,--conv --mode=P ic3ih8oc4oh6kh3ph0,0.1,0,1.5,9,1.9,8\n"
        "12:00:01 perf,cpu,jit:avx2,,--conv --mode=P ic3ih8oc4oh6kh3ph0,0.1,0,1.6,9,1.9,8\n"
        "perf,cpu,gemm,\"a,b\",--mode=P --conv --dir=BWD_WB --stag=axb ic3ih8oc4kh3n\"a,b\",0.1,0,7,9,8,8\n"
        "perf,cpu,,,--conv --dir=BWD_D ic3ih8oc4oh6kh3ph0,0.1,0,0,0,0,0\n"
        "total perf: min(ms):10.1 avg(ms):11.8\n",
        "f");
    EXPECT_THAT(samples_of(results, "conv:ic3ih8oc4oh6kh3ph0", "fwd"), ElementsAre(1.5, 1.6));
    EXPECT_THAT(samples_of(results, "conv:ic3ih8oc4oh6kh3ph0", "bwd_data"), IsEmpty());
    EXPECT_THAT(samples_of(results, "conv:ic3ih8oc4kh3n\"a,b\",stag=axb", "bwd_weights"), ElementsAre(7));
    EXPECT_THAT(
        message_of<InputError>([] { parse_benchdnn_output("Output template: %desc%,%-time%\n", "f"); }),
        HasSubstr("needs %prb%"));
}

TEST(Benchdnn, TheCurrentOutputHasCreationTimes) {
    const SavedResults results = reading_of(
                                     "Template entries: %prb%,%-time%,%-ctime%\n"
                                     "--matmul --stag=ab 4x5:5x6,1.5,0.25\n"
                                     "--matmul --stag=ab 4x5:5x6,1.6,0.5\n")
                                     .saved.value();
    EXPECT_THAT(samples_of(results, results.ids().at(0), "fwd"), ElementsAre(1.5, 1.6));
    EXPECT_THAT(results.find(results.ids().at(0))->creation_ms.at("fwd"), ElementsAre(0.25, 0.5));
}

TEST(GoogleBenchmark, TheConsoleGivesRepetitionsWithoutTheirAggregates) {
    const SavedResults results =
        *reading_of(
             "Run on (4 X 2400 MHz CPU s)\nCPU Caches:\n  L1 Data 32 KiB (x2)\n"
             "Benchmark                 Time             CPU   Iterations UserCounters...\n"
             "\x1b[0;32mfill<int, 4>/8   \x1b[m\x1b[0;33m 2.00 us   1.90 us \x1b[m\x1b[0;36m  1000\x1b[m "
             "items_per_second=1G/s 5 ms\n"
             "fill<int, 4>/8          4.00 us    3.90 us   1000\n"
             "fill<int, 4>/8_mean     3.00 us    2.90 us      2\n"
             "fill<int, 4>/8_median   3.00 us    2.90 us      2\n"
             "fill<int, 4>/8_stddev   1.41 us    1.41 us      2\n"
             "fill<int, 4>/8_cv      47.14 %    48.70 %       2\n"
             "fill<int, 4>/8_max      4.00 us    3.90 us      2\n"
             "fill<int, 4>_BigO       0.37 N     0.36 N\n"
             "fill<int, 4>_RMS           3 %        3 %\n"
             "reduce_mean             1.50 s     1.50 s       1\n"
             "load          ERROR OCCURRED: 'no file'\n"
             "later         SKIPPED: 'not here'\n")
             .saved;
    EXPECT_THAT(results.ids(), ElementsAre("fill<int, 4>/8", "reduce_mean", "load"));
    EXPECT_THAT(samples_of(results, "fill<int, 4>/8"), are_near({0.002, 0.004}));
    EXPECT_THAT(samples_of(results, "reduce_mean"), ElementsAre(1500));
    EXPECT_EQ(results.find("load")->failure, "no file");
    EXPECT_THAT(results.machine, testing::StartsWith("4 CPUs with caches of 32"));
}

TEST(GoogleBenchmark, IsReadInEachOfItsLayouts) {
    for (const char* text :
         {"BM_copy/8 2500 us 2400 us 70\n",
          "Benchmark  Time(us)  CPU(us) Iterations\nBM_copy/8  2500  2400  70\n",
          "Running "
          "./b\nname,iterations,real_time,cpu_time,time_unit,label\n\"BM_copy/"
          "8\",70,2.5e+06,2e6,ns,\"a,b\"\n\"BM_copy_BigO\",,3,3,N,\n",
          "name;iterations;real_time;cpu_time;time_unit\nBM_copy/8;70;2,500;2,4;ms\n",
          "seed "
          "1\n{\"benchmarks\":[{\"name\":\"BM_copy/8\",\"real_time\":2.5,\"time_unit\":\"ms\"}]}\ndone\n"}) {
        const Reading reading = reading_of(text);
        ASSERT_TRUE(reading.saved) << text;
        EXPECT_THAT(reading.saved->ids(), ElementsAre("BM_copy/8")) << text;
        EXPECT_THAT(samples_of(*reading.saved, "BM_copy/8"), are_near({2.5})) << text;
    }
}

TEST(Input, AWordOfAnotherFormatLeavesALogALog) {
    for (const std::string first :
         {R"({"benchmarks": [{"name": "qa"}], "out": {"traceEvents": 1}})", "Output template: chat",
          "watching perf,cpu,memory", "Benchmark time and CPU iterations"}) {
        const Reading reading = reading_of(
            first + "\n" + lines_for(9, [](int i) { return fmt::format("step {} time 0.5s", i); }));
        EXPECT_EQ(reading.series.size(), 1) << first;
    }
}

TEST(Benchdnn, LinesWithoutATemplateAreReadByTheirFigures) {
    const auto only_case = [](const std::string& line, const std::string& pass) {
        const SavedResults results = reading_of(line + "\n").saved.value();
        EXPECT_THAT(samples_of(results, results.ids().at(0), pass), ElementsAre(2)) << line;
        return *results.find(results.ids().at(0));
    };
    const SavedCase oldest =
        only_case("perf,net:c1,--dir=BWD_D mb8ic3ih32oc16oh30kh3nnet:c1,0.1,0,2,50,2.5,40", "bwd_data");
    const SavedCase newest = only_case(
        R"(perf,cpu,jit:avx2,"net:c1",--conv --dir=BWD_D mb8ic3ih32oc16oh30kh3ph0n"net:c1",0.1,0.7,2,50,2.5,40)",
        "bwd_data");
    EXPECT_EQ(oldest.likeness, "net:c1 8 3 32 16 30");
    EXPECT_EQ(newest.likeness, oldest.likeness);
    EXPECT_EQ(newest.side.plan.at("bwd_data").impl, "jit:avx2");
    EXPECT_EQ(newest.average_ms.at("bwd_data"), 2.5);
    EXPECT_EQ(only_case("perf,bn,BWD_DW,S,f32,nChw8c,16,64,1,28,28,0.0625,2,3", "bwd").likeness,
              "bn 16 64 28");
    EXPECT_EQ(only_case("perf,cpu,bn,--bnorm --dir=BWD_DW --tag=aBcd8b mb16ic64ih28,2,3", "bwd").likeness,
              "bn 16 64 28");
}

}  // namespace
}  // namespace backlash::readers
