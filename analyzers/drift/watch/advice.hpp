#pragma once

#include "records/samples/record.hpp"

namespace backlash::analyzers {

/// What a watch should look into, by the record so far.
struct WatchAdvice {
    bool memory_grows = false;
    std::vector<Intervention> trials;
};

WatchAdvice advice_for_watch(const Record& record);

}  // namespace backlash::analyzers
