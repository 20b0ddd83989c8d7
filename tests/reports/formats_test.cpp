#include "reports/formats/formats.hpp"

#include <nlohmann/json.hpp>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "tests/support/scratch.hpp"

namespace backlash::reports {
namespace {

Report sample_report(const std::string& id = "conv:g96mb8ic96ih56oc96kh7ph3") {
    const Finding gap{.kind = FindingKind::gap,
                      .summary = "backward weights takes 50x its forward pass",
                      .case_ = id,
                      .pass = "bwd_weights",
                      .ratio = 50,
                      .causes = {{Suspect::implementation, Status::confirmed,
                                  join(std::vector<std::string>(40, "evidence"), " ")}},
                      .remedy = Remedy{"use nhwc", 3.3, 3.2, 3.4, 84, 25},
                      .reproduce = Reproduction{"backlash run " + shell_word(id), "benchdnn"}};
    const CaseReport measured{.id = id,
                              .passes = {{"fwd", {1.6, 1.5, 1.7, 1.4, "jit_dw:avx2", 139}},
                                         {"bwd_weights", {80.1, {}, {}, 79, "gemm", 2.8}}}};
    return {.command = "run",
            .summary = "1 gap in 1 case.",
            .findings = {gap},
            .cases = {measured, {.id = "ip:ic8oc8,dt=f16", .skipped = "no f16"}}};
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
        EXPECT_THAT(rendered(sample_report(), format),
                    AllOf(testing::StartsWith("1 gap in 1 case."), HasSubstr("50x"), HasSubstr("3.3x faster"),
                          HasSubstr("80.1"), HasSubstr("no f16")));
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
    report.findings.push_back({.summary = "unoptimised", .causes = {{Suspect::debug_build}}});
    EXPECT_THAT(rendered(report, "text"), testing::StartsWith("WARNING  this is a debug build"));
}

TEST(Formats, AreChosenByNameThenByExtension) {
    EXPECT_EQ(choose_format("", "out.MD").name, "markdown");
    EXPECT_EQ(choose_format("json", "out.md").name, "json");
    EXPECT_EQ(choose_format("", "out.log").name, "text");
    EXPECT_THROW(choose_format("yaml", ""), InputError);
}

}  // namespace
}  // namespace backlash::reports
