#include <fmt/core.h>

#include "reports/wording/phrases.hpp"

namespace backlash::reports {

Phrases verdicts_on(const TuningResult& result, const Report& report) {
    const TuningReport& tuning = result.tuning;
    const std::size_t tried =
        count_of(tuning.tried, [](const TriedRemedy& one) { return one.outcome != RemedyOutcome::no_time; });
    Phrases kept;
    for (const TriedRemedy& one : tuning.tried) {
        if (one.kept) {
            kept.push_back(spaced(one.name) + (one.changes_arithmetic ? " (which changes the results)" : ""));
        }
    }
    Phrases phrases;
    if (tuning.error) {
        phrases.push_back(split(*tuning.error, '\n').front());
    } else if (tuning.helps()) {
        phrases.push_back(fmt::format("the {} becomes {} with {}", tuning.has_steps ? "step" : "command",
                                      times_in_words({tuning.speedup, tuning.low, tuning.high}, "faster"),
                                      listed(kept)));
    } else {
        phrases.push_back(fmt::format("nothing helped, of {} that {} tried", counted(tried, "change"),
                                      tried == 1 ? "was" : "were"));
    }
    if (tuning.unconfirmed) {
        phrases.push_back("what seemed best gave " + with_bounds(*tuning.unconfirmed) + " in fresh pairs");
    }
    const auto is_unconfirmed = [](const TriedRemedy& one) {
        return one.outcome == RemedyOutcome::unconfirmed;
    };
    if (!tuning.unconfirmed && !tuning.failure && report.complete &&
        count_of(tuning.tried, is_unconfirmed) > 0) {
        phrases.emplace_back("what seemed best could not be tried afresh within the --budget");
    } else if (const std::size_t left = tuning.tried.size() - tried;
               left > 0 && report.complete && !tuning.error) {
        phrases.push_back(fmt::format("a larger --budget would try {} more", left));
    }
    if (!report.complete) phrases.emplace_back("the search was cut short");
    return phrases;
}

}  // namespace backlash::reports
