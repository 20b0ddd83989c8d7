#pragma once

#include <string>
#include <vector>

#include "readers/progress/groups.hpp"
#include "readers/tables/cells.hpp"

namespace backlash::readers {

/// Follows the columns of a table that are neither times nor steps, for what they tell about its rows.
class RowLabels {
public:
    void follow(std::size_t column, const std::string& title);
    void add_row(const Cells& cells);

    /// Whether the rows are one thing measured again and again: each label stays, or just counts them.
    bool are_repeats() const;

    /// Whether a size, such as that of the batch, only climbs or only falls.
    bool are_a_sweep() const;

    /// By the labels that have a few values, such as a phase or a rank.
    Groups groups() const;

private:
    struct Label {
        std::size_t column = 0;
        std::string title;
        Groups values;
        double last = 0;
        bool is_text = false;
        bool counts_rows = true;
        bool never_falls = true;
        bool never_rises = true;
    };

    std::vector<Label> labels_;
    std::size_t rows_ = 0;
};

/// For titles such as "layer" and "kernel".
bool names_rows(const std::string& title);

}  // namespace backlash::readers
