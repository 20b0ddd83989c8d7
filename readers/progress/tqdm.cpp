// Epoch 2:  40%|####  | 80/200 [01:04<01:36,  1.25it/s, loss=0.9]
// The rate is smoothed and flips to s/it, so only the count and the elapsed time are read.

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "base/text.hpp"
#include "readers/progress/layouts.hpp"
#include "readers/text/pattern.hpp"

namespace backlash::readers {
namespace {

struct BarState {
    std::string title;
    double count = 0;
    double seconds = 0;
    double epoch = missing;  // in its title
};

bool is_about_preparation(const std::string& word) {
    return is_one_of(word, {"map", "filter", "tokenizing", "tokenising", "loading", "downloading", "fetching",
                            "extracting", "preprocessing", "caching", "scanning", "saving", "generating"});
}

/// All the bars of one name and length. Each is an epoch, unless it takes up where a restart left off.
class BarTrack {
public:
    void add(const BarState& now, double total, double arrival) {
        // A log may hold only each bar's last line.
        const bool is_next_summary = now.count == total && now.count == last_.count && counts_seen_ == 1 &&
                                     (now.title != last_.title || now.seconds != last_.seconds);
        if (bars_ == 0 || now.count < last_.count || now.seconds < last_.seconds || is_next_summary) {
            ++bars_;
            counts_seen_ = since_tick_ = 0;
            is_ticking_ = false;
            tick_ = {};
        }
        const bool is_start = !is_ticking_ && (now.count == 0 || (counts_seen_ == 0 && now.seconds == 0));
        if (!is_ticking_ && has_leapt(now)) {
            // A job that was resumed starts at its old count.
            bars_ = std::max<std::size_t>(bars_ - 1, 1);
            tick_ = now;
        } else if (is_start) {
            tick_ = now;
        } else if (counts_seen_ == 0 || now.count > last_.count) {
            ++since_tick_;
            if (now.seconds > tick_.seconds && now.count > tick_.count) add_tick(now, arrival);
        }
        if (counts_seen_ == 0 || now.count > last_.count) ++counts_seen_;
        last_ = now;
        total_ = total;
    }

    /// Enough points come first, so that the bar of a few epochs does not hide that of their steps.
    std::pair<bool, double> merit() const { return {ticks_ >= enough_points, seconds_}; }

    SeriesDraft draft(const std::string& name) && {
        if (places_.empty()) return {};
        // A line that closely follows the one before shows the moment at which the second changed.
        const double resolution = 1000 * std::min(1.0, seconds_ / static_cast<double>(redraws_));
        SeriesDraft draft{"tqdm's bars" + (name.empty() ? "" : " of '" + name + "'") +
                          ", by their count and elapsed time"};
        if (redraws_ > places_.size() / 2 || ticks_ > places_.size() / 2) {
            draft.places = std::move(places_);
            draft.columns = {{"elapsed", {Quantity::clock, 1000}, std::move(clock_ms_), resolution}};
            return draft;
        }
        // Each bar was seen once, so its time is that of an epoch.
        draft.columns = {{"elapsed", {Quantity::duration, 1000, Cumulative::never}, {}, resolution}};
        for (std::size_t row = 1; row < places_.size(); row += 2) {
            const double steps = places_[row].step - places_[row - 1].step;
            draft.columns[0].values.push_back((clock_ms_[row] - clock_ms_[row - 1]) *
                                              (total_ > 0 ? total_ / steps : 1));
            draft.places.emplace_back(places_[row]).step = missing;
        }
        return draft;
    }

private:
    bool has_leapt(const BarState& now) const {
        constexpr double least_factor = 10;
        return counts_seen_ == 1 && last_.count == 0 &&
               now.count * seconds_ > least_factor * steps_ * (now.seconds + 1);
    }

    void add_tick(const BarState& now, double arrival) {
        const double epoch = std::isnan(now.epoch) ? static_cast<double>(bars_) : now.epoch;
        const auto add_row = [&](const BarState& state) {
            places_.push_back({epoch, state.count, arrival});
            clock_ms_.push_back(1000 * state.seconds);
        };
        if (!std::exchange(is_ticking_, true)) add_row(tick_);
        add_row(now);
        ++ticks_;
        seconds_ += now.seconds - tick_.seconds;
        steps_ += now.count - tick_.count;
        redraws_ += std::exchange(since_tick_, 0);
        tick_ = now;
    }

    BarState last_;
    BarState tick_;  // the first line of the last whole second
    bool is_ticking_ = false;
    std::size_t bars_ = 0;
    std::size_t counts_seen_ = 0;
    std::size_t since_tick_ = 0;
    std::size_t ticks_ = 0;
    std::size_t redraws_ = 0;
    double seconds_ = 0;
    double steps_ = 0;
    double total_ = missing;
    std::vector<Place> places_;  // the start of each bar, and its ticks
    std::vector<double> clock_ms_;
};

class TqdmLayout : public LogLayout {
public:
    bool read(const Line& line) override {
        if (!contains(line.text, " [")) return false;
        if (!bar_.find_in(line.text)) return contains(line.text, "%|");  // a bar of bytes, as of a download

        const std::string_view before =
            line.text.substr(0, static_cast<std::size_t>(bar_.group(0).data() - line.text.data()));
        const std::string_view title = before.substr(0, before.rfind(": ") + 1);
        if (title != title_) {
            title_ = title;
            const std::string_view start = title.substr(0, title.find_first_of("0123456789="));
            const std::vector<std::string> parts = name_words(start);
            name_ = parts.empty() ? "" : parts.front();
            is_evaluation_ = is_about_evaluation(start);
            is_preparation_ = is_about_preparation(name_);
            epoch_ = epoch_in_title_.find_in(title) ? to_number(epoch_in_title_.group(1)).value_or(missing)
                                                    : missing;
        }
        const BarState now{title_, read_numeral(bar_.group("count")).as_count(),
                           read_numeral(bar_.group("elapsed")).as_count(), epoch_};
        if (!is_preparation_ && std::isfinite(now.count + now.seconds)) {
            const double total = to_number(bar_.group("total")).value_or(0);
            tracks_[{!is_evaluation_, name_, total}].add(now, total, line.seconds.value_or(missing));
        }
        return true;
    }

    std::vector<SeriesDraft> take_drafts() override {
        const auto best = std::ranges::max_element(tracks_, {}, [](const auto& item) {
            return std::pair(item.first.is_training && item.second.merit().second > 0, item.second.merit());
        });
        if (best == tracks_.end()) return {};
        SeriesDraft draft = std::move(best->second).draft(best->first.name);
        draft.is_evaluation = !best->first.is_training;
        return {std::move(draft)};
    }

private:
    struct Kind {
        bool is_training = true;
        std::string name;
        double total = 0;

        bool operator<(const Kind& other) const {
            return std::tie(is_training, name, total) < std::tie(other.is_training, other.name, other.total);
        }
    };

    Pattern epoch_in_title_{R"((?i)\bepoch\W{0,3}(\d++)(?!\.\d))"};
    Pattern bar_{
        R"((?<![\d.])(?<count>\d++)(?:/(?<total>\d++|\?)|[a-z]++) \[(?<elapsed>\d++(?::\d\d){1,2})[<,])"};
    std::string title_;
    std::string name_;  // the first word of the title
    double epoch_ = missing;
    bool is_evaluation_ = false;
    bool is_preparation_ = false;
    std::map<Kind, BarTrack> tracks_;
};

}  // namespace

std::unique_ptr<LogLayout> tqdm_layout() {
    return std::make_unique<TqdmLayout>();
}

}  // namespace backlash::readers
