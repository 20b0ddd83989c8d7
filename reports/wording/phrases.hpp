#pragma once

// The pieces of a headline.

#include <algorithm>

#include "reports/wording/words.hpp"

namespace backlash::reports {

using Phrases = std::vector<std::string>;

template <class Items, class Test>
std::size_t count_of(const Items& items, const Test& holds) {
    return static_cast<std::size_t>(std::ranges::count_if(items, holds));
}

inline void add_count(std::size_t count, const char* noun, const char* predicate, Phrases& phrases) {
    if (count > 0) phrases.push_back(counted(count, noun) + " " + predicate);
}

inline std::string first_few(Phrases items) {
    constexpr std::size_t most_named = 3;
    if (const std::size_t count = items.size(); count > most_named) {
        items.resize(most_named);
        items.push_back(fmt::format("{} more", count - most_named));
    }
    return listed(items);
}

Phrases verdicts_on(const CompareResult& compared, const Report& report);
Phrases verdicts_on(const ProfileResult& result, const Report& report);
Phrases verdicts_on(const TuningResult& result, const Report& report);
Phrases verdicts_on(const BisectResult& result, const Report& report);

}  // namespace backlash::reports
