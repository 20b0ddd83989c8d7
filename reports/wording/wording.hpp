#pragma once

// Evidence as sentences. All text is plain: each format does its own escaping.

#include "records/results/report.hpp"

namespace backlash::reports {

/// The verdict of a whole report, as one sentence.
std::string headline_of(const Report& report);

std::string in_words(const Evidence& evidence);
std::string in_words(const seen::Unmatched& difference);
std::string in_words(const Unjudged& unjudged);

/// Its claim, with its place and its proved cause where it has them.
std::string in_a_line(const Finding& finding);

/// What to do about a finding, where no experiment has tried it.
std::optional<std::string> advice_for(const Finding& finding);

/// A ratio and its interval: "3.3x [3.2, 3.4]".
std::string with_bounds(const Ratio& ratio);
/// The same as a change: "+3.1% [+2.0, +4.2]".
std::string with_interval(const Ratio& ratio);
/// "5.0% slower [4%, 5.9%]", "2.5x faster [2.4, 2.6]".
std::string change_in_words(const Ratio& change);

/// "1.00 KiB [1.00 KiB, 1.01 KiB]", or "nothing".
std::string leak_in_words(const SideMemory& memory);
/// A step in a history, without its place.
std::string change_in_words(Metric metric, const HistoryChange& change);
/// "conv1 backward weights", "update"
std::string in_words(const Place& place);

/// "at 1a2b3c", with the range where that is not sure; "over the 40 commits from 1a2b3c to 4d5e6f".
std::string place_in_words(const HistoryChange& change);
std::string ids_in_words(const std::vector<Commit>& commits);

/// "flushing denormals"
std::string action_in_words(Intervention what);
std::string in_unit(double value, Unit unit);

/// "the step", or a column's own name.
std::string series_in_words(const std::string& name);

/// A step or an epoch, which may be a part of one.
std::string label_text(double label);

/// What a series without drift does all the same: its stalls, a swing or a slow spell.
std::vector<std::string> remarks_on(const SeriesReport& series);

/// "none above 4.1%"
std::string bound_in_words(double ratio);

}  // namespace backlash::reports
