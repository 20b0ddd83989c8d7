#pragma once

// The lines of one kind are a stream. A record, such as a box, may be spread over the lines of several.

#include <cstdint>

#include "readers/progress/value_column.hpp"
#include "readers/progress/wording.hpp"
#include "readers/text/stamps.hpp"

namespace backlash::readers {

struct Stream {
    Wording wording;  // of its first line
    std::string example;
    StampClock clock;
    std::vector<ValueColumn> fields;
    std::vector<DraftColumn> columns;  // the fields, once the log has ended

    // For each row; the last three are empty if no line has any.
    std::vector<std::uint32_t> lines;
    std::vector<std::uint32_t> tags;  // its rank, or else its layer, or its subject and labels
    std::vector<std::vector<double>> counts;
    std::vector<std::uint32_t> layers;
    std::vector<double> stamps;
    std::vector<double> arrivals;

    std::size_t rows() const { return lines.size(); }
    bool has_tags() const;
};

inline constexpr std::uint32_t no_row = UINT32_MAX;

/// For each row, that of the other stream which it belongs to: the last one before it, or the next one if the
/// other's lines come after their own. Where both have tags, only rows with the same tag belong together.
std::vector<std::uint32_t> rows_beside(const Stream& own, const Stream& other);

/// Gives the draft its places, by the counts that really count: the stream's own, or else those of other
/// lines.
void place_rows(SeriesDraft& draft, const Stream& own, const std::vector<const Stream*>& others);

/// The series that tell most about training. `tags` has the name of each.
std::vector<SeriesDraft> drafts_of(std::vector<Stream> streams, const std::vector<std::string>& tags);

}  // namespace backlash::readers
