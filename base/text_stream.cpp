#include "base/text_stream.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>
#include <zlib.h>

#include <cerrno>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/text.hpp"

namespace backlash::inline base {
namespace {

constexpr unsigned piece_bytes = 1 << 18;
constexpr std::size_t longest_whole_text = std::size_t{1} << 30;

gzFile open_stream(const std::filesystem::path& path) {
    return path == "-" ? gzdopen(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0), "rb") : gzopen(path.c_str(), "rbe");
}

}  // namespace

TextStream::TextStream(const std::filesystem::path& path)
    : name_(path == "-" ? "standard input" : path.string()), file_(open_stream(path), gzclose) {
    if (!file_) throw InputError(fmt::format("cannot read {}: {}", name_, system_error_text()));
    gzbuffer(file_.get(), piece_bytes / 4);
}

void TextStream::refuse_as_binary() const {
    throw BinaryFile(name_ + " is not a text file; save it as UTF-8");
}

void TextStream::fill() {
    const std::size_t kept = bytes_.size();
    bytes_.resize(kept + piece_bytes);
    const int count = gzread(file_.get(), &bytes_[kept], piece_bytes);
    int error = Z_OK;
    gzerror(file_.get(), &error);
    if (error == Z_ERRNO) throw InputError(fmt::format("cannot read {}: {}", name_, system_error_text()));
    if (error != Z_OK) {
        throw InputError(fmt::format("{} is a {} gzip file; pipe what zcat gets from it into backlash", name_,
                                     error == Z_BUF_ERROR ? "truncated" : "damaged"));
    }
    bytes_.resize(kept + static_cast<std::size_t>(count));
}

std::string_view TextStream::from_utf16() {
    converted_.resize(bytes_.size() * 2);
    char* in = bytes_.data();
    char* out = converted_.data();
    std::size_t in_left = bytes_.size();
    std::size_t out_left = converted_.size();
    iconv(converter_.get(), &in, &in_left, &out, &out_left);
    // A character that the piece's end cuts in two waits for the next piece.
    if (in_left != 0 && (errno != EINVAL || gzeof(file_.get()) != 0)) refuse_as_binary();
    bytes_.erase(0, bytes_.size() - in_left);
    return {converted_.data(), converted_.size() - out_left};
}

std::string_view TextStream::next() {
    if (!converter_) bytes_.clear();
    fill();
    if (std::exchange(has_begun_, true)) return converter_ ? from_utf16() : bytes_;

    if (bytes_.starts_with("\xff\xfe") || bytes_.starts_with("\xfe\xff")) {
        converter_.reset(iconv_open("UTF-8", "UTF-16"));
    }
    std::string_view text = converter_ ? from_utf16() : bytes_;
    if (text.find('\0') != std::string_view::npos) refuse_as_binary();
    constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
    while (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
    return text;
}

std::string TextStream::rest() {
    std::string text;
    for (std::string_view piece = next(); !piece.empty(); piece = next()) {
        if (piece.find('\0') != std::string_view::npos) refuse_as_binary();
        text += piece;
        if (text.size() > longest_whole_text) throw InputError(name_ + " is over 1 GiB; split it");
    }
    return text;
}

std::string read_text(const std::filesystem::path& path) {
    const std::string text = TextStream(path).rest();
    std::string plain;
    plain.reserve(text.size());
    for (std::size_t i = 0; i < text.size(); ++i) {
        if (text[i] != '\r' || text[i + 1] != '\n') plain += text[i] == '\r' ? '\n' : text[i];
    }
    return plain;
}

}  // namespace backlash::inline base
