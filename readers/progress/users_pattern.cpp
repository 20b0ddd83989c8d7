// The lines that match --pattern. Groups named `step` and `epoch` say where the job is, and every other group
// is a column.

#include <algorithm>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "readers/progress/layouts.hpp"
#include "readers/progress/value_column.hpp"
#include "readers/text/pattern.hpp"

namespace backlash::readers {
namespace {

class PatternLayout : public LogLayout {
public:
    explicit PatternLayout(const ReadOptions& options)
        : pattern_(options.pattern), decimal_(options.decimal) {
        const std::vector<std::string>& names = pattern_.group_names();
        const bool has_names =
            std::ranges::any_of(names, [](const std::string& name) { return !name.empty(); });
        for (std::size_t group = 1; group <= names.size(); ++group) {
            const std::string& name = names[group - 1];
            if (const auto axis = axis_named(name)) {
                (axis == Axis::step ? step_group_ : epoch_group_) = group;
            } else if (!name.empty() || (!has_names && group == names.size())) {
                value_groups_.push_back(group);
            } else if (!has_names) {
                // Of groups without names, the last is the value and the one before it the step.
                epoch_group_ = std::exchange(step_group_, group);
            }
        }
        if (value_groups_.empty() && !step_group_ && !epoch_group_) {
            throw InputError("--pattern needs a group around the timing, as in 'took ([0-9.]+) ms'");
        }
    }

    bool read(const Line& line) override {
        if (!pattern_.find_in(line.text)) return false;
        if (columns_.empty()) name_columns(line.text);
        bool has_value = value_groups_.empty();
        for (std::size_t i = 0; i < value_groups_.size(); ++i) {
            const std::string_view text = pattern_.group(value_groups_[i]);
            if (text.empty()) continue;
            const std::string_view number = text.substr(0, numeral_length(text));
            const std::string_view after = line.text.substr(offset_in(line.text, text) + number.size());
            has_value = columns_[i].add(places_.size(), number, after) || has_value;
        }
        if (!has_value) return false;
        const std::optional<Stamp> own = find_stamp(line.text);
        const std::optional<Stamp>& stamp = own ? own : line.stamp;
        places_.push_back({count_in(epoch_group_), count_in(step_group_), line.seconds.value_or(missing),
                           stamp ? clock_.seconds_at(*stamp) : missing});
        return true;
    }

    std::vector<SeriesDraft> take_drafts() override {
        SeriesDraft draft{"the lines that match --pattern", std::move(places_)};
        for (ValueColumn& column : columns_) draft.columns.push_back(std::move(column).resolve(decimal_));
        draft.stamp_resolution = clock_.resolution();
        return {std::move(draft)};
    }

private:
    static std::size_t offset_in(std::string_view line, std::string_view part) {
        return part.empty() ? 0 : static_cast<std::size_t>(part.data() - line.data());
    }

    double count_in(std::optional<std::size_t> group) const {
        return group ? read_numeral(pattern_.group(*group)).as_count() : missing;
    }

    /// A group without a name goes by the word before it.
    void name_columns(std::string_view line) {
        for (const std::size_t group : value_groups_) {
            std::string name = pattern_.group_names()[group - 1];
            if (name.empty()) {
                const auto before = words(line.substr(0, offset_in(line, pattern_.group(group))), " \t:=,;|");
                name = !before.empty() && meaning_of_name(before.back()) ? before.back() : "value";
            }
            columns_.emplace_back(name, meaning_of_name(name));
        }
    }

    Pattern pattern_;
    StampClock clock_;
    std::optional<DecimalMark> decimal_;
    std::optional<std::size_t> step_group_;
    std::optional<std::size_t> epoch_group_;
    std::vector<std::size_t> value_groups_;
    std::vector<Place> places_;
    std::vector<ValueColumn> columns_;
};

}  // namespace

std::unique_ptr<LogLayout> users_layout(const ReadOptions& options) {
    return std::make_unique<PatternLayout>(options);
}

}  // namespace backlash::readers
