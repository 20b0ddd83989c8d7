#pragma once

#include "readers/progress/value_column.hpp"
#include "readers/tables/long_format.hpp"
#include "readers/tables/row_labels.hpp"
#include "readers/tables/shape_times.hpp"

namespace backlash::readers {

/// Reads a table of times among other lines. It is a series, or else it has times by shape.
class TableReader {
public:
    explicit TableReader(const ReadOptions& options) : options_(options), finder_(options) {}

    /// Whether the line is a row of the table.
    bool read(const Line& line);

    /// Takes a line that nothing else understood, which may be the header of the rows that follow.
    void offer_header(const Line& line);

    /// A row whose quote is still open counts.
    std::size_t rows() const { return places_.size() + (open_row_.empty() ? 0 : 1); }
    const std::vector<std::int64_t>& header_lines() const { return finder_.header().lines; }

    /// The titles of something that looked like a table, for saying why it was of no use.
    const std::vector<std::string>& unused_titles() const { return finder_.unused_titles(); }

    bool is_by_shape() const;

    /// Whether it is the report of Lightning's profiler, whose `training_step` is the forward pass.
    bool is_profile() const;

    /// Throws InputError if the numbers are ambiguous.
    void finish(Reading& reading);

private:
    const std::vector<std::string>& titles() const { return finder_.header().titles; }
    bool read_text(std::string_view text, const Line& line);
    bool go_on_with_open_row(const Line& line);
    void give_up_open_row();
    void sort_titles();
    void add_work_columns();
    bool choose_columns();
    bool is_label(std::size_t column) const;
    void choose_descriptors();
    ShapeRow shape_of_row() const;
    Place place_of_row(const Line& line);
    bool add_row(const Line& line);
    DecimalMark mark_for(const ValueColumn& column) const;
    void finish_series_of(SeriesDraft draft, Reading& reading);

    const ReadOptions& options_;
    HeaderFinder finder_;
    bool is_live_ = false;
    bool has_ended_ = false;

    std::optional<std::size_t> step_;
    std::optional<std::size_t> epoch_;
    std::optional<std::size_t> pass_;   // the column whose cells say forward or backward
    std::optional<std::size_t> stamp_;  // the column of dates
    StampClock stamps_;
    std::vector<std::size_t> measured_;
    std::vector<std::size_t> descriptors_;
    std::optional<LongFormat> long_format_;

    bool has_named_shapes_ = false;
    bool is_by_pass_ = false;  // nothing but a pass names a row
    RowLabels labels_;
    Cells cells_;
    std::vector<std::pair<std::string, std::int64_t>> open_row_;  // its lines, while a quote is open
    std::int64_t stray_quote_ = 0;                                // the line of one that was never closed
    std::vector<Place> places_;
    std::vector<ValueColumn> columns_;
    std::vector<ShapeRow> shapes_;
    MarkVote vote_;
    std::size_t incomplete_rows_ = 0;
    std::int64_t first_incomplete_ = 0;
};

}  // namespace backlash::readers
