#pragma once

// The date stamps of loggers: Python's, ISO's, glog's, syslog's, or a time of day alone.

#include <optional>
#include <string>
#include <string_view>

#include "readers/text/numbers.hpp"

namespace backlash::readers {

struct Stamp {
    std::string_view date;  // in any order, and may be empty
    std::string_view time;  // from the hour, or the seconds since 1970, to the end of the line
};

/// The first that tells when the line was written, and not when the job will end.
std::optional<Stamp> find_stamp(std::string_view line);

/// Whether it counts the seconds since 1970, in the years from 2008 to 2039.
inline bool is_unix_time(double seconds) {
    return seconds > 1.2e9 && seconds < 2.2e9;
}

/// Turns one logger's stamps into seconds, of which only the differences mean anything.
class StampClock {
public:
    double seconds_at(const Stamp& stamp);

    /// Of the finest digit so far, in seconds.
    double resolution() const { return resolution_; }

private:
    std::string date_;
    double days_ = 0;
    double last_time_ = missing;
    double resolution_ = 1;
};

}  // namespace backlash::readers
