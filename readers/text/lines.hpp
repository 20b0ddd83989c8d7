#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "readers/text/stamps.hpp"

namespace backlash::readers {

/// Without colour codes, and with plain spaces and digits for those of word processors and spreadsheets.
std::string as_typed(std::string_view text);

struct Line {
    std::string_view text;
    std::int64_t number = 0;        // as an editor counts them
    std::optional<double> seconds;  // when it arrived, from a job that is running
    std::optional<Stamp> stamp;     // that a CI service put before it
};

/// Cuts bytes into lines, also where a progress bar redraws itself. The lines are `as_typed`, and lose a CI
/// service's timestamp and the blanks at their end, and blank ones are left out. So are the NUL bytes of a
/// crash, with the line that they cut short.
class LineSplitter {
public:
    using Sink = std::function<void(const Line&)>;

    static constexpr std::size_t usual_limit = std::size_t{1} << 20;

    explicit LineSplitter(Sink sink, std::size_t longest_line = usual_limit)
        : sink_(std::move(sink)), longest_line_(longest_line) {}

    /// Throws InputError for a line that is too long, and is then fit to go on.
    void feed(std::string_view bytes, std::optional<double> seconds = {});

    /// Ends a last line that has no newline.
    void finish() { end_line(""); }

    /// Bytes were lost, so the line that has begun will not go on.
    void drop_unfinished() { unfinished_.clear(); }

private:
    void feed_text(std::string_view bytes);
    void keep(std::string_view text);
    void end_line(std::string_view last_part);

    Sink sink_;
    std::size_t longest_line_;
    std::string unfinished_;
    std::int64_t number_ = 1;
    std::optional<double> seconds_;
    bool is_piece_styled_ = false;
};

}  // namespace backlash::readers
