#pragma once

#include "readers/profiles/operators.hpp"
#include "readers/text/lines.hpp"

namespace backlash::readers {

/// Finds the tables that torch.profiler prints among other lines.
class ProfilerTables {
public:
    /// Whether the line belongs to one.
    bool read(const Line& line);

    /// Adds to what the other lines gave.
    void finish(Reading& reading);

private:
    bool read_row(std::string_view text);
    void end_table(std::optional<double> whole_ms);

    bool is_open_ = false;
    bool is_of_device_ = false;
    std::vector<OperatorTotal> rows_;
    OperatorPairs pairs_;
    Named<LoggedPass> self_times_;
    std::int64_t tables_ = 0;
    std::int64_t lines_ = 0;
};

}  // namespace backlash::readers
