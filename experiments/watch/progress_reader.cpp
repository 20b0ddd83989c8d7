#include "experiments/watch/progress_reader.hpp"

#include <sys/wait.h>

#include <algorithm>

#include "base/errors.hpp"
#include "experiments/process/process.hpp"

namespace backlash::experiments {
namespace {

void drop_rows_up_to(double seconds, LoggedSeries& series) {
    const auto rows = std::ranges::upper_bound(series.seconds, seconds) - series.seconds.begin();
    const auto drop = [&](Series& values) { values.erase(values.begin(), values.begin() + rows); };
    drop(series.labels);
    drop(series.seconds);
    for (LoggedColumn& column : series.columns) drop(column.values);
}

}  // namespace

ProgressReader::ProgressReader(const readers::ReadOptions& options)
    : reader_(options),
      splitters_(2, readers::LineSplitter([this](const readers::Line& line) { reader_.read(line); })) {}

void ProgressReader::read(const OutputPiece& piece) {
    readers::LineSplitter& splitter = splitters_.at(piece.stream);
    has_news_ = true;
    if (piece.follows_loss) {
        for (readers::LineSplitter& each : splitters_) each.drop_unfinished();
        trouble_ = "backlash fell behind";
    }
    try {
        splitter.feed(piece.bytes, piece.seconds);
    } catch (const InputError& error) {
        trouble_ = error.what();
    }
}

ProgressSoFar ProgressReader::new_rows() {
    ProgressSoFar all{true, reader_.finish("").series};
    for (LoggedSeries& series : all.series) {
        for (LoggedColumn& column : series.columns) column.means = column.peaks = {};
    }
    ProgressSoFar later{false, all.series};
    for (std::size_t i = 0; i < std::min(recorded_.size(), later.series.size()); ++i) {
        if (!recorded_[i].seconds.empty()) drop_rows_up_to(recorded_[i].seconds.back(), later.series[i]);
    }
    return later.goes_on_from(recorded_) ? later : all;
}

void ProgressReader::record_so_far(Recorder& recorder) {
    if (!std::exchange(has_news_, false)) return;
    // A reader can be finished only once, so a copy of this process does it.
    const FileHandle file = memory_file("backlash-progress");
    const pid_t copy = fork_child([&] {
        try {
            return write_all(file.number(), to_line(Header{}) + to_line(new_rows())) ? 0 : 1;
        } catch (const InputError&) {
            return 1;
        }
    });
    if (int status = 1; waitpid(copy, &status, 0) != copy || status != 0) return;
    const Record record = parse_record(try_read(path_of(file)).value_or(""), "the job's progress");
    const ProgressSoFar& rows = *record.first<ProgressSoFar>();
    if (rows.series.empty()) return;
    recorder.add(rows);
    recorded_.resize(rows.series.size());
    for (std::size_t i = 0; i < recorded_.size(); ++i) {
        if (rows.starts_over || !rows.series[i].labels.empty()) recorded_[i] = rows.series[i];
    }
}

void ProgressReader::finish(Recorder& recorder) {
    readers::Reading reading{{.name = "the job's output"}};
    try {
        for (readers::LineSplitter& splitter : splitters_) splitter.finish();
        reading = reader_.finish(reading.source.name);
    } catch (const InputError& error) {
        trouble_ = error.what();
    }
    if (trouble_) reading.source.readings.push_back("some of it was not read: " + *trouble_);
    reading.add_to(recorder);
}

}  // namespace backlash::experiments
