#pragma once

// Analyzers conclude in these types, and reports/wording puts each into words.

#include <concepts>
#include <memory>
#include <variant>

#include "records/results/seen/changes.hpp"
#include "records/results/seen/drift.hpp"
#include "records/results/seen/gaps.hpp"
#include "records/results/seen/machine.hpp"
#include "records/results/seen/profile.hpp"
#include "records/results/seen/series.hpp"

namespace backlash::inline records {

template <class List>
class OneOf;

/// A value of one of these types. It is shared and never changes: a plain variant of so many would add ten
/// seconds to the build of each file that copies one.
template <class... Listed>
class OneOf<Kinds<Listed...>> {
public:
    template <class Kind, std::enable_if_t<(std::same_as<Kind, Listed> || ...), int> = 0>
    OneOf(Kind value)
        : owner_(std::make_shared<const Kind>(std::move(value))),
          value_(static_cast<const Kind*>(owner_.get())) {}

    const std::variant<const Listed*...>& value() const { return value_; }

private:
    std::shared_ptr<const void> owner_;
    std::variant<const Listed*...> value_;
};

using Observation = OneOf<decltype(seen::GapKinds() + seen::ChangeKinds() + seen::SeriesKinds() +
                                   seen::DriftKinds() + seen::MachineKinds() + seen::ProfileKinds())>;

using Evidence = std::vector<Observation>;

/// The first of that type, or null.
template <class Kind>
const Kind* find_in(const Evidence& evidence) {
    for (const Observation& observation : evidence) {
        if (const auto* match = std::get_if<const Kind*>(&observation.value())) return *match;
    }
    return nullptr;
}

}  // namespace backlash::inline records
