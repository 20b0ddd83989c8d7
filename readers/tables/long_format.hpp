#pragma once

#include <map>

#include "readers/scalars/scalars.hpp"
#include "readers/tables/header_finder.hpp"

namespace backlash::readers {

/// A table with one number to a row, and a column that says which: step,metric,value.
class LongFormat {
public:
    /// Nothing for another kind of table, or if --column asks for the values as they stand.
    static std::optional<LongFormat> of(const TableHeader& header, const HeaderFinder& finder);

    /// The values, and then the times of logging if there are any.
    const std::vector<std::size_t>& measured() const { return measured_; }

    void add_row(const Cells& cells);

    /// The draft has the `measured` columns of every row.
    Scalars scalars_in(SeriesDraft draft) const;

private:
    std::vector<std::size_t> measured_;
    std::vector<std::size_t> tag_columns_;  // with that of a unit
    std::vector<std::size_t> run_columns_;
    std::vector<std::string> run_titles_;
    std::map<std::pair<std::string, std::string>, std::size_t> numbers_;  // of each run and tag
    std::vector<std::size_t> rows_;
};

}  // namespace backlash::readers
