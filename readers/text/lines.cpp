#include "readers/text/lines.hpp"

#include <unicode/bytestream.h>
#include <unicode/normalizer2.h>
#include <unicode/uniset.h>

#include <algorithm>
#include <utility>

#include "base/errors.hpp"
#include "base/figures.hpp"
#include "base/text.hpp"
#include "readers/text/pattern.hpp"

namespace backlash::readers {
namespace {

/// GitHub, GitLab and Jenkins put 2025-01-31T09:15:02.1234567Z before each line, the last in brackets.
std::optional<Stamp> take_ci_timestamp(std::string_view& text) {
    const std::string_view stamp = text.substr(text.starts_with('[') ? 1 : 0);
    if (stamp.size() < 20 || stamp[4] != '-' || stamp[10] != 'T' || stamp[13] != ':') return std::nullopt;
    const std::size_t end = std::min(stamp.find_first_not_of("0123456789-:.TZ]"), stamp.size());
    if (end < stamp.size() && (stamp[end] != ' ' || !contains(stamp.substr(0, end), "Z"))) {
        return std::nullopt;
    }
    text = stamp.substr(std::min(end + 1, stamp.size()));
    return Stamp{stamp.substr(0, 10), stamp.substr(11, end - std::min<std::size_t>(end, 11))};
}

/// Whether it has a byte that starts anything which `as_typed` changes. ICU alone would halve the speed of
/// reading a plain log.
bool may_be_styled(std::string_view text) {
    constexpr std::string_view first_bytes = "\x1b\xc2\xe2\xef";
    return std::ranges::any_of(first_bytes,
                               [&](char byte) { return text.find(byte) != std::string_view::npos; });
}

}  // namespace

std::string as_typed(std::string_view text) {
    static const Pattern colour_code(R"(\e\[[ -?]*+[@-~]?)");
    // Only spaces, and full-width digits with their marks: all of NFKC would make 2.52 of 2.5 and a footnote.
    UErrorCode status = U_ZERO_ERROR;
    static icu::UnicodeSet forms(u"[\u00a0\u2000-\u200a\u202f\uff0c-\uff19]", status);
    static const icu::FilteredNormalizer2 normaliser(*icu::Normalizer2::getNFKCInstance(status),
                                                     *forms.freeze());
    std::string plain;
    icu::StringByteSink sink(&plain, static_cast<int>(text.size()));
    normaliser.normalizeUTF8(0, colour_code.replaced_in(text, ""), sink, nullptr, status);
    return plain;
}

void LineSplitter::feed(std::string_view bytes, std::optional<double> seconds) {
    seconds_ = seconds;
    is_piece_styled_ = may_be_styled(bytes);
    for (std::size_t hole = bytes.find('\0'); hole != std::string_view::npos; hole = bytes.find('\0')) {
        feed_text(bytes.substr(0, hole));
        drop_unfinished();
        bytes.remove_prefix(std::min(bytes.find_first_not_of('\0', hole), bytes.size()));
    }
    feed_text(bytes);
}

void LineSplitter::feed_text(std::string_view bytes) {
    // Keras erases its bar with backspaces.
    std::string replaced;
    if (bytes.find('\b') != std::string_view::npos) {
        replaced = bytes;
        std::ranges::replace(replaced, '\b', '\r');
        bytes = replaced;
    }
    while (true) {
        const std::size_t newline = bytes.find('\n');
        std::string_view piece = bytes.substr(0, newline);
        for (std::size_t end = piece.find('\r'); end != std::string_view::npos; end = piece.find('\r')) {
            end_line(piece.substr(0, end));
            piece.remove_prefix(end + 1);
        }
        if (newline == std::string_view::npos) return keep(piece);
        end_line(piece);
        ++number_;
        bytes.remove_prefix(newline + 1);
    }
}

void LineSplitter::keep(std::string_view text) {
    if (unfinished_.size() + text.size() <= longest_line_) {
        unfinished_ += text;
        return;
    }
    unfinished_.clear();
    throw InputError("line {} is longer than {}, which is the limit; were its newlines lost?", number_,
                     byte_size(static_cast<double>(longest_line_)));
}

void LineSplitter::end_line(std::string_view last_part) {
    std::string whole;
    std::string_view text = last_part;
    if (!unfinished_.empty() || text.size() > longest_line_) {
        keep(last_part);
        text = whole = std::exchange(unfinished_, {});
    }
    if ((is_piece_styled_ || !whole.empty()) && may_be_styled(text)) text = whole = as_typed(text);
    const std::optional<Stamp> stamp = take_ci_timestamp(text);
    // Tabs stay, since they can be a row's empty cells.
    while (text.ends_with(' ')) text.remove_suffix(1);
    if (text.find_first_not_of(" \t") != std::string_view::npos) sink_({text, number_, seconds_, stamp});
}

}  // namespace backlash::readers
