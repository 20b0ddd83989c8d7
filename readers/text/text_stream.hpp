#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

struct gzFile_s;
struct UConverter;

namespace backlash::readers {

/// A user's file as UTF-8, piece by piece, whether it is gzipped or in the encoding that a byte order mark
/// names. Throws InputError for a file that is unreadable, damaged or binary.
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
    std::string_view next_bytes();
    std::string_view decoded(std::string_view bytes);
    void check_is_text(std::string_view piece) const;

    std::string name_;
    std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
    std::unique_ptr<UConverter, void (*)(UConverter*)> converter_;  // none for UTF-8
    std::string bytes_;
    std::u16string units_;
    std::string decoded_;
    bool has_begun_ = false;
};

/// The whole of such a file, with plain newlines.
std::string read_text(const std::filesystem::path& path);

}  // namespace backlash::readers
