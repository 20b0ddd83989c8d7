#include "analyzers/drift/timeline.hpp"

#include <algorithm>
#include <cmath>

namespace backlash::analyzers {
namespace {

Series where_finite(const Series& times, const Series& by_row) {
    Series some;
    for (std::size_t row = 0; row < by_row.size(); ++row) {
        if (std::isfinite(times[row])) some.push_back(by_row[row]);
    }
    return some;
}

}  // namespace

Track Timeline::track_of(const Series& by_row, const Period& period) const {
    Track track;
    const auto first = std::ranges::lower_bound(positions, period.from) - positions.begin();
    for (auto row = static_cast<std::size_t>(first); row < positions.size() && positions[row] < period.to;
         ++row) {
        if (!std::isfinite(by_row[row])) continue;
        track.x.push_back(positions[row]);
        track.y.push_back(by_row[row]);
    }
    return track;
}

Named<Track> Timeline::tracks() const {
    Named<Track> tracks;
    for (const auto& [name, values] : signals) tracks[name] = track_of(values);
    for (const auto& [name, values] : series) tracks[name] = track_of(values);
    return tracks;
}

std::optional<double> Timeline::mean_of(const Series& by_row, const Period& period) const {
    const Series values = track_of(by_row, period).y;
    return values.empty() ? std::nullopt : std::optional(stats::mean(values));
}

Named<Shift> Timeline::shifts(const Periods& periods) const {
    Named<Shift> shifts;
    for (const auto& [name, values] : signals) {
        const auto early = mean_of(values, periods.early);
        const auto late = mean_of(values, periods.late);
        if (early && late) shifts[name] = {*early, *late};
    }
    return shifts;
}

std::optional<MemoryCourse> Timeline::growth_of(const Series& bytes, const Period& period) const {
    constexpr std::size_t fewest_values = 8;
    const Track track = track_of(bytes, period);
    return track.x.size() < fewest_values ? std::nullopt : std::optional(find_growth(track.x, track.y));
}

SeriesReport Timeline::describe(std::string name, const Series& times, const TrendRule& rule) const {
    const auto where_known = [&](const Series& by_row) { return where_finite(times, by_row); };
    const Series places = where_known(positions);
    SeriesReport report{.name = std::move(name),
                        .axis = axis,
                        .track = {where_known(labels), where_known(times)},
                        .seconds = where_known(seconds)};
    const Series& named = report.track.x;
    const stats::Trend trend = rule(places, report.track.y);
    report.shape = trend.shape;
    if (trend.shape == SeriesShape::too_short) return report;

    std::tie(report.ratio, report.low, report.high) =
        std::tie(trend.ratio.ratio, trend.ratio.low, trend.ratio.high);
    report.none_above = trend.none_above;
    if (trend.none_above) report.verdict = SeriesVerdict::none;
    if (report.is_slowdown()) report.verdict = SeriesVerdict::slower;
    if (trend.settled > 0) report.warmup_end = named[trend.settled];
    if (trend.possible) {
        report.possible_onset = named[trend.possible->onset];
        report.possible_ratio = trend.possible->ratio;
    }
    if (trend.stages > 1) report.stages = trend.stages;
    if (trend.shape == SeriesShape::periodic) {
        report.period = trend.period * (named.back() - named.front()) / (places.back() - places.front());
    } else if (trend.shape != SeriesShape::steady) {
        report.onset = named[trend.onset];
        report.end = named[trend.end];
        report.change = {places[trend.onset], places[trend.end]};
        if (!report.seconds.empty()) report.onset_seconds = report.seconds[trend.onset];
    }
    for (const stats::Corner& corner : trend.fit) {
        report.fit.x.push_back(named[corner.point]);
        report.fit.y.push_back(corner.time);
    }
    return report;
}

std::optional<SeriesReport> Timeline::describe_stalls(SeriesReport& of, const stats::StepPoints& by_row,
                                                      const DriftRule& rule) const {
    // Either is worth a word.
    constexpr double notable_share = 0.01;
    constexpr double notable_factor = 100;
    if (of.shape == SeriesShape::too_short) return std::nullopt;
    const auto known = [&](const Series& values) { return where_finite(by_row.typical, values); };
    const stats::StepPoints points{known(by_row.typical), known(by_row.means), known(by_row.peaks),
                                   known(by_row.steps)};
    const auto first =
        std::ranges::lower_bound(of.track.x, of.warmup_end.value_or(-HUGE_VAL)) - of.track.x.begin();
    const stats::Stalls stalls = stats::find_stalls(points, static_cast<std::size_t>(first));
    for (const std::size_t point : stalls.points) of.track.y[point] = points.peaks[point];
    if (stalls.share >= notable_share || stalls.longest_factor >= notable_factor) {
        of.stalls = {stalls.points.size(), stalls.share, of.track.x[stalls.longest], stalls.longest_factor};
        if (of.unit == "ms") of.stalls->longest_ms = points.peaks[stalls.longest];
    }
    if (stalls.inflation.empty() || std::ranges::max(stalls.inflation) < 1 + rule.threshold) {
        return std::nullopt;
    }

    const Series places = known(positions);
    Series inflation(positions.size(), NAN);
    for (std::size_t block = 0; block < stalls.inflation.size(); ++block) {
        const auto row =
            std::ranges::lower_bound(positions, places[stalls.block_starts[block]]) - positions.begin();
        inflation[static_cast<std::size_t>(row)] = stalls.inflation[block];
    }
    SeriesReport course =
        describe("stalls of " + of.name, inflation, [&](const Series& starts, const Series& factors) {
            return stats::find_trend_of_stalls(starts, factors, rule.threshold, rule.chance);
        });
    course.speaks_for_the_job = false;
    return course;
}

seen::Onset onset_in(const SeriesReport& series) {
    return {series.shape, series.axis,          *series.onset,
            *series.end,  series.onset_seconds, series.stages.value_or(1)};
}

}  // namespace backlash::analyzers
