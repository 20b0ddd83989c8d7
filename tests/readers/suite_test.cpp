#include "readers/suites/suite.hpp"

#include <regex.h>

#include "base/errors.hpp"
#include "tests/support/scratch.hpp"

namespace backlash::readers {
namespace {

std::vector<std::string> ids_of(const std::vector<PlannedCase>& cases) {
    std::vector<std::string> ids;
    ids.reserve(cases.size());
    for (const PlannedCase& entry : cases) ids.push_back(entry.id);
    return ids;
}

class Suite : public testing::Test {
protected:
    std::vector<PlannedCase> read(const std::string& text, const std::string& name = "my.suite") const {
        return read_suite(folder.write(name, text));
    }
    std::string refusal(const std::string& text) const {
        return message_of<InputError>([&] { read(text); });
    }

    ScratchFolder folder;
};

TEST_F(Suite, ReadsNamesRepeatsAndComments) {
    const auto cases = read("# a net\nip:ic8oc8  name=fc repeat=3 # the last\n\neltwise:8x8\n");
    ASSERT_THAT(ids_of(cases), ElementsAre("ip:ic8oc8", "eltwise:8x8"));
    EXPECT_EQ(cases[0].name, "fc");
    EXPECT_EQ(cases[0].repeats, 3);
    EXPECT_EQ(cases[1].repeats, 1);
    EXPECT_EQ(to_suite(cases), "ip:ic8oc8  name=fc  repeat=3\neltwise:8x8\n");
}

TEST_F(Suite, ReadsFilesAsWindowsSavesThem) {
    using namespace std::string_literals;
    EXPECT_THAT(ids_of(read("\xef\xbb\xbfip:ic8oc8\r\nip:ic4oc4\r\n")),
                ElementsAre("ip:ic8oc8", "ip:ic4oc4"));
    std::string utf16 = "\xff\xfe";
    for (const char letter : "ip:ic8oc8\r\n"s) utf16 += {letter, '\0'};
    EXPECT_THAT(ids_of(read(utf16)), ElementsAre("ip:ic8oc8"));
}

TEST_F(Suite, TellsTheKindOfABareDescriptor) {
    EXPECT_THAT(ids_of(read("ic3ih8oc4kh3n\"pool_sic\" ic3oc4 ic3ih8kh2 ic3ih8 sic8 4x8:8x2 4x8:1x8")),
                ElementsAre("conv:ic3ih8oc4kh3n\"pool_sic\"", "ip:ic3oc4", "pool:ic3ih8kh2", "bnorm:ic3ih8",
                            "rnn:sic8", "matmul:4x8:8x2", "binary:4x8:1x8"));
    EXPECT_THAT(refusal("8x8:8x8"), HasSubstr("--driver"));
    EXPECT_THAT(ids_of(read("8x8:8x8", "matmul/shapes_2d")), ElementsAre("matmul:8x8:8x8"));
    EXPECT_THAT(ids_of(read_suite(folder.write("shapes", "8x8"), "softmax")), ElementsAre("softmax:8x8"));
}

TEST_F(Suite, BenchdnnsOptionsLastUntilResetAndThroughIncludes) {
    folder.write("inner", "ic8\\\n  oc8");
    EXPECT_THAT(ids_of(read("--ip --mb=0,4 --mode=P --batch=inner --reset ic2oc2")),
                ElementsAre("ip:ic8oc8", "ip:ic8oc8,mb=4", "ip:ic2oc2"));
}

TEST_F(Suite, SkipsWhatOnlyBenchdnnCanRun) {
    const auto cases = read("--ip mb0ic8oc8 --attr-dropout=0.5 ic8oc8 --attr-dropout= ic4oc4");
    EXPECT_THAT(cases.at(0).skipped.value_or(""), HasSubstr("mb is 0"));
    EXPECT_THAT(cases.at(1).skipped.value_or(""), HasSubstr("--attr-dropout"));
    EXPECT_EQ(cases.at(2).skipped, std::nullopt);

    const auto slips = read("--pool ic8ih9kh3phdh1 ic8ih9kh3ph_sh1 ic1iw4294967311kw7 ic8ih9kh3dh2dw2");
    EXPECT_THAT(slips.at(0).skipped.value_or(""), HasSubstr("ph has no number"));
    EXPECT_THAT(slips.at(1).skipped.value_or(""), HasSubstr("ph has no number"));
    EXPECT_THAT(slips.at(2).skipped.value_or(""), HasSubstr("too large"));
    EXPECT_EQ(slips.at(3).skipped, std::nullopt);
}

TEST_F(Suite, ErrorsNameTheFileAndLine) {
    EXPECT_THAT(refusal("ip:ic8oc8\n\nip:mb0ic8oc8\n"), HasSubstr("my.suite, line 3, column 4: mb is 0"));
    EXPECT_THAT(refusal("ip:ic8oc8 repeat=many"), HasSubstr("line 1: repeat must be a whole number"));
    EXPECT_THAT(refusal("--batch=my.suite"), HasSubstr("includes itself"));
    EXPECT_THAT(refusal("# nothing\n"), HasSubstr("holds no case"));
    EXPECT_THAT(refusal(std::string("\x7f"
                                    "ELF\0",
                                    5)),
                HasSubstr("not a text file"));
}

TEST_F(Suite, FiltersByIdOrName) {
    folder.write("net.suite", "ip:ic8oc8 name=head\nip:ic4oc4 name=tail\neltwise:8x8");
    const auto select = [&](const std::string& filter) {
        return select_cases({.suites = {"net"}, .filter = filter}, folder.path());
    };
    EXPECT_THAT(ids_of(select("^HEAD|eltwise")), ElementsAre("ip:ic8oc8", "eltwise:8x8"));
    EXPECT_THAT(message_of<InputError>([&] { select("conv"); }), HasSubstr("matches none of the 3 cases"));
    EXPECT_THAT(message_of<InputError>([&] { select("("); }), HasSubstr("no regular expression"));
}

TEST(Filter, ChoosesWhatAPosixExtendedExpressionDoes) {
    const std::vector<PlannedCase> all{{.id = "ip:mb64ic8oc8"},
                                       {.id = "conv:ic3ih224oc64kh7"},
                                       {.id = "deconv:ic3ih8oc8kh3,dt=bf16"},
                                       {.id = "BM_sort<int>/8"},
                                       {.id = "eltwise:8x8,alpha=0.5"}};
    for (const char* filter : {"^IP:", "kh[37]$", "(conv|ip):.*oc8", "ih[[:digit:]]{3}", "[[:upper:]]{7}",
                               R"(\<conv)", R"(oc8\>)", R"(\`conv)", R"(8\')", R"(\bconv\b)", "ih[0-9]{,2}oc",
                               "<int>", R"(\\<|int)", R"(0[\.]5)", R"(=\w+6)", "[]/]", R"(\{,3}|kh7)"}) {
        regex_t posix;
        ASSERT_EQ(regcomp(&posix, filter, REG_EXTENDED | REG_NOSUB | REG_ICASE), 0) << filter;
        std::vector<std::string> expected = ids_of(all);
        std::erase_if(expected,
                      [&](const std::string& id) { return regexec(&posix, id.c_str(), 0, nullptr, 0) != 0; });
        regfree(&posix);
        std::vector<PlannedCase> chosen = all;
        apply_filter(chosen, filter);
        EXPECT_EQ(ids_of(chosen), expected) << filter;
    }
}

TEST(Filter, TakesWhatPatternTakes) {
    std::vector<PlannedCase> cases{
        {.id = "conv:ic3ih8oc8kh3"}, {.id = "deconv:ic3ih8oc8kh3"}, {.id = "conv:ic3ih8oc16kh3"}};
    apply_filter(cases, R"((?<!de)conv.*oc\dk)");
    EXPECT_THAT(ids_of(cases), ElementsAre("conv:ic3ih8oc8kh3"));
}

TEST(BuiltInSuites, AllReadWithTheirCases) {
    const auto cases = [](const std::string& suite) { return select_cases({.suites = {suite}}, SUITES); };
    const auto layers = [&](const std::string& suite, const char* kind) {
        std::int64_t count = 0;
        for (const PlannedCase& entry : cases(suite)) count += entry.id.starts_with(kind) ? entry.repeats : 0;
        return count;
    };
    for (const std::string& suite : built_in_suites(SUITES)) {
        EXPECT_THAT(cases(suite), Not(IsEmpty()));
    }
    EXPECT_EQ(cases("deepbench-conv").size(), 94);
    EXPECT_EQ(cases("deepbench-gemm").size(), 160);
    EXPECT_EQ(cases("deepbench-rnn").size(), 53);
    EXPECT_EQ(cases("rnn-table").size(), 16);
    EXPECT_EQ(layers("resnet50", "conv:"), 53);
    EXPECT_EQ(layers("mobilenet", "conv:g"), 17);
    EXPECT_EQ(layers("convnext", "conv:g"), 18);
    EXPECT_EQ(layers("bert", "ip:"), 72);
}

}  // namespace
}  // namespace backlash::readers
