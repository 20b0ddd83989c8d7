#pragma once

#include <vector>

#include "base/files.hpp"
#include "base/stopwatch.hpp"

namespace backlash::experiments {

/// Some of the job's output.
struct OutputPiece {
    std::size_t stream = 0;  // 0 or 1
    double seconds = 0;
    bool follows_loss = false;
    std::string bytes;
};

struct Relaying {
    bool hides_verbose = false;
    bool keeps_output_free = false;  // for a report, so all goes to standard error
};

/// Carries a job's output to where ours goes, and gives us a copy. It is a process of its own, so that the
/// job neither waits for backlash nor loses its output when backlash dies. Where ours is a terminal, the job
/// gets one.
class Relay {
public:
    /// The signals that must not end the relay have to be blocked already. Throws MeasurementError.
    Relay(const Stopwatch& clock, const Relaying& relaying);

    /// What the job is to have as its standard output and error.
    int job_output() const { return job_ends_.front().number(); }
    int job_error() const { return job_ends_.back().number(); }
    void close_job_ends() { job_ends_.clear(); }

    /// For poll; -1 after the last piece.
    int descriptor() const { return copies_.number(); }

    /// Waits for a piece. Nothing after the last.
    std::optional<OutputPiece> receive();

    /// The copies end with what has been written up to now. The relay goes on for any child that the job has
    /// left.
    void ask_to_finish();

private:
    std::vector<FileHandle> job_ends_;
    FileHandle copies_;
};

}  // namespace backlash::experiments
