#include "readers/progress/course.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <utility>

#include "base/figures.hpp"

namespace backlash::readers {
namespace {

struct Position {
    double epoch = 0;
    double step = 0;
};

using Places = std::vector<Position>;

/// A count that some row lacks, or that never moves, is something else, such as the size of a batch.
bool counts_by(const Places& places, double Position::*count) {
    constexpr double largest = 1e15;
    const auto is_sound = [&](const Position& place) { return std::abs(place.*count) < largest; };
    const auto differs = [&](const Position& place) { return place.*count != places.front().*count; };
    return std::ranges::all_of(places, is_sound) && std::ranges::any_of(places, differs);
}

/// The end of each stretch of rows in which the count does not fall.
std::vector<std::size_t> lap_ends(const Places& places, const auto& count) {
    std::vector<std::size_t> ends;
    for (std::size_t row = 1; row < places.size(); ++row) {
        if (std::invoke(count, places[row]) < std::invoke(count, places[row - 1])) ends.push_back(row);
    }
    ends.push_back(places.size());
    return ends;
}

/// Few people put more than three runs of one length into a file.
bool are_epochs(const Places& places, const std::vector<std::size_t>& ends, Laps laps) {
    constexpr std::size_t fewest_laps = 4;
    if (laps == Laps::runs || ends.size() < (laps == Laps::epochs ? 2 : fewest_laps)) return false;
    const double length = places[ends.front() - 1].step;
    return std::all_of(ends.begin(), ends.end() - 1, [&](std::size_t end) {
        return places[end].step <= places[1].step && places[end - 1].step >= 0.9 * length &&
               places[end - 1].step <= 1.1 * length;
    });
}

/// A log's counts, and which of them orders its rows.
class Counts {
public:
    Counts(Places places, Laps laps)
        : places_(std::move(places)),
          has_steps_(counts_by(places_, &Position::step)),
          has_epochs_(counts_by(places_, &Position::epoch)) {
        if (!has_steps_ && !has_epochs_) return;
        is_reversed_ =
            lap_ends(places_, has_steps_ ? &Position::step : &Position::epoch).size() == places_.size();
        if (is_reversed_) std::ranges::reverse(places_);
        if (!has_epochs_) look_for_epochs(laps);
        if (has_epochs_) look_within_epochs();
    }

    std::vector<Course> runs() {
        for (std::size_t row = 0; row < places_.size() && !has_steps_; ++row) {
            places_[row].step = has_epochs_ ? places_[row].epoch : static_cast<double>(row + 1);
        }
        const auto label = [&](const Position& place) { return label_of(place); };
        std::size_t from = 0;
        for (const std::size_t to : lap_ends(places_, label)) add_lap(std::exchange(from, to), to);
        end_run();
        return std::move(runs_);
    }

private:
    double label_of(const Position& place) const {
        return epoch_length_ > 0 ? place.epoch + place.step / epoch_length_ : place.step;
    }

    void look_for_epochs(Laps laps) {
        const std::vector<std::size_t> ends = lap_ends(places_, &Position::step);
        if (!are_epochs(places_, ends, laps)) {
            // What falls this often is a measurement, such as the length of an episode.
            has_steps_ = laps == Laps::runs || ends.size() <= std::max<std::size_t>(places_.size() / 4, 2);
            return;
        }
        has_epochs_ = are_epochs_unnumbered_ = true;
        for (std::size_t row = 0, lap = 0; row < places_.size(); ++row) {
            if (row == ends[lap]) ++lap;
            places_[row].epoch = static_cast<double>(lap + 1);
        }
    }

    void look_within_epochs() {
        const auto starts_again = [](const Position& one, const Position& next) {
            return std::floor(next.epoch) > std::floor(one.epoch) && next.step < one.step;
        };
        if (has_steps_ && std::ranges::adjacent_find(places_, starts_again) == places_.end()) return;
        if (std::ranges::adjacent_find(places_, {}, &Position::epoch) == places_.end()) {
            has_steps_ = false;
            return;
        }
        if (!has_steps_) {
            // Rounded fractions of an epoch order nothing.
            has_epochs_ = std::ranges::all_of(
                places_, [](const Position& one) { return one.epoch == std::floor(one.epoch); });
            if (!has_epochs_) return;
            for (std::size_t row = 0; row < places_.size(); ++row) {
                const bool goes_on = row > 0 && places_[row].epoch == places_[row - 1].epoch;
                places_[row].step = goes_on ? places_[row - 1].step + 1 : 0;
            }
            has_steps_ = true;
        }
        double spacing = HUGE_VAL;
        for (std::size_t row = 0; row < places_.size(); ++row) {
            places_[row].epoch = std::floor(places_[row].epoch);
            const double advance = row > 0 ? places_[row].step - places_[row - 1].step : 0;
            if (advance > 0) spacing = std::min(spacing, advance);
        }
        epoch_length_ =
            std::ranges::max(places_, {}, &Position::step).step + (spacing < HUGE_VAL ? spacing : 1);
    }

