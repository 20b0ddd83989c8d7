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

    void add(std::optional<ReadSeries> read) {
        if (!read) return;
        series.push_back(std::move(read->series));
        source.readings.push_back(std::move(read->reading));
    }

    void add_to(Recorder& recorder) const {
        recorder.add(source);
        if (trace) recorder.add(*trace);
        for (const LoggedCase& layer : cases) recorder.add(layer);
        for (const LoggedSeries& one : series) recorder.add(one);
    }
};

}  // namespace backlash::readers
