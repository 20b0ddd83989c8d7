#include "readers/text/text_stream.hpp"

#include <fcntl.h>
#include <unicode/ucnv.h>
#include <unicode/unistr.h>
#include <unistd.h>
#include <zlib.h>

#include <utility>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "readers/text/pattern.hpp"

namespace backlash::readers {
namespace {

constexpr unsigned piece_bytes = 1 << 18;
constexpr std::size_t longest_whole_text = std::size_t{1} << 30;

gzFile open_stream(const std::filesystem::path& path) {
    return path == "-" ? gzdopen(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0), "rb") : gzopen(path.c_str(), "rbe");
}

UConverter* converter_for(std::string_view start) {
    UErrorCode status = U_ZERO_ERROR;
    const char* encoding =
        ucnv_detectUnicodeSignature(start.data(), static_cast<int>(start.size()), nullptr, &status);
    return encoding == nullptr || encoding == std::string_view("UTF-8") ? nullptr
                                                                        : ucnv_open(encoding, &status);
}

/// A crash leaves a few runs of NUL bytes among a log's lines. A binary file has them all over, and other
/// control characters too.
bool is_text_with_holes(std::string_view piece) {
    std::size_t holes = 0;
    std::size_t lines = 0;
    for (std::size_t i = 0; i < piece.size(); ++i) {
        const auto byte = static_cast<unsigned char>(piece[i]);
        if (byte == 0) {
            holes += i == 0 || piece[i - 1] != '\0' ? 1 : 0;
        } else if (byte == '\n' || byte == '\r') {
            ++lines;
        } else if (byte < '\a' || (byte > '\r' && byte < ' ' && byte != '\x1b')) {
            return false;
        }
    }
    return 2 * holes <= lines;
}

}  // namespace

TextStream::TextStream(const std::filesystem::path& path)
    : name_(path == "-" ? "standard input" : path.string()),
      file_(open_stream(path), gzclose),
      converter_(nullptr, ucnv_close),
      bytes_(piece_bytes, '\0') {
    if (!file_) throw InputError("cannot read {}: {}", name_, system_error_text());
    gzbuffer(file_.get(), piece_bytes / 4);
}

void TextStream::check_is_text(std::string_view piece) const {
    if (piece.find('\0') != std::string_view::npos) {
        throw BinaryFile(name_ + " is not a text file; save it as UTF-8");
    }
}

std::string_view TextStream::next_bytes() {
    const int count = gzread(file_.get(), bytes_.data(), piece_bytes);
    int error = Z_OK;
    gzerror(file_.get(), &error);
    if (error == Z_ERRNO) throw InputError("cannot read {}: {}", name_, system_error_text());
    if (error != Z_OK) {
        throw InputError("{} is a {} gzip file; pipe what zcat gets from it into backlash", name_,
                         error == Z_BUF_ERROR ? "truncated" : "damaged");
    }
    return {bytes_.data(), static_cast<std::size_t>(count)};
}

/// The converter keeps a character that the piece's end cuts in two for the next piece.
std::string_view TextStream::decoded(std::string_view bytes) {
    if (!converter_) return bytes;
    units_.resize(std::size_t{2} * piece_bytes);
    char16_t* end = units_.data();
    const char* source = bytes.data();
    UErrorCode status = U_ZERO_ERROR;
    ucnv_toUnicode(converter_.get(), &end, end + units_.size(), &source, source + bytes.size(), nullptr,
                   static_cast<UBool>(bytes.size() < piece_bytes), &status);
    decoded_.clear();
    return icu::UnicodeString(/*isTerminated=*/0, units_.data(), static_cast<int>(end - units_.data()))
        .toUTF8String(decoded_);
}

std::string_view TextStream::next() {
    const std::string_view bytes = next_bytes();
    if (std::exchange(has_begun_, true)) return decoded(bytes);
    converter_.reset(converter_for(bytes));
    std::string_view text = decoded(bytes);
    if (contains(text, {"\0", 1}) && !is_text_with_holes(text)) check_is_text(text);
    constexpr std::string_view byte_order_mark = "\ufeff";
    while (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
    return text;
}

std::string TextStream::rest() {
    std::string text;
    for (std::string_view piece = next(); !piece.empty(); piece = next()) {
        check_is_text(piece);
        text += piece;
        if (text.size() > longest_whole_text) throw InputError(name_ + " is over 1 GiB; split it");
    }
    return text;
}

std::string read_text(const std::filesystem::path& path) {
    return Pattern("\r\n?").replaced_in(TextStream(path).rest(), "\n");
}

}  // namespace backlash::readers
