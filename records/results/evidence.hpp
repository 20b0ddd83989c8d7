#pragma once

// Analyzers conclude in these types, and reports/wording puts each into words.

#include <concepts>
#include <memory>
#include <variant>

#include "records/results/seen/changes.hpp"
#include "records/results/seen/drift.hpp"
#include "records/results/seen/gaps.hpp"
#include "records/results/seen/machine.hpp"

namespace backlash::inline records {

/// A value of one of these types. It is shared and never changes: a plain variant of so many would add ten
/// seconds to the build of each file that copies one.
template <class... Kinds>
class OneOf {
public:
    template <class Kind, std::enable_if_t<(std::same_as<Kind, Kinds> || ...), int> = 0>
    OneOf(Kind value)
        : owner_(std::make_shared<const Kind>(std::move(value))),
          value_(static_cast<const Kind*>(owner_.get())) {}

    const std::variant<const Kinds*...>& value() const { return value_; }

private:
    std::shared_ptr<const void> owner_;
    std::variant<const Kinds*...> value_;
};

using Observation =
    OneOf<Gap, Rejection, seen::GapRemark, seen::TooFewRounds, seen::NearThreshold, seen::CloseMinima,
          seen::Disturbed, seen::NoElementwiseCase, seen::Implementation, seen::Gain, seen::ForwardAsSlow,
          seen::BestLayout, seen::TrialFailed, seen::NoneFaster, seen::ReorderTime, seen::Scaling,
          seen::FixedCost, seen::ReferenceCode, seen::CreationTime, seen::ManyShapes, seen::RepeatedCreations,
          seen::ReorderShare, seen::CostliestReorder, seen::NotReplayed, seen::NoGapHere, seen::Changed,
          seen::Unsettled, seen::Replaced, seen::CountMoved, seen::SlowerStart, seen::SidesDiffer, seen::Luck,
          seen::CommitsChanged, seen::SeriesChanged, seen::Wanders, seen::LastCommit, seen::OtherBranches,
          seen::DriftRemark, seen::Slowdown, seen::AlsoSlower, seen::OtherSize, seen::EndsSlower,
          seen::ClockOrDuration, seen::Moved, seen::Tried, seen::PhaseGain, seen::UnderThreshold,
          seen::AlsoRemoves, seen::ReplayWaits, seen::Denormals, seen::DenormalsSince, seen::DenormalLooks,
          seen::Creations, seen::NanLoss, seen::Grown, seen::RunsOut, seen::GivenBack, seen::Crowded,
          seen::Spell, seen::SettingRemark, seen::DebugBuild, seen::TooManyThreads, seen::OverQuota,
          seen::SeveralRuntimes, seen::KeptWaiting, seen::Noise, seen::DenormalCost, seen::NoCounters,
          seen::SharedCores, seen::NumaNodes, seen::Governor>;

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
