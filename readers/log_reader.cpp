#include "readers/log_reader.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"

namespace backlash::readers {

LogReader::LogReader(ReadOptions options)
    : options_(std::move(options)), verbose_([this](const Line& line) { skip(line); }), table_(options_) {
    if (!options_.pattern.empty()) {
        layouts_.push_back(users_layout(options_));
    } else if (options_.columns.empty()) {
        layouts_ = fixed_layouts(options_);
        layouts_.push_back(keras_layout());
        layouts_.push_back(tqdm_layout());
        layouts_.push_back(home_made_layout(options_));
    }
}

void LogReader::read(const Line& line) {
    ++lines_;
    if (const std::size_t marker = find_verbose_marker(line.text); verbose_.read(line, marker)) {
        // oneDNN prints straight after a progress bar, which ends in no newline.
        if (marker != 0 && marker != std::string_view::npos && line.text[marker - 1] == ']') {
            read_progress({line.text.substr(0, marker), line.number, line.seconds});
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
    if (first_skipped_.size() < kept) first_skipped_.push_back({line.number, shortened(line.text, longest)});
}

/// One layout speaks for the job: the first that has enough points to judge, else the one with the most.
void LogReader::finish_progress(Reading& reading) {
    constexpr std::size_t enough_points = 8;
    std::vector<ReadSeries> best;
    std::size_t most_points = std::min(table_.rows(), enough_points);

    for (std::size_t i = 0; i < layouts_.size() && most_points < enough_points; ++i) {
        std::vector<ReadSeries> found;
        for (SeriesDraft& draft : layouts_[i]->take_drafts()) {
            if (auto read = finish_series(std::move(draft), options_)) found.push_back(std::move(*read));
        }
        if (found.empty() || found.front().series.labels.size() <= most_points) continue;
        most_points = found.front().series.labels.size();
        best = std::move(found);
    }
    for (ReadSeries& read : best) reading.add(std::move(read));
    if (table_.rows() == 0) return;
    if (!best.empty() || (table_.is_by_shape() && !reading.cases.empty())) {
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
    reading.source.skipped = skipped_;
    if (!first_skipped_.empty()) {
        reading.source.first_skipped = std::ranges::min(first_skipped_, {}, &SkippedLine::number);
    }
    if (reading.cases.empty() && reading.series.empty()) reading.lack = lack_in(reading);
    return reading;
}

}  // namespace backlash::readers
