// 940/940 [==============================] - 41s 44ms/step - loss: 0.31

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "base/text.hpp"
#include "readers/progress/layouts.hpp"
#include "readers/text/pattern.hpp"

namespace backlash::readers {
namespace {

struct KerasEpoch {
    Place place;
    std::size_t heading = 0;
    double total_ms = 0;
    double step_ms = missing;
    double step_resolution = 0;
};

/// The bars of one length.
struct KerasBars {
    std::vector<KerasEpoch> epochs;
    bool is_fit = false;  // they follow an epoch's heading, which those of evaluate and predict do not
    double ms = 0;
};

class KerasLayout : public LogLayout {
public:
    bool read(const Line& line) override {
        if (line.text.find('/') == std::string_view::npos) return false;
        if (heading_.find_in(line.text)) {
            epoch_ = number(heading_.group(1));
            is_after_heading_ = true;
            ++headings_;
            return false;  // other programs print it too
        }
        if (!bar_.find_in(line.text)) return false;
        const double steps = number(bar_.group("all"));
        const double share =
            number(bar_.group("done")) / steps;  // Keras 1 counts the whole of the last batch
        // Without a bar, "Epoch 3/30 - 80s" is a line of the user's own.
        if (bar_.group("bar") == "-" &&
            (share != 1 || contains(line.text.substr(0, line.text.find('/')), "poch"))) {
            return false;
        }
        if (!std::isfinite(share)) return true;
        KerasBars& bars = by_steps_[steps];
        bars.is_fit = std::exchange(is_after_heading_, false) || bars.is_fit;
        const KerasEpoch epoch{{epoch_, missing, line.seconds.value_or(missing)},
                               headings_,
                               1000 * number(bar_.group("seconds"))};
        if (share < 1) {
            project(epoch, steps, share);
        } else if (bar_.group("eta").empty()) {
            finish(epoch, steps, line.text);
        }
        return true;
    }

    std::vector<SeriesDraft> take_drafts() override {
        const auto longest =
            std::ranges::max_element(by_steps_, {}, [](const auto& bars) { return bars.second.ms; });
        std::vector<SeriesDraft> drafts;
        for (auto& [steps, bars] : by_steps_) {
            if (bars.epochs.empty() || (headings_ > 0 ? !bars.is_fit : steps != longest->first)) continue;
            const bool is_projected = unfinished_ && unfinished_->first == steps;
            if (is_projected) bars.epochs.push_back(unfinished_->second);
            SeriesDraft& draft = drafts.emplace_back(draft_of(steps, bars.epochs));
            if (is_projected) {
                draft.remarks.emplace_back(
                    "the last epoch is unfinished, and its time is projected from its ETA");
            }
            draft.part = fmt::format("{:.0f} steps", steps);
        }
        for (SeriesDraft& draft : drafts) {
            const std::string part = std::exchange(draft.part, "");
            if (drafts.size() > 1) draft.name_part(part);
        }
        std::ranges::stable_sort(drafts, std::greater(),
                                 [](const SeriesDraft& draft) { return draft.places.size(); });
        return drafts;
    }

private:
    static double number(std::string_view digits) {
        return digits.empty() ? missing : read_numeral(digits).as_count();
    }

    /// An early ETA is mostly the first step, and a late one mostly rounding.
    void project(KerasEpoch epoch, double steps, double share) {
        constexpr double least_share = 0.1;
        constexpr double least_ms = 10'000;
        if (!(share >= least_share && epoch.total_ms >= least_ms)) return;
        epoch.total_ms /= 1 - share;
        epoch.step_ms = epoch.total_ms / steps;
        unfinished_ = {steps, epoch};
    }

    void finish(KerasEpoch epoch, double steps, std::string_view text) {
        if (step_.find_in(text)) {
            epoch.step_resolution = milliseconds_in(std::string(step_.group(2))).value();
            epoch.step_ms = number(step_.group(1)) * epoch.step_resolution;
        }
        // Before validation, Keras 3 prints a full bar whose 0s is the time left.
        if (epoch.total_ms == 0 && steps * epoch.step_ms > 2000) return;
        unfinished_.reset();
        KerasBars& bars = by_steps_[steps];
        if (headings_ > 0 && !bars.epochs.empty() && bars.epochs.back().heading == headings_) {
            bars.epochs.pop_back();
        }
        bars.epochs.push_back(epoch);
        bars.ms += std::fmax(epoch.total_ms, steps * epoch.step_ms);
    }

    /// Both figures are rounded to whole numbers, so the finer of the two is taken.
    static SeriesDraft draft_of(double steps, const std::vector<KerasEpoch>& epochs) {
        double step_resolution = 0;
        for (const KerasEpoch& epoch : epochs) {
            step_resolution = std::max(step_resolution, epoch.step_resolution);
        }
        // Keras 1 prints no time of a step.
        const double divisor = step_resolution > 0 ? steps : 1;
        const bool by_total = step_resolution == 0 || 1000 / steps < step_resolution;
        DraftColumn column{step_resolution > 0 ? "time per step" : "time per epoch",
                           {Quantity::duration, 1, Cumulative::never},
                           {},
                           by_total ? 1000 / divisor : step_resolution};
        SeriesDraft draft{by_total ? "a Keras log, by each epoch's seconds" : "a Keras log"};
        for (const KerasEpoch& epoch : epochs) {
            Place& place = draft.places.emplace_back(epoch.place);
            if (std::isnan(place.epoch)) place.epoch = static_cast<double>(draft.places.size());
            column.values.push_back(by_total ? epoch.total_ms / divisor : epoch.step_ms);
        }
        draft.columns.push_back(std::move(column));
        return draft;
    }

    Pattern heading_{R"((?i)\bEpoch (\d+)/\d+$)"};
    // The bar of Keras 3 is any run of other than ASCII, since consoles garble it. With verbose=2 there is
    // none.
    Pattern bar_{R"((?<!\d)(?<done>\d++)/(?<all>\d++|Unknown) (?<bar>\[[=>.]++\] -|[\x80-\xff?]++|-) )"
                 R"((?<eta>ETA: )?(?<seconds>\d++(?::\d\d){1,2}|\d++(?=s(?:$| - | \d+[mu]?s/))))"};
    Pattern step_{R"( (\d++)(ms|us|s)/(?:step|sample))"};
    double epoch_ = missing;
    std::size_t headings_ = 0;
    bool is_after_heading_ = false;
    std::map<double, KerasBars> by_steps_;
    std::optional<std::pair<double, KerasEpoch>> unfinished_;  // with the length of its bar
};

}  // namespace

std::unique_ptr<LogLayout> keras_layout() {
    return std::make_unique<KerasLayout>();
}

}  // namespace backlash::readers
