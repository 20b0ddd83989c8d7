// None of these asserts a time: what they check holds on any machine, however busy.

#include "readers/input.hpp"
#include "records/samples/record.hpp"
#include "stats/intervals.hpp"
#include "tests/cli/program.hpp"

namespace backlash::cli {
namespace {

TEST_F(Program, MeasuresEveryPassAndReportsTheSameFromItsRecord) {
    const Outcome run =
        shell("backlash run conv:ic8ih12oc8kh3 rnn:t2sic8,alg=gru --no-remedies --format json");
    ASSERT_EQ(run.status, 0) << run.err;
    const Record record = readers::read_record(folder.path() / trimmed(shell("ls .backlash/*.jsonl").out));
    const Measurement& measured = *record.first<Measurement>();
    // A multiplication and an addition for each of 2 x 8 x 10 x 10 outputs and 8 x 3 x 3 weights.
    constexpr double flops = 2.0 * (2 * 8 * 10 * 10) * (8 * 3 * 3);
    for (const char* pass : {"fwd", "bwd_data", "bwd_weights"}) {
        const nlohmann::json figures = run.json().at("cases").at(0).at("passes").at(pass);
        const auto expect_figure = [&](const char* key, double value) {
            EXPECT_NEAR(figures.at(key).get<double>(), value, value / 100) << pass << " " << key;
        };
        const Turns& turns = measured.own.turns.at(pass);
        ASSERT_EQ(turns.ms.size(), measured.own.turns.at("fwd").ms.size());
        const double ms =
            stats::median(Series(turns.ms.end() - figures.at("rounds").get<int>(), turns.ms.end()));
        expect_figure("ms", ms);
        expect_figure("gflops", flops / ms / 1e6);
        expect_figure("min_ms", turns.min_ms);
        expect_figure("first_ms", measured.first_ms.at(pass));
        expect_figure("create_ms", measured.own.plan.at(pass).create_ms.value());
        EXPECT_LE(figures.at("min_ms"), figures.at("low"));
        EXPECT_LE(figures.at("low"), figures.at("ms"));
        EXPECT_LE(figures.at("ms"), figures.at("high"));
        EXPECT_GT(turns.min_ms, 0);
        EXPECT_GT(measured.first_ms.at(pass), 0);
        EXPECT_GT(measured.own.plan.at(pass).create_ms, 0);
    }
    EXPECT_TRUE(run.json()["cases"][1]["passes"].contains("bwd"));
    EXPECT_THAT(run.err, testing::MatchesRegex(
                             "To see this report again: backlash report .backlash/run-[0-9-]+.jsonl\n"));

    EXPECT_EQ(shell("backlash report .backlash/*.jsonl --format json").out, run.out);
    EXPECT_EQ(shell("backlash report .backlash/*.jsonl --output r.md").out, "");
    EXPECT_THAT(contents("r.md"), HasSubstr("| `conv:ic8ih12oc8kh3` | "));
}

// The reference code is hundreds of times slower, so noise cannot hide this gap or its remedy.
TEST_F(Program, FindsAPlantedFallbackAndUndoesIt) {
    const Outcome run = shell(
        "backlash run conv:mb1ic32ih14oc32kh3,bwd_data.impl=ref:any,layout=nhwc binary:16x1x256:1x32x256 "
        "--threads 1 --fail-on gap --format json");
    ASSERT_EQ(run.status, 1) << run.err;
    const auto finding_for = [findings = run.json()["findings"]](const std::string& kind,
                                                                 const std::string& pass) {
        for (const auto& finding : findings) {
            if (finding.value("case", "").starts_with(kind) && finding["pass"] == pass) return finding;
        }
        return nlohmann::json::object();
    };
    EXPECT_EQ(finding_for("conv", "bwd_data")["causes"][0]["cause"], "implementation") << run.out;

    auto broadcast = finding_for("binary", "fwd");
    EXPECT_EQ(broadcast["causes"][0]["status"], "confirmed") << run.out;
    ASSERT_THAT(broadcast["remedy"].value("command", ""), HasSubstr("expand=yes")) << run.out;
    EXPECT_THAT(broadcast["remedy"].value("pytorch", ""), HasSubstr("broadcast_tensors"));
    EXPECT_EQ(shell(broadcast["remedy"].value("command", "") + " --no-remedies").status, 0);
}

TEST_F(Program, SweepsBatchAndThreads) {
    const auto points = [&](const std::string& options, const char* key) {
        const auto report = shell("backlash run eltwise:4x64 --no-remedies --format json " + options).json();
        std::vector<int> values;
        for (const auto& point : report["cases"][0]["sweep"]) {
            values.push_back(point["ms"].size() == 2 ? point[key].get<int>() : -1);
        }
        return values;
    };
    EXPECT_THAT(points("--threads 1 --sweep mb", "mb"), ElementsAre(1, 2, 4, 8, 16));
    EXPECT_THAT(points("--threads 2 --sweep threads", "threads"), testing::IsSupersetOf({1, 2}));
}

TEST_F(Program, ListsASuiteInAFormThatLoadsAgain) {
    const Outcome listing =
        shell("backlash run --suite bert --filter 'softmax|gelu' --list | tee mine.suite");
    EXPECT_EQ(listing.out,
              "softmax:8x12x128x128,axis=3  name=softmax  repeat=12\neltwise:8x128x3072,alg=gelu_erf  "
              "name=gelu  repeat=12\n");
    EXPECT_EQ(shell("backlash run --suite mine.suite --list").out, listing.out);
    EXPECT_FALSE(std::filesystem::exists(folder.path() / ".backlash"));
}

TEST_F(Program, BadInputGivesStatus2AndTheCauseAndWritesNothing) {
    folder.write("notes.txt", "mine");
    for (const auto& [line, cause] : Named<std::string>{
             {"backlash", "a command is missing"},
             {"backlash sprint", "'sprint' is no command"},
             {"backlash run", "nothing to measure"},
             {"backlash run conv:g5ic12ih8oc10kh3", "column 8: 5 groups do not divide ic12"},
             {"backlash run eltwise:1000000x1000000x1000", "of memory"},
             {"backlash run --suite resnet", "resnet50"},
             {"backlash run ip:ic8oc8 --thread 2", "'--thread'"},
             {"backlash run ip:ic8oc8 --threads 0", "--threads must be a whole number"},
             {"backlash run ip:ic8oc8 --gap 1", "above 1"},
             {"backlash run ip:ic8oc8 --budget soon", "takes a time"},
             {"backlash run ip:ic8oc8 --sweep ic", "threads or mb"},
             {"backlash run ip:ic8oc8 --fail-on gaps", "cannot have 'gaps'"},
             {"backlash run ip:ic8oc8 --output --no-remedies", "--output"},
             {"backlash run ip:ic8oc8 --output no/such/folder.md", "cannot write no/such/folder.md"},
             {"backlash run ip:ic8oc8 --record notes.txt", "is not a record"},
             {"backlash run ip:ic8oc8 --onednn .", "has no libdnnl.so"},
             {"backlash report notes.txt", "not a backlash record"},
             {"backlash report notes.txt --output ./notes.txt", "would replace"},
             {"backlash-bench conv:ic0", "ic is 0"}}) {
        const Outcome outcome = shell(line);
        EXPECT_EQ(outcome.status, 2) << line;
        EXPECT_THAT(outcome.err, HasSubstr(cause)) << line;
        EXPECT_EQ(outcome.out, "") << line;
    }
    EXPECT_EQ(contents("notes.txt"), "mine");
    EXPECT_FALSE(std::filesystem::exists(folder.path() / ".backlash"));
}

TEST_F(Program, WhatCannotRunIsSkippedWithTheReason) {
    folder.write("big.suite", "eltwise:1000000x1000000x1000\nip:ic8oc8,dt=bf16\n");
    const std::string capped =
        "ONEDNN_MAX_CPU_ISA=SSE41 DNNL_MAX_CPU_ISA=SSE41 backlash run --suite big.suite --no-remedies "
        "--format json";
    const Outcome nothing = shell(capped);
    EXPECT_EQ(nothing.status, 3);
    EXPECT_THAT(nothing.json()["cases"][0].value("skipped", ""), HasSubstr("of memory"));
    EXPECT_THAT(nothing.json()["cases"][1].value("skipped", ""), HasSubstr("no bf16 arithmetic on this CPU"));
    EXPECT_EQ(shell(capped + " eltwise:8x8").status, 0);
}

TEST_F(Program, BenchIsAGoogleBenchmarkProgramWithProbesAsCounters) {
    const Outcome bench = shell(
        "backlash-bench ip:mb8ic64oc64 --benchmark_filter=bwd --benchmark_min_time=0.001 "
        "--benchmark_format=json");
    ASSERT_EQ(bench.status, 0) << bench.err;
    const auto rows = bench.json()["benchmarks"];
    ASSERT_EQ(rows.size(), 2);
    EXPECT_EQ(rows[0]["name"], "ip:mb8ic64oc64/bwd_data/manual_time");
    EXPECT_GT(rows[0]["flops"], 0);
    EXPECT_GT(rows[0]["resident_bytes"], 0);
    EXPECT_TRUE(bench.json()["context"].contains("onednn_version"));
}

}  // namespace
}  // namespace backlash::cli
