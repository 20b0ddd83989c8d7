#pragma once

// One log or table may hold several series: of ranks, of phases, or of runs.

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "readers/progress/draft.hpp"

namespace backlash::readers {

/// The group of each row. It gives up beyond a few, since a label with many values, such as a date, parts
/// nothing.
class Groups {
public:
    /// For a label that is known to tell copies of a job apart, such as a rank.
    static Groups of_any_number();

    void add(std::string_view name);

    bool is_constant() const { return names_.size() == 1; }
    bool are_several() const;
    const std::string& name_at(std::size_t row) const { return names_[of_row_[row]]; }

    /// A draft for each group if they take turns or go over the same steps; else the draft as it is.
    std::vector<SeriesDraft> part(SeriesDraft draft) const;

private:
    static constexpr std::size_t few = 16;

    bool overlap(const std::vector<Place>& places) const;

    std::size_t most_ = few;
    std::vector<std::string> names_;
    std::map<std::string, std::uint32_t, std::less<>> numbers_;
    std::vector<std::uint32_t> of_row_;
};

}  // namespace backlash::readers
