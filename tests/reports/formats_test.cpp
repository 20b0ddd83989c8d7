#include "reports/formats/formats.hpp"

#include <nlohmann/json.hpp>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "reports/wording/wording.hpp"
#include "tests/support/scratch.hpp"

namespace backlash::reports {
namespace {

Report sample_report(const std::string& id = "conv:g96mb8ic96ih56oc96kh7ph3") {
    const Finding gap{.kind = FindingKind::gap,
                      .summary = {Gap{"bwd_weights", Baseline::forward, {50}, 80.1, 1.6}},
                      .case_ = id,
                      .pass = "bwd_weights",
                      .ratio = 50,
                      .causes = {{"implementation",
                                  Status::confirmed,
                                  {seen::TrialFailed{join(std::vector<std::string>(40, "evidence"), " ")}}}},
                      .remedy = Remedy{"use nhwc", 3.3, 3.2, 3.4, 84, 25},
                      .reproduce = Reproduction{"backlash run " + shell_word(id), "benchdnn"}};
    const CaseReport measured{.id = id,
                              .passes = {{"fwd", {1.6, 1.5, 1.7, 1.4, "jit_dw:avx2", 139}},
                                         {"bwd_weights", {80.1, {}, {}, 79, "gemm", 2.8}}}};
    return {.command = "run",
            .findings = {gap},
            .result = RunResult{{measured, {.id = "ip:ic8oc8,dt=f16", .skipped = "no f16"}}}};
}

std::string rendered(const Report& report, const std::string& format, bool colour = false) {
    return choose_format(format, "").render(compose(report), {colour});
}

TEST(Formats, JsonHasTheContractsKeysAndLeavesOutWhatWasNotMeasured) {
    const auto json = nlohmann::json::parse(rendered(sample_report(), "json"));
    EXPECT_EQ(json["format"], 1);
    EXPECT_EQ(json["command"], "run");
    EXPECT_TRUE(json["context"].is_object());
    for (const char* key : {"ms", "low", "high", "min_ms", "impl", "gflops"}) {
        EXPECT_TRUE(json["cases"][0]["passes"]["fwd"].contains(key)) << key;
    }
    EXPECT_FALSE(json["cases"][0]["passes"]["bwd_weights"].contains("low"));
    EXPECT_EQ(json["cases"][1]["skipped"], "no f16");
    const auto& finding = json["findings"][0];
    EXPECT_EQ(finding["kind"], "gap");
    EXPECT_EQ(finding["case"], json["cases"][0]["id"]);
    EXPECT_EQ(finding["causes"][0]["cause"], "implementation");
    EXPECT_EQ(finding["causes"][0]["status"], "confirmed");
    EXPECT_EQ(finding["remedy"]["speedup"], 3.3);
}

TEST(Formats, TextAndMarkdownSayTheSameWithTheAnswerFirst) {
    for (const char* format : {"text", "markdown"}) {
        EXPECT_THAT(
            rendered(sample_report(), format),
            AllOf(testing::StartsWith("1 gap in 1 case, 1 with a verified remedy; 1 case skipped."),
                  HasSubstr("50x"), HasSubstr("3.3x faster"), HasSubstr("80.1"), HasSubstr("no f16")));
    }
}

TEST(Formats, TextFitsThePageAndHasColourOnlyIfAsked) {
    for (const std::string& line : split(rendered(sample_report(), "text"), '\n')) {
        EXPECT_LE(line.size(), 100) << line;
    }
    EXPECT_THAT(rendered(sample_report(), "text"),
                AllOf(Not(HasSubstr("\x1b")), HasSubstr("\n! bwd_weights"), testing::EndsWith("\n")));
    EXPECT_THAT(rendered(sample_report(), "text", true), HasSubstr("\x1b[31mGAP"));
}

TEST(Formats, UsersTextStaysText) {
    const Report report = sample_report("ip:ic8oc8n<img src=x>|`a`\x1b[2J\xff");
    EXPECT_THAT(rendered(report, "text"),
                AllOf(Not(HasSubstr("\x1b")), HasSubstr("<img src=x>|`a`\\x1b[2J\\xff")));
    EXPECT_THAT(rendered(report, "markdown"),
                AllOf(HasSubstr(R"(| ip:ic8oc8n\<img src=x\>\|\`a\`)"),
                      HasSubstr("`` ip:ic8oc8n<img src=x>|`a`\\x1b[2J\\xff ``")));
    EXPECT_TRUE(nlohmann::json::accept(rendered(report, "json")));
}

TEST(Formats, ADebugBuildComesBeforeAnyNumber) {
    Report report = sample_report();
    report.findings.push_back({.summary = {seen::DebugBuild{}}});
    EXPECT_THAT(rendered(report, "text"), testing::StartsWith("WARNING  this is a debug build"));
}

TEST(Formats, JsonHasTheWordsOfTheTextAndEveryCommandsLists) {
    Report report = sample_report();
    report.findings.push_back({.summary = {seen::TooManyThreads{8, 2}}, .causes = {{"oversubscription"}}});
    const auto json = nlohmann::json::parse(rendered(report, "json"));
    EXPECT_EQ(json["findings"][1]["summary"], "8 threads share 2 CPUs");
    EXPECT_EQ(json["findings"][1]["causes"][0]["evidence"], "8 threads share 2 CPUs");
    EXPECT_EQ(json["findings"][1]["advice"], "use --threads 2 or fewer");
    for (const char* key : {"changes", "series", "replayed"}) {
        EXPECT_EQ(json[key], nlohmann::json::array()) << key;
    }
}

TEST(Formats, ARemedyThatTwoPassesShareIsToldOnce) {
    Report report = sample_report();
    report.findings.push_back(report.findings.front());
    const std::string text = rendered(report, "text");
    EXPECT_EQ(text.find("3.3x faster ["), text.rfind("3.3x faster ["));
    EXPECT_THAT(text, HasSubstr("as above: use nhwc"));
}

TEST(Wording, AGapSaysHowItsRatioDiffersFromItsTimes) {
    EXPECT_EQ(in_words({Gap{"bwd", Baseline::forward, {5}, 10, 2}}),
              "backward takes 5.0x its forward pass (10.0 ms against 2.00 ms)");
    EXPECT_THAT(in_words({Gap{"fwd", Baseline::elementwise, {366}, 97.8, 0.229}}),
                HasSubstr("as medians, where the ratio compares turn with turn"));
    EXPECT_THAT(in_words({Gap{"bwd", Baseline::forward, {5}, 10, 2, 2}}),
                HasSubstr("10x its forward pass for 2.0x the work, or 5.0x what it should"));
}

TEST(Wording, WhatRoundsToNothingHasNoSign) {
    EXPECT_EQ(with_interval({0.9999, 0.99999, 1.0001}), "0.0% [0.0, 0.0]");
    EXPECT_EQ(in_unit(-1e-7, Unit::share), "0.00%");
    EXPECT_EQ(in_unit(-1e-9, Unit::number), "0.000000");
}

TEST(Formats, AreChosenByNameThenByExtension) {
    EXPECT_EQ(choose_format("", "out.MD").name, "markdown");
    EXPECT_EQ(choose_format("json", "out.md").name, "json");
    EXPECT_EQ(choose_format("", "out.log").name, "text");
    EXPECT_THROW(choose_format("yaml", ""), InputError);
}

}  // namespace
}  // namespace backlash::reports
