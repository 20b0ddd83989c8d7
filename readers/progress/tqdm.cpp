// Epoch 2:  40%|####  | 80/200 [01:04<01:36,  1.25it/s, loss=0.9]
// The rate is smoothed and flips to s/it, so only the count and the elapsed time are read.

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "readers/progress/layouts.hpp"
#include "readers/text/pattern.hpp"

namespace backlash::readers {
namespace {

struct BarState {
    std::string title;
    double count = 0;
    double seconds = 0;
};

bool is_about_preparation(const std::string& word) {
    return is_one_of(word, {"map", "filter", "tokenizing", "tokenising", "loading", "downloading", "fetching",
                            "extracting", "preprocessing", "caching", "scanning", "saving", "generating"});
}

/// All the bars of one name and length, laid end to end.
class BarTrack {
public:
    void add(const BarState& now, bool is_full, double arrival) {
        // A log may hold only each bar's last line.
        const bool is_next_summary = is_full && now.count == last_.count && counts_seen_ == 1 &&
                                     (now.title != last_.title || now.seconds != last_.seconds);
        if (bars_ == 0 || now.count < last_.count || now.seconds < last_.seconds || is_next_summary) {
            ++bars_;
            untimed_steps_ += last_.count - tick_.count;
            counts_seen_ = 0;
            // A job that was resumed starts at its old count.
            tick_ = {.count = now.seconds == 0 ? now.count : 0};
        }
        if (counts_seen_ == 0 || now.count > last_.count) {
            ++counts_seen_;
            ++since_tick_;
            if (now.seconds > tick_.seconds && now.count > tick_.count) add_tick(now, arrival);
        }
        last_ = now;
        if (now.seconds == 0 && counts_seen_ == 1) since_tick_ = 0;
    }

    /// Enough points come first, so that the bar of a few epochs does not hide that of their steps.
    std::pair<bool, double> merit() const { return {places_.size() >= 8, seconds_}; }

    SeriesDraft draft(const std::string& name) && {
        if (places_.empty()) return {};
        // A line that closely follows the one before shows the moment at which the second changed.
        const double resolution = 1000 * std::min(1.0, seconds_ / redraws_);
        if (places_.size() == bars_) {  // a point for each epoch
            for (Place& place : places_) place.step = missing;
        }
        return {
            "tqdm's bars" + (name.empty() ? "" : " of '" + name + "'") + ", by their count and elapsed time",
            std::move(places_),
            {{"elapsed", {Quantity::clock, 1000}, std::move(clock_ms_), resolution}}};
    }

private:
    void add_tick(const BarState& now, double arrival) {
        const double seconds = now.seconds - tick_.seconds;
        const double timed = now.count - tick_.count;
        // The steps after the last bar's last tick are counted, and are given this pace.
        const double steps = timed + std::exchange(untimed_steps_, 0);
        const bool is_first = places_.empty();
        places_.push_back(
            {static_cast<double>(bars_), is_first ? now.count : places_.back().step + steps, arrival});
        clock_ms_.push_back((is_first ? 0 : clock_ms_.back()) + 1000 * seconds * steps / timed);
        seconds_ += seconds;
        redraws_ += std::exchange(since_tick_, 0);
        tick_ = now;
    }

    BarState last_;
    BarState tick_;  // the first line of the last whole second
    std::size_t bars_ = 0;
    std::size_t counts_seen_ = 0;
    double since_tick_ = 0;
    double redraws_ = 0;
    double seconds_ = 0;
    double untimed_steps_ = 0;
    std::vector<Place> places_;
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
            is_training_ = !is_about_evaluation(start) && !is_about_preparation(name_);
        }
        const BarState now{title_, read_numeral(bar_.group("count")).as_count(),
                           read_numeral(bar_.group("elapsed")).as_count()};
        if (is_training_ && std::isfinite(now.count + now.seconds)) {
            tracks_[{name_, std::string(bar_.group("total"))}].add(
                now, bar_.group("count") == bar_.group("total"), line.seconds.value_or(missing));
        }
        return true;
    }

    std::vector<SeriesDraft> take_drafts() override {
        const auto best =
            std::ranges::max_element(tracks_, {}, [](const auto& item) { return item.second.merit(); });
        if (best == tracks_.end()) return {};
        return {std::move(best->second).draft(best->first.first)};
    }

private:
    Pattern bar_{
        R"((?<![\d.])(?<count>\d++)(?:/(?<total>\d++|\?)|[a-z]++) \[(?<elapsed>\d++(?::\d\d){1,2})[<,])"};
    std::string title_;
    std::string name_;  // the first word of the title
    bool is_training_ = true;
    std::map<std::pair<std::string, std::string>, BarTrack> tracks_;
};

}  // namespace

std::unique_ptr<LogLayout> tqdm_layout() {
    return std::make_unique<TqdmLayout>();
}

}  // namespace backlash::readers
