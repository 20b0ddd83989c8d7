#include "analyzers/drift/watch/progress.hpp"

#include <algorithm>
#include <cmath>

#include "analyzers/drift/causes/causes.hpp"
#include "analyzers/drift/live_trials.hpp"

namespace backlash::analyzers {
namespace {

std::vector<LoggedSeries> joined_progress(const Record& record) {
    std::vector<LoggedSeries> all;
    for (const ProgressSoFar* more : record.all<ProgressSoFar>()) {
        if (more->starts_over || !more->goes_on_from(all)) {
            all = more->series;
            continue;
        }
        for (std::size_t i = 0; i < all.size(); ++i) {
            const auto append = [](Series& values, const Series& later) {
                values.insert(values.end(), later.begin(), later.end());
            };
            const LoggedSeries& rows = more->series[i];
            append(all[i].labels, rows.labels);
            append(all[i].seconds, rows.seconds);
            all[i].epoch_starts = rows.epoch_starts;
            for (std::size_t column = 0; column < rows.columns.size(); ++column) {
                append(all[i].columns[column].values, rows.columns[column].values);
            }
        }
    }
    return all;
}

}  // namespace

std::vector<const LiveTrial*> disturbing_trials(const Record& record) {
    constexpr double unnoticed = 0.025;
    std::vector<const LiveTrial*> trials = record.all<LiveTrial>();
    std::erase_if(trials, [](const LiveTrial* one) {
        const std::optional<Ratio> gain = speedup_in(*one);
        return causes::has_lasting_effect(one->trial.what) && gain && std::abs(gain->ratio - 1) < unnoticed;
    });
    return trials;
}

bool meets_a_trial(const std::vector<const LiveTrial*>& trials, double from, double to) {
    return std::ranges::any_of(
        trials, [&](const LiveTrial* one) { return from < one->seconds && to > one->from_seconds; });
}

std::vector<LoggedSeries> progress_in(const Record& record) {
    std::vector<LoggedSeries> all;
    for (const LoggedSeries* series : record.all<LoggedSeries>()) all.push_back(*series);
    if (record.first<Source>() == nullptr) all = joined_progress(record);
    const std::vector<const LiveTrial*> trials = disturbing_trials(record);
    for (LoggedSeries& series : all) {
        for (std::size_t row = 1; row < series.seconds.size() && row < series.labels.size(); ++row) {
            if (!meets_a_trial(trials, series.seconds[row - 1], series.seconds[row])) continue;
            for (LoggedColumn& column : series.columns) column.values[row] = NAN;
        }
    }
    return all;
}

}  // namespace backlash::analyzers
