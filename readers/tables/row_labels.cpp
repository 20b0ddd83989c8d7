#include "readers/tables/row_labels.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "readers/text/vocabulary.hpp"

namespace backlash::readers {

bool names_rows(const std::string& title) {
    return is_one_of(lowered(title), {"case", "layer", "name", "shape", "kernel", "op", "benchmark"});
}

void RowLabels::follow(std::size_t column, const std::string& title) {
    labels_.push_back({column, title, names_a_replica(title) ? Groups::of_any_number() : Groups()});
}

void RowLabels::add_row(const Cells& cells) {
    for (Label& label : labels_) {
        const double number = read_numeral(cells[label.column]).as_count();
        label.values.add(cells[label.column]);
        label.is_text = label.is_text || std::isnan(number);
        label.counts_rows = label.counts_rows && (rows_ == 0 || number == label.last + 1);
        label.never_falls = label.never_falls && (rows_ == 0 || number >= label.last);
        label.never_rises = label.never_rises && (rows_ == 0 || number <= label.last);
        label.last = number;
    }
    ++rows_;
}

bool RowLabels::are_repeats() const {
    constexpr std::size_t fewest_rows = 8;
    return rows_ >= fewest_rows && std::ranges::all_of(labels_, [](const Label& label) {
               return label.values.is_constant() ||
                      (label.counts_rows && !names_rows(label.title) && !names_a_size(label.title));
           });
}

bool RowLabels::are_a_sweep() const {
    return std::ranges::any_of(labels_, [](const Label& label) {
        return names_a_size(label.title) && (label.never_falls || label.never_rises) &&
               !label.values.is_constant();
    });
}

Groups RowLabels::groups() const {
    std::vector<const Label*> telling;
    for (const Label& label : labels_) {
        if (label.values.are_several() && (label.is_text || names_a_replica(label.title))) {
            telling.push_back(&label);
        }
    }
    const auto is_replica = [](const Label* label) { return names_a_replica(label->title); };
    Groups groups = std::ranges::any_of(telling, is_replica) ? Groups::of_any_number() : Groups();
    for (std::size_t row = 0; row < rows_ && !telling.empty(); ++row) {
        std::string name;
        for (const Label* label : telling) {
            name += (name.empty() ? "" : ", ") + (label->is_text ? "" : label->title + " ") +
                    label->values.name_at(row);
        }
        groups.add(name);
    }
    return groups;
}

}  // namespace backlash::readers
