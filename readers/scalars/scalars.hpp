#pragma once

#include "readers/reading.hpp"

namespace backlash::readers {

/// Numbers that a job logged one at a time, each under a tag, as TensorBoard and its kin keep them.
class Scalars {
public:
    /// `unix_ms` is when it was logged, or missing.
    void add(std::string_view run, std::string_view tag, const Place& place, double value, double unix_ms);

    /// Tags that name a timing become columns, and the times of logging a clock. Throws InputError if
    /// --column names no tag.
    void finish(const std::string& layout, const ReadOptions& options, Reading& reading) const;

    /// The first few, for a message.
    std::vector<std::string> tags() const;

    struct Points {
        std::vector<Place> places;
        std::vector<double> values;
        std::vector<double> unix_ms;
    };

private:
    Named<Named<Points>> runs_;
};

/// Whether a tag's name says that it is a timing, or a signal such as memory.
std::optional<Meaning> meaning_of_tag(std::string_view tag);

/// Makes a clock of a column without a unit whose values are seconds, or milliseconds, since
/// 1970. False if they are not.
bool read_as_unix_time(DraftColumn& column);

}  // namespace backlash::readers
