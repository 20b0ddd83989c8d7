#pragma once

#include "stats/intervals.hpp"

namespace backlash::stats {

/// What becomes of 1 by betting that each payoff, cut to [-1, 1], is positive. If they scatter evenly around
/// 0, the game is fair, and the wealth ever reaches 1/p with a chance of p at most (Ville).
double wealth_from_bets(const Series& payoffs);

/// An interval for the centre of independent samples that holds at every length at once: the chance that it
/// ever misses, however often it is looked at while samples arrive, is `alpha`. Nothing while it is
/// unbounded.
///
/// It is the overlap of two such intervals. One is from bets, needs only that the samples scatter evenly, and
/// shrugs off outliers, but needs nine samples or more. The other is a t interval, which settles a large
/// change in four or five.
std::optional<Interval> confidence_sequence(const Series& samples, double alpha);

}  // namespace backlash::stats
