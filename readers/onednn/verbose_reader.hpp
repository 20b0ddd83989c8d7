#pragma once

#include <deque>
#include <unordered_map>

#include "readers/onednn/verbose_line.hpp"
#include "readers/reading.hpp"
#include "readers/text/lines.hpp"

namespace backlash::readers {

/// All that a log says about one primitive.
struct Tally {
    std::string text;
    bool has_engine = true;
    std::int64_t executions = 0;
    std::int64_t creations = 0;
    double total_ms = 0;
    double create_ms = 0;

    struct Sample {
        double ms = 0;
        double timestamp_ms = 0;
    };
    Sample first;
    std::vector<Sample> samples;  // of every `stride`th execution after the first
    std::int64_t stride = 1;
};

/// Reads a oneDNN verbose log of any length in little memory, and mends lines that a paste has wrapped.
class VerboseReader {
public:
    static constexpr std::size_t most_primitives = 250'000;

    /// `skip` hears of each line that starts as a verbose one and is beyond mending.
    explicit VerboseReader(LineSplitter::Sink skip) : skip_(std::move(skip)) {}

    /// Whether the line has a marker, at `start`, or goes on with one that had. Throws InputError beyond the
    /// limit.
    bool read(const Line& line, std::size_t start);

    void finish(Reading& reading);

private:
    bool continues(const Line& line);
    void settle();
    void take(const VerboseLine& line);
    void take_info(std::string_view text);
    Tally& tally_of(const VerboseLine& line);
    void sample(Tally& tally, Tally::Sample sample);
    void thin(Tally& tally);

    /// A line that is not whole, or whose time may go on in the next.
    struct Held {
        std::string text;
        std::int64_t number = 0;
        std::size_t first_width = 0;
        std::size_t last_width = 0;
        int pieces = 0;
    };

    LineSplitter::Sink skip_;
    std::optional<Held> held_;
    std::size_t wrap_width_ = 0;

    Trace trace_;
    bool has_lines_ = false;
    double earliest_ms_ = HUGE_VAL;
    double latest_ms_ = -HUGE_VAL;
    std::deque<Tally> tallies_;
    std::unordered_map<std::string_view, Tally*> by_text_;
    std::size_t samples_ = 0;
    std::size_t samples_each_ = 256;
};

/// Joins each layer's passes. `saw_start` says that the log begins with the program.
std::vector<LoggedCase> logged_cases(const std::deque<Tally>& tallies, std::optional<double> start_ms,
                                     bool saw_start);

}  // namespace backlash::readers
