#include "readers/onednn/verbose_reader.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/errors.hpp"
#include "base/figures.hpp"
#include "base/text.hpp"

namespace backlash::readers {

bool VerboseReader::read(const Line& line, std::size_t start) {
    if (start == std::string_view::npos) return held_ && continues(line);
    settle();
    for (std::string_view rest = line.text.substr(start); !rest.empty(); rest.remove_prefix(start)) {
        auto parsed = parse_verbose_line(rest);
        start = rest.size();
        // Two lines may have run together.
        if (!parsed || parsed->operation > Operation::cache_hit) {
            start = std::min(find_verbose_marker(rest.substr(1)), rest.size() - 1) + 1;
            parsed = parse_verbose_line(rest.substr(0, start));
        }
        const bool may_go_on = start == rest.size() && line.text.size() == wrap_width_;
        if (parsed && !may_go_on) {
            take(*parsed);
            continue;
        }
        held_ = {std::string(rest.substr(0, start)), line.number, line.text.size(), line.text.size()};
        if (start < rest.size()) settle();
        // A line that is all of them run together must not take time in the square of its length.
        constexpr std::size_t longest_rest = 1 << 16;
        if (rest.size() > longest_rest) break;
    }
    return true;
}

bool VerboseReader::continues(const Line& line) {
    constexpr int most_pieces = 24;
    const std::string joined = held_->text + std::string(line.text);
    const auto so_far = parse_verbose_line(held_->text);
    // A wrap can fall within the time. The piece before is then as wide as those of the other wraps.
    const bool is_wrapped = held_->last_width == (held_->pieces > 0 ? held_->first_width : wrap_width_);
    const bool is_more_time =
        line.text.find_first_not_of("0123456789.,e-") == std::string_view::npos && is_wrapped;
    const bool is_more_info = so_far && so_far->operation > Operation::cache_hit && is_wrapped;
    const bool is_prose = contains(line.text, ", ") || contains(line.text, ": ");
    const bool is_more_fields = !so_far && held_->pieces < most_pieces && !is_prose;
    if (!is_more_fields && !(so_far && (is_more_time || is_more_info))) {
        settle();
        return false;
    }
    held_->text = joined;
    held_->last_width = line.text.size();
    ++held_->pieces;
    return true;
}

void VerboseReader::settle() {
    if (!held_) return;
    const Held held = *std::exchange(held_, std::nullopt);
    if (const auto parsed = parse_verbose_line(held.text)) {
        if (held.pieces > 0) wrap_width_ = held.first_width;
        take(*parsed);
        return;
    }
    for (int piece = 0; piece <= held.pieces; ++piece) {
        skip_({std::string_view(held.text).substr(0, held.first_width), held.number + piece});
    }
}

void VerboseReader::take_info(std::string_view text) {
    const auto after = [&](std::string_view key) {
        return contains(text, key) ? std::optional(text.substr(text.find(key) + key.size())) : std::nullopt;
    };
    for (const char* name : {"oneDNN v", "DNNL v", "MKL-DNN v"}) {
        if (const auto version = after(name)) {
            trace_.version = version->substr(0, version->find_first_of(" ,"));
        }
    }
    // Its name can hold commas.
    for (const char* key : {"cpu,isa:", "Detected ISA is "}) {
        if (const auto isa = after(key)) trace_.isa = *isa;
    }
    if (const auto threads = to_integer(after(",nthr:").value_or(""));
        threads && std::in_range<int>(*threads)) {
        trace_.threads = static_cast<int>(*threads);
    }
}

Tally& VerboseReader::tally_of(const VerboseLine& line) {
    if (const auto known = by_text_.find(line.text); known != by_text_.end()) return *known->second;
    if (tallies_.size() == most_primitives) {
        throw InputError(
            "there are more than {} distinct primitives, which is the limit; give a part "
            "of the log, as with head",
            most_primitives);
    }
    Tally& tally = tallies_.emplace_back(Tally{std::string(line.text), line.has_engine});
    by_text_.emplace(tally.text, &tally);
    return tally;
}

void VerboseReader::take(const VerboseLine& line) {
    has_lines_ = true;
    if (line.operation == Operation::info) take_info(line.text);
    if (line.operation == Operation::graph) ++trace_.graph_lines;
    if (line.operation > Operation::cache_hit) return;

    if (line.timestamp_ms) {
        earliest_ms_ = std::min(earliest_ms_, *line.timestamp_ms);
        latest_ms_ = std::max(latest_ms_, *line.timestamp_ms + line.ms);
    }
    Tally& tally = tally_of(line);
    if (line.operation == Operation::execution) {
        return sample(tally, {line.ms, line.timestamp_ms.value_or(missing)});
    }
    tally.create_ms += line.ms;
    if (line.operation == Operation::cache_hit) {
        ++trace_.cache_hits;
    } else {
        ++trace_.creations;
        if (++tally.creations > 1) ++trace_.repeated_creations;
    }
}

void VerboseReader::sample(Tally& tally, Tally::Sample sample) {
    constexpr std::size_t most_samples = 400'000;
    constexpr std::size_t fewest_each = 4;
    tally.total_ms += sample.ms;
    if (++tally.executions == 1) tally.first = sample;
    if (tally.executions == 1 || (tally.executions - 2) % tally.stride != 0) return;
    tally.samples.push_back(sample);
    ++samples_;
    thin(tally);
    if (samples_ > most_samples && samples_each_ > fewest_each) {
        samples_each_ /= 2;
        for (Tally& other : tallies_) thin(other);
    }
}

void VerboseReader::thin(Tally& tally) {
    if (tally.samples.size() <= samples_each_) return;
    std::vector<Tally::Sample> kept;
    kept.reserve(samples_each_ + 1);
    for (std::size_t i = 0; i < tally.samples.size(); i += 2) kept.push_back(tally.samples[i]);
    samples_ -= tally.samples.size() - kept.size();
    tally.samples = std::move(kept);
    tally.stride *= 2;
}

void VerboseReader::finish(Reading& reading) {
    settle();
    if (!has_lines_) return;
    const bool has_timestamps = latest_ms_ > earliest_ms_ && std::isfinite(latest_ms_ - earliest_ms_);
    if (has_timestamps) trace_.wall_ms = latest_ms_ - earliest_ms_;
    reading.trace = trace_;
    if (tallies_.empty()) return;
    by_text_ = {};
    reading.cases = logged_cases(tallies_, has_timestamps ? std::optional(earliest_ms_) : std::nullopt,
                                 trace_.version.has_value());

    std::size_t executions = 0;
    for (const Tally& tally : tallies_) executions += static_cast<std::size_t>(tally.executions);
    reading.source.readings.push_back(
        fmt::format("a verbose log of oneDNN{}, {} timestamps: {} of {}",
                    trace_.version ? " " + *trace_.version : "", has_timestamps ? "with" : "without",
                    counted(executions, "execution"), counted(tallies_.size(), "primitive")));
}

}  // namespace backlash::readers
