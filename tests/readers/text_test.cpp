#include "readers/text/lines.hpp"
#include "readers/text/pattern.hpp"
#include "readers/text/text_stream.hpp"
#include "tests/readers/reading.hpp"

namespace backlash::readers {
namespace {

template <class Unit>
std::string saved_as(const std::basic_string<Unit>& units, bool is_big_endian) {
    std::string bytes;
    for (const Unit unit : units) {
        for (std::size_t i = 0; i < sizeof unit; ++i) {
            bytes += static_cast<char>(unit >> 8 * (is_big_endian ? sizeof unit - 1 - i : i));
        }
    }
    return bytes;
}

std::string text_in(const std::string& bytes) {
    const ScratchFolder folder;
    return read_text(folder.write("file", bytes));
}

TEST(TextFile, IsReadInTheEncodingThatItsMarkNames) {
    for (const bool is_big_endian : {false, true}) {
        EXPECT_EQ(text_in(saved_as<char16_t>(u"\ufeff2 \u00b5s\r\n", is_big_endian)), "2 \u00b5s\n");
        EXPECT_EQ(text_in(saved_as<char32_t>(U"\ufeff2 \u00b5s\r\n", is_big_endian)), "2 \u00b5s\n");
    }
    EXPECT_EQ(text_in("\ufeff\ufeffone\rtwo\r\n\r\n"), "one\ntwo\n\n");
    EXPECT_EQ(text_in("caf\xe9"), "caf\xe9");
    EXPECT_EQ(text_in(""), "");
}

TEST(TextFile, ACharacterMayLieAcrossTwoPieces) {
    // After the mark's two bytes, every multiple of four bytes falls within a character.
    std::u16string units = u"\ufeff";
    std::string text;
    for (int i = 0; i < 200'000; ++i) {
        units += u"\U0001f40c";
        text += "\U0001f40c";
    }
    EXPECT_TRUE(text_in(saved_as(units, false)) == text);
}

TEST(TextFile, ABinaryOneIsRefusedWhateverItStartsWith) {
    for (const std::string start : {"", "\xff\xfe", "\xef\xbb\xbf"}) {
        EXPECT_THAT(message_of<BinaryFile>([&] { text_in(start + "PK" + std::string(6, '\0')); }),
                    HasSubstr("is not a text file"));
    }
}

TEST(TextFile, TheNulBytesOfACrashAreSkippedWithTheLineThatTheyCut) {
    for (const std::size_t length : {1, 4096, 600'000}) {
        const std::string log = "step 1 took 25 ms\nstep 2 took 26 ms\nstep 3 took 2" +
                                std::string(length, '\0') + "step 4 took 24 ms\n";
        EXPECT_THAT(values_of(series_of(log)), ElementsAre(25, 26, 24));
    }
    using namespace std::string_literals;
    for (const std::string& binary : {"s\0t\0e\0p\0\n\0001\0\n\0"s, "\x89PNG\r\n\x1a\n\0\0\0\rIHDR"s}) {
        EXPECT_THAT(message_of<BinaryFile>([&] { reading_of(binary); }), HasSubstr("is not a text file"));
    }
}

TEST(Lines, AreAsTypedWhereverTheirPiecesEnd) {
    const std::string text =
        "\x1b[1;32m1\u00a0000\u2009000\u202f000\x1b[0m\r\nplain\n\uff12\uff0e\uff15\b2.5\u00b2 \u00b5s "
        "\xe2\xff";
    for (std::size_t piece = 1; piece <= text.size(); ++piece) {
        std::vector<std::string> lines;
        LineSplitter splitter([&](const Line& line) { lines.emplace_back(line.text); });
        for (std::size_t at = 0; at < text.size(); at += piece) splitter.feed(text.substr(at, piece));
        splitter.finish();
        EXPECT_THAT(lines, ElementsAre("1 000 000 000", "plain", "2.5", "2.5\u00b2 \u00b5s \xe2\xff"))
            << piece;
    }
}

TEST(Pattern, ReplacesEveryMatchWithShorterOrLongerText) {
    const Pattern digits("(\\d+)");
    EXPECT_EQ(digits.replaced_in("a1b22", ""), "ab");
    EXPECT_EQ(digits.replaced_in("a1b22", "<$1 $1>"), "a<1 1>b<22 22>");
    EXPECT_EQ(digits.replaced_in({}, "x"), "");
}

}  // namespace
}  // namespace backlash::readers
