#include "readers/benchmarks/saved_results.hpp"

#include "base/errors.hpp"
#include "tests/support/scratch.hpp"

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

TEST(GoogleBenchmark, OldFilesAndAggregatesAloneAreRead) {
    const SavedResults results =
        parse_gbench(R"({"benchmarks":[{"name":"a","real_time":1e6},{"name":"a_mean","real_time":9e6},
        {"name":"b_mean","real_time":4e6},{"name":"b_stddev","real_time":1}]})",
                     "f");
    EXPECT_THAT(samples_of(results, "a"), ElementsAre(1));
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

}  // namespace
}  // namespace backlash::readers
