#include "readers/progress/groups.hpp"

#include <algorithm>

namespace backlash::readers {

void Groups::add(std::string_view name) {
    if (names_.size() > most) return;
    const auto group = static_cast<std::uint8_t>(std::ranges::find(names_, name) - names_.begin());
    if (group == names_.size()) names_.emplace_back(name);
    of_row_.push_back(group);
}

bool Groups::overlap(const std::vector<Place>& places) const {
    std::size_t turns = 0;
    for (std::size_t row = 1; row < places.size(); ++row) {
        if (of_row_[row] == of_row_[row - 1]) continue;
        const Place& now = places[row];
        const Place& before = places[row - 1];
        const bool goes_on = now.epoch > before.epoch || now.step > before.step;
        const bool goes_back = !goes_on && (now.epoch <= before.epoch || now.step <= before.step);
        if (goes_back || ++turns > 2 * names_.size()) return true;
    }
    return false;
}

std::vector<SeriesDraft> Groups::part(SeriesDraft draft) const {
    std::vector<SeriesDraft> parts;
    if (!are_several() || of_row_.size() != draft.places.size() || !overlap(draft.places)) {
        parts.push_back(std::move(draft));
        return parts;
    }
    std::vector<std::vector<double>> values;
    for (DraftColumn& column : draft.columns) {
        values.push_back(std::exchange(column.values, {}));
        values.back().resize(of_row_.size(), missing);
    }
    for (const std::string& name : names_) {
        SeriesDraft& part = parts.emplace_back(SeriesDraft{draft.layout, {}, draft.columns});
        for (DraftColumn& column : part.columns) column.name += " (" + name + ")";
    }
    for (std::size_t row = 0; row < of_row_.size(); ++row) {
        SeriesDraft& part = parts[of_row_[row]];
        part.places.push_back(draft.places[row]);
        for (std::size_t i = 0; i < values.size(); ++i) part.columns[i].values.push_back(values[i][row]);
    }
    return parts;
}

}  // namespace backlash::readers
