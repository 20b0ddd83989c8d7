#pragma once

#include <deque>

#include "experiments/process/relay.hpp"
#include "records/samples/logged.hpp"

namespace backlash::experiments {

/// The last megabytes that a job wrote, with when they came.
class JobOutput {
public:
    void add(const OutputPiece& piece);

    /// What its progress lines count.
    std::vector<LoggedSeries> series() const;
    /// The first of them that gives a pace.
    std::optional<LoggedSeries> progress() const;
    /// Indented, after a newline; empty if there are none.
    std::string last_words() const;

private:
    std::deque<OutputPiece> pieces_;
    std::size_t bytes_ = 0;
};

}  // namespace backlash::experiments
