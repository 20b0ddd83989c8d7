#include "experiments/profile/job_output.hpp"

#include <cmath>

#include "analyzers/profile/sampled_stacks.hpp"
#include "base/errors.hpp"
#include "base/text.hpp"
#include "readers/log_reader.hpp"

namespace backlash::experiments {

void JobOutput::add(const OutputPiece& piece) {
    constexpr std::size_t most_bytes = 8 << 20;
    bytes_ += pieces_.emplace_back(piece).bytes.size();
    for (; bytes_ > most_bytes; pieces_.pop_front()) bytes_ -= pieces_.front().bytes.size();
}

std::vector<LoggedSeries> JobOutput::series() const {
    readers::LogReader reader({});
    try {
        readers::LineSplitter splitter([&](const readers::Line& line) { reader.read(line); });
        for (const OutputPiece& piece : pieces_) splitter.feed(piece.bytes, piece.seconds);
        return reader.finish("the job's output").series;
    } catch (const InputError&) {
        return {};
    }
}

std::optional<LoggedSeries> JobOutput::progress() const {
    for (LoggedSeries& one : series()) {
        if (analyzers::pace_in(one, HUGE_VAL)) return std::move(one);
    }
    return std::nullopt;
}

std::string JobOutput::last_words() const {
    constexpr std::size_t enough_bytes = 8192;
    constexpr std::size_t lines = 8;
    std::string tail;
    for (auto piece = pieces_.rbegin(); piece != pieces_.rend() && tail.size() < enough_bytes; ++piece) {
        tail.insert(0, piece->bytes);
    }
    return last_lines(tail, lines);
}

}  // namespace backlash::experiments
