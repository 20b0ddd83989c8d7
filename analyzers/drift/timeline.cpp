#include "analyzers/drift/timeline.hpp"

#include <algorithm>
#include <cmath>

namespace backlash::analyzers {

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
    const auto where_known = [&](const Series& by_row) {
        Series some;
        for (std::size_t row = 0; row < by_row.size(); ++row) {
            if (std::isfinite(times[row])) some.push_back(by_row[row]);
        }
        return some;
    };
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

seen::Onset onset_in(const SeriesReport& series) {
    return {series.shape, series.axis,          *series.onset,
            *series.end,  series.onset_seconds, series.stages.value_or(1)};
}

}  // namespace backlash::analyzers
