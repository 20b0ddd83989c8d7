#pragma once

#include <iconv.h>

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

struct gzFile_s;

namespace backlash::inline base {

/// A user's file as UTF-8, piece by piece, whether it was saved with a byte order mark, as UTF-16 or gzipped.
/// Throws InputError for a file that is unreadable, damaged or binary.
class TextStream {
public:
    /// `-` is standard input.
    explicit TextStream(const std::filesystem::path& path);

    const std::string& name() const { return name_; }

    /// Empty at the end. It lasts until the next call.
    std::string_view next();

    /// All that is left.
    std::string rest();

private:
    void fill();
    std::string_view from_utf16();
    [[noreturn]] void refuse_as_binary() const;

    std::string name_;
    std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
    std::unique_ptr<void, int (*)(iconv_t)> converter_{nullptr, iconv_close};
    std::string bytes_;
    std::string converted_;
    bool has_begun_ = false;
};

/// The whole of such a file, with plain newlines.
std::string read_text(const std::filesystem::path& path);

}  // namespace backlash::inline base
