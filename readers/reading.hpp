#pragma once

#include "readers/benchmarks/saved_results.hpp"
#include "readers/progress/draft.hpp"
#include "records/samples/recorder.hpp"

namespace backlash::readers {

/// All that a user's file, or a job's output, holds.
struct Reading {
    Source source;
    std::optional<Trace> trace;
    std::vector<LoggedCase> cases;
    std::vector<LoggedSeries> series;
    std::optional<SavedResults> saved;  // what its cases were made from, for benchdnn and Google Benchmark
    std::optional<Record> record;
    std::optional<std::string> lack;  // why it has no timing

    /// The parts of one layout that were added last, of which only the first few are described.
    struct Parts {
        std::string layout;
        std::size_t count = 0;
    } parts;

    /// With its later runs. Forward and backward durations are a case as well.
    void add(std::optional<ReadSeries> read);

    void add_to(Recorder& recorder) const {
        recorder.add(source);
        if (trace) recorder.add(*trace);
        for (const LoggedCase& layer : cases) recorder.add(layer);
        for (const LoggedSeries& one : series) recorder.add(one);
    }
};

}  // namespace backlash::readers
