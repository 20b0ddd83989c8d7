#include "readers/progress/groups.hpp"

#include <algorithm>
#include <utility>

namespace backlash::readers {

Groups Groups::of_any_number() {
    Groups groups;
    groups.most_ = UINT32_MAX;
    return groups;
}

void Groups::add(std::string_view name) {
    if (names_.size() > most_) return;
    auto known = numbers_.find(name);
    if (known == numbers_.end()) {
        known = numbers_.emplace(name, names_.size()).first;
        names_.emplace_back(name);
    }
    of_row_.push_back(known->second);
}

/// Many that have a row each only number the rows.
bool Groups::are_several() const {
    return names_.size() > 1 && names_.size() <= std::clamp(of_row_.size() / 2, few, most_);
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
    const std::vector<Place> places = std::exchange(draft.places, {});
    for (const std::string& name : names_) {
        parts.push_back(draft);
        if (!name.empty()) parts.back().name_part(name);
    }
    for (std::size_t row = 0; row < of_row_.size(); ++row) {
        SeriesDraft& part = parts[of_row_[row]];
        part.places.push_back(places[row]);
        for (std::size_t i = 0; i < values.size(); ++i) part.columns[i].values.push_back(values[i][row]);
    }
    return parts;
}

}  // namespace backlash::readers
