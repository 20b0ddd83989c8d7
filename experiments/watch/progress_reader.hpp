#pragma once

#include "experiments/process/relay.hpp"
#include "readers/log_reader.hpp"
#include "records/samples/recorder.hpp"

namespace backlash::experiments {

/// Reads a watched job's output as a log.
class ProgressReader {
public:
    /// Throws InputError for a malformed pattern.
    explicit ProgressReader(const readers::ReadOptions& options);

    void read(const OutputPiece& piece);
    /// The rows since the last call.
    void record_so_far(Recorder& recorder);
    void finish(Recorder& recorder);

private:
    ProgressSoFar new_rows();

    readers::LogReader reader_;
    std::vector<readers::LineSplitter> splitters_;
    std::optional<std::string> trouble_;
    std::vector<LoggedSeries> recorded_;  // the last rows of each
    bool has_news_ = false;
};

}  // namespace backlash::experiments
