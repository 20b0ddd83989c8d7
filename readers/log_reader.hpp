#pragma once

#include "readers/onednn/verbose_reader.hpp"
#include "readers/progress/layouts.hpp"
#include "readers/tables/table_reader.hpp"

namespace backlash::readers {

/// Offers each line to every reader, so that one pass suffices, and a log can mix a verbose trace with
/// progress.
class LogReader {
public:
    /// Throws InputError for a malformed pattern.
    explicit LogReader(ReadOptions options);
    LogReader(const LogReader&) = delete;
    LogReader& operator=(const LogReader&) = delete;

    void read(const Line& line);

    Reading finish(const std::string& name);

private:
    bool read_progress(const Line& line);
    void skip(const Line& line);
    bool add_best_layout(Reading& reading);
    void finish_progress(Reading& reading);
    std::string lack_in(const Reading& reading) const;

    ReadOptions options_;
    VerboseReader verbose_;
    TableReader table_;
    LogLayouts layouts_;  // those of frameworks first

    std::int64_t lines_ = 0;
    std::string first_progress_;
    std::int64_t skipped_ = 0;
    std::vector<SkippedLine> first_skipped_;
};

}  // namespace backlash::readers