    bool begins_a_run(std::size_t from, std::size_t to) const {
        const std::vector<double>& labels = runs_.back().labels;
        const double first = label_of(places_[from]);
        if (first <= labels.front() || (to - from > 1 && 2 * first <= label_of(places_[from + 1]))) {
            return true;
        }
        // As redone steps, all of it would go unseen.
        return label_of(places_[to - 1]) <= labels.back() && to - from >= enough_points;
    }

    void add_lap(std::size_t from, std::size_t to) {
        if (runs_.empty() || begins_a_run(from, to)) begin_run(to - from);
        Course& run = runs_.back();
        bool is_resumed = !run.rows.empty();
        for (std::size_t row = from; row < to; ++row) {
            const Position& place = places_[row];
            if (!run.rows.empty() && label_of(place) <= run.labels.back()) {
                ++(is_resumed ? redone_ : repeated_);
                continue;
            }
            const bool is_new_epoch =
                !run.rows.empty() && has_steps_ && std::floor(place.epoch) > std::floor(last_.epoch);
            if (is_new_epoch) run.epoch_starts.push_back(label_of(place));
            const bool is_cut = std::exchange(is_resumed, false) || (is_new_epoch && epoch_length_ > 0);
            run.steps.push_back(is_cut ? missing : place.step - (run.rows.empty() ? 0 : last_.step));
            run.rows.push_back(is_reversed_ ? places_.size() - 1 - row : row);
            run.labels.push_back(label_of(place));
            last_ = place;
        }
    }

    void begin_run(std::size_t rows) {
        const std::size_t earlier = runs_.empty() ? 0 : runs_.back().rows.size();
        const bool was_false_start =
            earlier == 1 || (earlier > 0 && earlier < enough_points && 10 * earlier <= rows);
        if (was_false_start) {
            redone_ += earlier;
            runs_.pop_back();
        } else if (earlier > 0) {
            end_run();
        }
        const bool is_by_epoch = epoch_length_ > 0 || (has_epochs_ && !has_steps_);
        Course& run = runs_.emplace_back();
        run.rows.reserve(rows);
        run.labels.reserve(rows);
        run.steps.reserve(rows);
        if (has_steps_ || has_epochs_) run.axis = is_by_epoch ? "epoch" : "step";
    }

    void end_run() {
        Course& run = runs_.back();
        // With a row or two to an epoch, there is no course within one.
        if (run.epoch_starts.size() > run.rows.size() / 3) run.epoch_starts.clear();
        if (are_epochs_unnumbered_) {
            run.remarks.emplace_back("each time that the count starts again is taken for an epoch");
        }
        if (epoch_length_ > 0) run.remarks.emplace_back("an epoch's fraction is how far its steps have come");
        const auto left_out = [&](std::size_t& lines, const char* which) {
            if (lines > 0) {
                run.remarks.push_back(
                    fmt::format("left out: {} of {}", counted(std::exchange(lines, 0), "line"), which));
            }
        };
        left_out(repeated_, "steps that were printed already");
        left_out(redone_, "steps that were redone after a restart");
    }

    Places places_;
    bool has_steps_;
    bool has_epochs_;
    bool is_reversed_ = false;
    bool are_epochs_unnumbered_ = false;
    double epoch_length_ = 0;  // if the steps start again with each
    std::vector<Course> runs_;
    Position last_;
    std::size_t repeated_ = 0;
    std::size_t redone_ = 0;
};

}  // namespace

std::vector<Course> runs_in(const std::vector<Place>& places, Laps laps) {
    Places positions;
    positions.reserve(places.size());
    for (const Place& place : places) positions.push_back({place.epoch, place.step});
    return Counts(std::move(positions), laps).runs();
}

}  // namespace backlash::readers
