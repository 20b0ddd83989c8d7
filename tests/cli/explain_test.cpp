#include "tests/cli/program.hpp"
#include "tests/support/logs.hpp"

namespace backlash::cli {
namespace {

class Explaining : public Program {
protected:
    nlohmann::json explain(const std::string& log, const std::string& options = "") {
        folder.write("job.log", log);
        const Outcome outcome = shell("backlash explain job.log --format json --fail-on none " + options);
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        return outcome.json();
    }

    static std::string steps_with(double weights_ms, const std::string& impl = "x64:gemm:jit") {
        return lines_for(12, [&](int i) {
            return conv_line("forward_training", 2 * jitter(i)) + "\n" +
                   conv_line("backward_data", i == 1 ? 60 : 2.5) + "\n" +
                   conv_line("backward_weights", weights_ms * jitter(i + 99), impl);
        });
    }

    static std::string series_with(int count, const std::function<double(int)>& ms) {
        return lines_for(count,
                         [&](int i) { return fmt::format("step {} took {:.2f} ms", i, ms(i) * jitter(i)); });
    }
};

TEST_F(Explaining, AVerboseLogShowsItsGapAndNotItsColdStart) {
    const auto report = explain(steps_with(80));
    ASSERT_EQ(report["findings"].size(), 1);
    const auto& gap = report["findings"][0];
    EXPECT_EQ(gap["pass"], "bwd_weights");
    EXPECT_NEAR(gap["ratio"], 40, 1);
    EXPECT_EQ(gap["causes"][0]["status"], "suspected");
    EXPECT_EQ(report["trace"]["by_primitive"][0]["pass"], "bwd_weights");
    EXPECT_THAT(explain(steps_with(3))["findings"], IsEmpty());
}

TEST_F(Explaining, TheReferenceCodeIsAFallbackExceptForAnRnn) {
    const auto report = explain(
        "onednn_verbose,exec,cpu,rnn,ref,forward_training,,,alg:vanilla_lstm,l1t5mb2sic4,50\n"
        "onednn_verbose,exec,cpu,binary,jit:uni,undef,,,alg:binary_add,8x8x8:8x8x8,0.5\n"
        "onednn_verbose,exec,cpu,binary,ref:any,undef,,,alg:binary_add,8x1x8:1x8x8,50\n");
    ASSERT_EQ(report["findings"].size(), 1);
    EXPECT_EQ(report["findings"][0]["case"], "binary:8x1x8:1x8x8,alg=add");
    EXPECT_EQ(report["findings"][0]["ratio"], 100);
}

TEST_F(Explaining, CreationIsFlaggedWhereShapesChangeAndNotAtStartUp) {
    const auto log_of = [](const char* problem) {
        return lines_for(20, [&](int i) {
            const std::string shape = fmt::format(fmt::runtime(problem), 10 + i);
            return conv_line("forward_training", 1, "jit:avx2", shape, "create:cache_miss") + "\n" +
                   conv_line("forward_training", 2, "jit:avx2", shape);
        });
    };
    EXPECT_EQ(explain(log_of("mb4_ic8oc8_iw{}kw1"))["findings"][0]["causes"][0]["cause"],
              "primitive_creation");
    EXPECT_THAT(explain(log_of("mb4_ic{}oc8_iw9kw1"))["findings"], IsEmpty());
}

TEST_F(Explaining, TimestampsGiveDriftAndTheShareOfWallTime) {
    double now = 1e12;
    const auto report = explain(lines_for(400, [&](int i) {
        const double ms = (i > 200 ? 15 : 10) * jitter(i);
        return conv_line("forward_training", ms, "jit:avx2", small_conv, "exec",
                         fmt::format("{:.3f}", std::exchange(now, now + 4 * ms)));
    }));
    EXPECT_NEAR(report["trace"]["wall_share"], 0.25, 0.01);
    EXPECT_EQ(report["findings"][0]["kind"], "drift");
    EXPECT_NEAR(report["findings"][0]["ratio"], 1.5, 0.05);
    EXPECT_NEAR(report["findings"][0]["onset"], 8, 0.5);
}

TEST_F(Explaining, ARampGivesStatusOneAndNoConfirmedCauseAndItsRecordTheSameReport) {
    folder.write("job.log", series_with(100, [](int i) { return 10 + std::max(i - 40, 0) / 12.0; }));
    const Outcome outcome = shell("gzip -c job.log | backlash explain - --format json --record r.jsonl");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_EQ(outcome.json()["series"][0]["shape"], "ramp");
    EXPECT_NEAR(outcome.json()["series"][0]["ratio"], 1.5, 0.05);
    EXPECT_THAT(outcome.out, Not(HasSubstr("confirmed")));
    EXPECT_EQ(shell("backlash report r.jsonl --format json").out, outcome.out);
    EXPECT_EQ(shell("backlash explain r.jsonl --format json").out, outcome.out);
}

TEST_F(Explaining, RaisesNoneOfTheUsualFalseAlarms) {
    EXPECT_EQ(explain(lines_for(
                  30, [](int i) { return fmt::format("Epoch {}: {} s", i, 80 * i); }))["series"][0]["shape"],
              "steady");
    EXPECT_EQ(explain(lines_for(30,
                                [](int i) {
                                    return fmt::format("99/99 [====] - 0s {}ms/step", i < 15 ? 1 : 2);
                                }))["series"][0]["shape"],
              "steady");
    EXPECT_THAT(explain(series_with(200, [](int i) { return i % 37 == 0 ? 90 : 10; }))["findings"],
                IsEmpty());
    for (const int rows : {130, 200, 350, 1000}) {
        const auto sorted_by_length = explain(lines_for(rows, [](int i) {
            return fmt::format("epoch {} step {} took {:.2f} ms", (i - 1) / 100, (i - 1) % 100,
                               (10 + (i - 1) % 100 / 5.0) * jitter(i));
        }));
        EXPECT_EQ(sorted_by_length["series"][0]["shape"], "periodic") << rows;
    }
}

TEST_F(Explaining, AColumnIsJudgedAgainstTheOthersAndNotBlamedForTheirGain) {
    const auto table_with = [](double late_forward, double late_update) {
        return "step,forward_ms,update_ms\n" + lines_for(200, [&](int i) {
                   const double machine = jitter(i / 8, 0.2);
                   return fmt::format("{},{:.3f},{:.3f}", i,
                                      machine * (i > 80 ? late_forward : 3) * jitter(i),
                                      machine * (i > 80 ? late_update : 2));
               });
    };
    const auto findings = explain(table_with(3, 2.5))["findings"];
    ASSERT_EQ(findings.size(), 1);
    EXPECT_EQ(findings[0]["pass"], "update");
    EXPECT_EQ(findings[0]["onset"], 81);
    EXPECT_THAT(explain(table_with(2, 2))["findings"], IsEmpty());
}

TEST_F(Explaining, APhaseThatFeelsTheMachineOnlyInPartStillShowsItsSlowdown) {
    const auto table_with = [](double slowdown) {
        return "step,forward_ms,update_ms\n" + lines_for(200, [&](int i) {
                   const double machine = jitter(i / 12, 0.3);
                   return fmt::format("{},{:.3f},{:.3f}", i, 3 * machine,
                                      2 * std::sqrt(machine) * (i > 50 ? slowdown : 1) * jitter(i));
               });
    };
    EXPECT_EQ(explain(table_with(1.25))["findings"][0]["pass"], "update");
    EXPECT_THAT(explain(table_with(1))["findings"], IsEmpty());
}

TEST_F(Explaining, OneLongStallInALongLogIsToldAndDrawn) {
    const auto report = explain(series_with(60'000, [](int i) { return i == 20'000 ? 30'000 : 10; }));
    EXPECT_THAT(report["summary"], testing::AllOf(testing::StartsWith("No drift"), HasSubstr("1 stall")));
    EXPECT_NEAR(report["series"][0]["stalls"]["longest_ms"], 30'000, 400);
    EXPECT_NEAR(report["series"][0]["stalls"]["longest_at"], 20'000, 10);
    EXPECT_NEAR(report["series"][0]["stalls"]["share"], 30.0 / 630, 0.002);
    EXPECT_THAT(shell("backlash explain job.log --format html").out, HasSubstr(">stall"));
}

TEST_F(Explaining, ALogOfMemoryAloneIsJudged) {
    for (const int gain : {0, 50}) {
        folder.write("job.log", lines_for(20, [&](int i) {
                         return fmt::format("epoch {} rss {} MiB", i, 900 + gain * i);
                     }));
        EXPECT_EQ(shell("backlash explain job.log --fail-on memory").status, gain > 0 ? 1 : 0);
    }
}

TEST_F(Explaining, FindsGapsInOtherToolsResults) {
    EXPECT_EQ(explain(R"({"benchmarks":[{"name":"a/fwd","real_time":1e6},{"name":"a/bwd","real_time":2e7}]})")
                  ["findings"][0]["ratio"],
              10);
    EXPECT_EQ(explain("perf,cpu,jit,,--ip mb2ic8oc8,1,1,2,1,2,1\nperf,cpu,jit,,--ip --dir=BWD_D "
                      "mb2ic8oc8,1,1,10,1,10,1\n")["findings"][0]["ratio"],
              5);
}

TEST_F(Explaining, ReplayRunsTheWorstCaseAndSaysWhatDiffers) {
    const std::string log =
        "onednn_verbose,info,oneDNN v1.2.3\n" + lines_for(3, [](int) {
            return "onednn_verbose,exec,cpu,inner_product,made_up,forward_training,,attr-post-ops:eltwise_"
                   "relu,,mb2ic8oc8,1\n"
                   "onednn_verbose,exec,cpu,inner_product,made_up,backward_data,,,,mb2ic8oc8,90";
        });
    const auto report = explain(log, "--replay");
    EXPECT_EQ(report["replayed"][0]["id"], "ip:mb2ic8oc8");
    EXPECT_THAT(report["findings"][0]["replay"]["differences"].dump(),
                AllOf(HasSubstr("post-ops"), HasSubstr("1.2.3"), HasSubstr("made_up")));
    EXPECT_THAT(report["findings"][0]["causes"].dump(), Not(HasSubstr("confirmed")));
}

TEST_F(Explaining, AnEmittedSuiteRunsAndReplacesNoOtherFile) {
    folder.write("job.log", steps_with(3));
    EXPECT_THAT(
        shell("backlash explain job.log --emit-suite s >/dev/null && backlash run --suite s --list").out,
        HasSubstr(small_conv));
    EXPECT_EQ(shell("backlash explain --emit-suite job.log").out, contents("s"));
    EXPECT_EQ(shell("backlash explain --emit-suite job.log job.log").status, 2);
    EXPECT_EQ(contents("job.log"), steps_with(3));
}

TEST_F(Explaining, TwoLogsDifferOnlyByMoreThanAMachineCan) {
    folder.write("old.log", steps_with(20, "gemm:jit"));
    folder.write("noisy.log", steps_with(30));
    folder.write("new.log", steps_with(50, "brgconv:avx2"));
    EXPECT_EQ(shell("backlash compare old.log noisy.log").status, 3);
    const Outcome changed = shell("backlash compare old.log new.log");
    EXPECT_EQ(changed.status, 1);
    EXPECT_THAT(changed.out, HasSubstr("from gemm:jit to brgconv:avx2"));
}

TEST_F(Explaining, WhatItCannotReadIsStatusTwoAndLeavesNoRecord) {
    for (const char* make : {":", "echo hello", "echo 'step 1 loss 0.5'", "head -c 999 /bin/sh"}) {
        const Outcome outcome = shell(std::string(make) + " >f; backlash explain f");
        EXPECT_EQ(outcome.status, 2) << make;
        EXPECT_THAT(outcome.err, AllOf(HasSubstr("backlash: f "), HasSubstr("verbose log")));
    }
    EXPECT_FALSE(std::filesystem::exists(folder.path() / ".backlash"));
}

TEST_F(Explaining, LayersThatDifferInChannelsAreNoChangingShapes) {
    const std::string log = lines_for(28, [](int i) {
        return fmt::format(
            "onednn_verbose,{},cpu,eltwise,jit,forward_training,,,alg:eltwise_relu,8x{}x28x28,0.5",
            i % 2 == 1 ? "create:cache_miss" : "exec", (i + 1) / 2 * 32);
    });
    EXPECT_THAT(explain(log)["findings"], IsEmpty());
}

TEST_F(Explaining, ValidationBeforeTrainingIsNoDrift) {
    double now = 1e6;
    const auto line = [&](const char* pass) {
        return conv_line(pass, 2, "jit:avx2", small_conv, "exec", std::to_string(now += 2.1));
    };
    std::string log = lines_for(300, [&](int) { return line("forward_training"); });
    log += lines_for(400, [&](int i) { return line(i % 2 == 1 ? "forward_training" : "backward_data"); });
    EXPECT_THAT(explain(log)["findings"], IsEmpty());
}

}  // namespace
}  // namespace backlash::cli
