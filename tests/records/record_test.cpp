#include <algorithm>
#include <cmath>

#include "base/errors.hpp"
#include "base/figures.hpp"
#include "base/text.hpp"
#include "records/samples/recorder.hpp"
#include "records/samples/sketch.hpp"
#include "tests/support/scratch.hpp"

namespace backlash::inline records {
namespace {

std::string sample_record() {
    Measurement measurement{
        .index = 0,
        .own = {.plan = {{"fwd", {.impl = "jit:avx2"}}}, .turns = {{"fwd", {{0.1 + 0.2, 1e-6}, 1e-6, 3}}}}};
    return to_line(Header{.command = "run"}) +
           to_line(RunPlan{.cases = {{.id = "ip:ic8oc8", .name = "caf\xc3\xa9"}}}) + to_line(measurement) +
           to_line(End{});
}

TEST(Record, KeepsEverySampleExactly) {
    const Record record = parse_record(sample_record(), "r");
    EXPECT_THAT(record.first<Measurement>()->own.turns.at("fwd").ms, ElementsAre(0.1 + 0.2, 1e-6));
    EXPECT_EQ(record.first<Measurement>()->waiting, std::nullopt);
    std::string again;
    for (const Entry& entry : record.entries) again += to_line(entry);
    EXPECT_EQ(again, sample_record());
}

TEST(Record, CutAtAnyByteItOpensUpToTheLastWholeLine) {
    const std::string text = sample_record();
    for (std::size_t length = text.find('\n'); length < text.size(); ++length) {
        const std::string with_next_byte = text.substr(0, length + 1);  // a line is whole before its newline
        EXPECT_EQ(std::ssize(parse_record(text.substr(0, length), "r").entries),
                  std::ranges::count(with_next_byte, '\n'))
            << length;
    }
}

TEST(Record, IgnoresWhatALaterReleaseAdds) {
    const Record record = parse_record(sample_record() + R"({"type":"weather"})"
                                                         "\n"
                                                         R"({"type":"omission","index":4,"mood":1})"
                                                         "\n",
                                       "r");
    EXPECT_EQ(record.first<Omission>()->index, 4);
}

TEST(Record, RefusesOtherFilesNewerFormatsAndDamage) {
    const auto refusal = [](const std::string& text) {
        return message_of<InputError>([&] { parse_record(text, "r.jsonl"); });
    };
    EXPECT_THAT(refusal(""), HasSubstr("r.jsonl is not a backlash record"));
    EXPECT_THAT(refusal(R"({"format":1,"cases":[]})"), HasSubstr("not a backlash record"));
    EXPECT_THAT(refusal(std::string(100'000, '[')), HasSubstr("not a backlash record"));
    EXPECT_THAT(refusal(to_line(Header{.format = 2, .version = "9.0"})),
                HasSubstr("use backlash 9.0 or later"));
    EXPECT_THAT(refusal(sample_record() + R"({"type":"omission","index":-1})"
                                          "\n"),
                HasSubstr("line 5"));
}

TEST(Recorder, KeepsAnEarlierRecordAndRefusesOtherFiles) {
    const ScratchFolder folder;
    const auto path = folder.write("r.jsonl", sample_record());
    Recorder recorder(path, "doctor");
    recorder.add(End{.seconds = 2});
    EXPECT_EQ(parse_record(try_read(path).value(), "r").first<End>()->seconds, 2);
    EXPECT_EQ(try_read(folder.path() / "r.jsonl.1"), sample_record());

    const auto thesis = folder.write("thesis.tex", "years of work");
    EXPECT_THAT(message_of<InputError>([&] { Recorder(thesis, "run"); }), HasSubstr("is not a record"));
    EXPECT_EQ(try_read(thesis), "years of work");
    EXPECT_THAT(message_of<InputError>([&] { Recorder("/dev/full", "run"); }), HasSubstr("No space left"));
}

TEST(Protocol, IsTheDocumentedJson) {
    EXPECT_EQ(to_line(Request(request::Time{"fwd", 3})), R"({"op":"time","pass":"fwd","repeats":3})"
                                                         "\n");
    EXPECT_TRUE(std::holds_alternative<request::Digest>(parse_request(R"({"op":"digest"})")));
    EXPECT_THAT(*parse_reply(R"({"ms":[1,2.5],"extra":true})").ms, ElementsAre(1, 2.5));
    EXPECT_THAT(message_of<MeasurementError>([] { parse_reply(R"({"ms":"fast"})"); }),
                HasSubstr("expected a list"));
}

TEST(Sketch, SeesOneWrongElementAndAPermutationButNotRounding) {
    std::vector<float> values(100'000);
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = std::sin(static_cast<float>(i));
    const auto distance_to = [&](const std::vector<float>& other) {
        return relative_difference({{"dst", sketch(values)}}, {{"dst", sketch(other)}});
    };
    std::vector<float> other = values;
    for (float& value : other) value *= 1.000001F;
    EXPECT_LT(distance_to(other).value(), 1e-5);
    other[777] += 1;
    EXPECT_GT(distance_to(other).value(), 1e-3);
    std::ranges::reverse_copy(values, other.begin());
    EXPECT_GT(distance_to(other).value(), 0.5);
    other[0] = NAN;
    EXPECT_EQ(distance_to(other), std::nullopt);
    EXPECT_EQ(relative_difference({{"dst", {1}}}, {{"other", {1}}}), std::nullopt);
}

TEST(Text, UsersWordsCannotSteerAShellOrATerminal) {
    EXPECT_EQ(shell_word("conv:ic3,layout=nhwc"), "conv:ic3,layout=nhwc");
    EXPECT_EQ(shell_word("it's $(here)"), R"('it'\''s $(here)')");
    EXPECT_EQ(printable("caf\xc3\xa9\x1b[2J\xff\xc2\x9b"), "caf\xc3\xa9\\x1b[2J\\xff\\xc2\\x9b");
}

TEST(Text, ASurrogateOrAnOverlongFormIsNoCharacter) {
    EXPECT_EQ(printable("\xed\xa0\x80 \xe0\x80\x9b \xe2\x96"), R"(\xed\xa0\x80 \xe0\x80\x9b \xe2\x96)");
}

TEST(Text, IsMeasuredAndCutByCharacters) {
    EXPECT_EQ(width_of("\u00b5s e\u0301 \u5c42 \u2588"), 9);
    EXPECT_EQ(fitted("e\u0301\u5c42x", 2), "e\u0301");
    EXPECT_EQ(fitted("\u5c42x", 1), "\u5c42");
    EXPECT_EQ(fitted("ab", 2), "ab");
    EXPECT_EQ(shortened("a\u5c42b", 3), "a...");
    EXPECT_EQ(shortened("a\u5c42b", 4), "a\u5c42...");
}

TEST(Figures, HaveThreeSignificantDigits) {
    EXPECT_THAT((std::vector{figure(1.6), figure(80.12), figure(9.996), figure(0.00523), figure(1234.5)}),
                ElementsAre("1.60", "80.1", "10.0", "0.00523", "1234"));
    EXPECT_THAT((std::vector{duration(2500), times(3.31), times(50.2), percent(0.015), byte_size(3 << 20),
                             clock_time(200)}),
                ElementsAre("2.50 s", "3.3x", "50x", "1.5%", "3.00 MiB", "3 min 20 s"));
}

}  // namespace
}  // namespace backlash::inline records
