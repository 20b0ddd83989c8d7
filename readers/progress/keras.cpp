// 940/940 [==============================] - 41s 44ms/step - loss: 0.31

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "readers/progress/layouts.hpp"
#include "readers/text/pattern.hpp"

namespace backlash::readers {
namespace {

struct KerasEpoch {
    Place place;
    double total_ms = 0;
    double step_ms = missing;
    double step_resolution = HUGE_VAL;
};

class KerasLayout : public LogLayout {
public:
    bool read(const Line& line) override {
        if (line.text.find('/') == std::string_view::npos) return false;
        if (heading_.find_in(line.text)) {
            epoch_ = number(heading_.group(1));
            return true;
        }
        if (!bar_.find_in(line.text)) return false;
        const bool is_full = bar_.group("done") == bar_.group("all");
        // Without a bar, "Epoch 3/30 - 80s" is a line of the user's own.
        if (bar_.group("bar") == "-" &&
            (!is_full || contains(line.text.substr(0, line.text.find('/')), "poch"))) {
            return false;
        }
        if (!is_full || bar_.group("total").empty()) return true;

        const double steps = number(bar_.group("all"));
        KerasEpoch epoch{{epoch_, missing, line.seconds.value_or(missing)},
                         1000 * number(bar_.group("total"))};
        if (step_.find_in(line.text)) {
            epoch.step_resolution = milliseconds_in(std::string(step_.group(2))).value();
            epoch.step_ms = number(step_.group(1)) * epoch.step_resolution;
        }
        // Before validation, Keras 3 prints a full bar whose 0s is the time left.
        if (epoch.total_ms == 0 && steps * epoch.step_ms > 2000) return true;
        std::vector<KerasEpoch>& epochs = by_steps_[steps];
        if (!epochs.empty() && epochs.back().place.epoch == epoch_) epochs.pop_back();
        epochs.push_back(epoch);
        return true;
    }

    /// Bars of another length are those of evaluate and predict.
    std::vector<SeriesDraft> take_drafts() override {
        const auto weight = [](const auto& bars) {
            double ms = 0;
            for (const KerasEpoch& epoch : bars.second) {
                ms += std::fmax(epoch.total_ms, bars.first * epoch.step_ms);
            }
            return ms;
        };
        const auto training = std::ranges::max_element(by_steps_, {}, weight);
        if (training == by_steps_.end() || training->first == 0) return {};
        return {draft_of(training->first, training->second)};
    }

private:
    static double number(std::string_view digits) { return to_number(digits).value_or(missing); }

    /// Both figures are rounded to whole numbers, so the finer of the two is taken.
    static SeriesDraft draft_of(double steps, const std::vector<KerasEpoch>& epochs) {
        const double step_resolution =
            std::ranges::max(epochs, {}, &KerasEpoch::step_resolution).step_resolution;
        const bool by_total = 1000 / steps < step_resolution;
        DraftColumn column{"time per step",
                           {Quantity::duration, 1, Cumulative::never},
                           {},
                           by_total ? 1000 / steps : step_resolution};
        SeriesDraft draft{by_total ? "a Keras log, by each epoch's seconds" : "a Keras log"};
        for (const KerasEpoch& epoch : epochs) {
            Place& place = draft.places.emplace_back(epoch.place);
            if (std::isnan(place.epoch)) place.epoch = static_cast<double>(draft.places.size());
            column.values.push_back(by_total ? epoch.total_ms / steps : epoch.step_ms);
        }
        draft.columns.push_back(std::move(column));
        return draft;
    }

    Pattern heading_{R"((?i)\bEpoch (\d+)/\d+$)"};
    // The bar of Keras 3 is any run of other than ASCII, since consoles garble it. With verbose=2 there is
    // none.
    Pattern bar_{R"((?<!\d)(?<done>\d++)/(?<all>\d++|Unknown) (?<bar>\[[=>.]++\] -|[\x80-\xff?]++|-) )"
                 R"((?:ETA|\d+:\d\d|(?<total>\d++)s(?=$| - | \d+[mu]?s/)))"};
    Pattern step_{R"( (\d++)(ms|us|s)/(?:step|sample))"};
    double epoch_ = missing;
    std::map<double, std::vector<KerasEpoch>> by_steps_;
};

}  // namespace

std::unique_ptr<LogLayout> keras_layout() {
    return std::make_unique<KerasLayout>();
}

}  // namespace backlash::readers
