#include "readers/log_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "base/masking.hpp"
#include "base/text.hpp"

namespace backlash::readers {
namespace {

/// Whether it is timed, whether that is of training, and its points up to enough.
using Merit = std::tuple<bool, bool, std::size_t>;

Merit merit_of_series(const ReadSeries& read) {
    std::size_t points = read.points;
    for (const ReadSeries& run : read.later_runs) points += run.points;
    const bool is_timed = std::ranges::any_of(read.series.columns, &LoggedColumn::is_timing);
    return {is_timed, is_timed && !read.series.is_evaluation, std::min(points, enough_points)};
}

}  // namespace

LogReader::LogReader(ReadOptions options)
    : options_(std::move(options)), verbose_([this](const Line& line) { skip(line); }), table_(options_) {
    if (!options_.pattern.empty()) {
        layouts_.push_back(users_layout(options_));
    } else if (options_.columns.empty()) {
        layouts_.push_back(keras_layout());
        layouts_.push_back(tqdm_layout());
        layouts_.push_back(named_values_layout(options_));
    }
}

void LogReader::read(const Line& line) {
    ++lines_;
    if (const std::size_t marker = find_verbose_marker(line.text); verbose_.read(line, marker)) {
        // oneDNN prints straight after a progress bar, which ends in no newline.
        if (marker != 0 && marker != std::string_view::npos && line.text[marker - 1] == ']') {
            read_progress({line.text.substr(0, marker), line.number, line.seconds, line.stamp});
        }
        return;
    }
    const bool wants_table = options_.pattern.empty();
    // A header such as "step,layer 1 ms" passes for progress, until a row of bare numbers follows it.
    if (wants_table && line.number == 2 && !first_progress_.empty() &&
        line.text.find_first_not_of("0123456789.,;eE+- \t") == std::string_view::npos) {
        const Line header{first_progress_, 1, line.seconds};
        table_.offer_header(header);
        skip(header);
    }
    if (wants_table && table_.read(line)) return;
    if (read_progress(line)) {
        if (line.number == 1) first_progress_ = line.text;
        return;
    }
    if (wants_table) table_.offer_header(line);
    skip(line);
}

bool LogReader::read_progress(const Line& line) {
    return std::ranges::any_of(layouts_, [&](const auto& layout) { return layout->read(line); });
}

void LogReader::skip(const Line& line) {
    // One more than a header has lines, since those turn out not to be skipped.
    constexpr std::size_t kept = 3;
    constexpr std::size_t longest = 200;
    ++skipped_;
    if (first_skipped_.size() < kept) {
        first_skipped_.push_back({line.number, shortened(masked(line.text), longest)});
    }
}

/// One layout speaks for the job: the first of the best merit. The others may know its memory.
bool LogReader::add_best_layout(Reading& reading) {
    Merit best{table_.rows() > 0, table_.rows() > 0, std::min(table_.rows(), enough_points)};
    std::vector<std::vector<ReadSeries>> found(layouts_.size());
    std::optional<std::size_t> speaker;
    for (std::size_t i = 0; i < layouts_.size(); ++i) {
        found[i] = finish_series(layouts_[i]->take_drafts(), options_);
        if (found[i].empty() || merit_of_series(found[i].front()) <= best) continue;
        best = merit_of_series(found[i].front());
        speaker = i;
    }
    if (!speaker) return false;
    for (ReadSeries& read : std::exchange(found[*speaker], {})) reading.add(std::move(read));
    for (ReadSeries& read : found.back()) {
        if (std::ranges::none_of(read.series.columns, &LoggedColumn::is_timing)) reading.add(std::move(read));
    }
    return true;
}

void LogReader::finish_progress(Reading& reading) {
    const bool has_series = add_best_layout(reading);
    if (table_.rows() == 0) return;
    if (!table_.is_profile() && (has_series || (table_.is_by_shape() && !reading.cases.empty()))) {
        skipped_ += static_cast<std::int64_t>(table_.rows());
        return;
    }

    for (const std::int64_t number : table_.header_lines()) {
        skipped_ -= number > 0 ? 1 : 0;
        std::erase_if(first_skipped_, [&](const SkippedLine& line) { return line.number == number; });
    }
    table_.finish(reading);
}

std::string LogReader::lack_in(const Reading& reading) const {
    if (lines_ == 0) return "is empty";
    if (!options_.pattern.empty()) return "has no line in which --pattern finds a timing";
    if (reading.trace && skipped_ == 0) {
        return "is a verbose log in which no primitive ran; run the job with ONEDNN_VERBOSE=2";
    }
    if (!table_.unused_titles().empty()) {
        return fmt::format("is a table with no timing{}; its columns are {}; name one with --column",
                           options_.columns.empty() ? "" : " in " + either(options_.columns),
                           listed(table_.unused_titles()));
    }
    if (skipped_ == 0) return "has too few lines with a timing";
    return "has no timing in it" + (first_skipped_.empty()
                                        ? ""
                                        : fmt::format("; line {} is '{}'", first_skipped_.front().number,
                                                      first_skipped_.front().text));
}

Reading LogReader::finish(const std::string& name) {
    Reading reading{{.name = name, .lines = lines_}};
    verbose_.finish(reading);
    finish_progress(reading);
    for (const auto& layout : layouts_) layout->add_cases(reading);
    reading.source.skipped = skipped_;
    if (!first_skipped_.empty()) {
        reading.source.first_skipped = std::ranges::min(first_skipped_, {}, &SkippedLine::number);
    }
    if (reading.cases.empty() && reading.series.empty()) reading.lack = lack_in(reading);
    return reading;
}

}  // namespace backlash::readers
