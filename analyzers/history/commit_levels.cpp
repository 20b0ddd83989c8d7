#include "analyzers/history/commit_levels.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace backlash::analyzers {
namespace {

/// The timings of each commit, oldest commit first.
std::vector<std::vector<std::size_t>> by_commit(const HistorySeries& series) {
    std::vector<std::size_t> order(series.commits.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t timing) { return series.commits[timing]; });
    std::vector<std::vector<std::size_t>> groups;
    for (const std::size_t timing : order) {
        if (groups.empty() || series.commits[groups.back().front()] != series.commits[timing]) {
            groups.emplace_back();
        }
        groups.back().push_back(timing);
    }
    return groups;
}

class Chain {
public:
    Chain(const HistorySeries& series, const std::map<std::string, std::size_t>& places)
        : series_(series), places_(places) {}

    void add(std::size_t timing) {
        const Link& link = series_.links[timing];
        const std::size_t commit = series_.commits[timing];
        const auto place = places_.find(link.base);
        // Against a later commit, a ratio says nothing of how this one came about.
        if (place != places_.end() && place->second >= commit) return;
        const double base_level = std::log(series_.ms[timing] / link.ratio);

        std::size_t base = 0;
        if (place != places_.end()) {
            base = point_at(place->second, base_level);
        } else if (const auto known = by_build_.find(link.base_build);
                   known != by_build_.end() && link.base_build != link.build) {
            base = known->second;
        } else if (points.size() > 0) {
            base = points.size() - 1;
        } else {
            // With no commit before it, the base can only be the level that the series starts from.
            append(commit > 0 ? commit - 1 : commit, base_level, 0, 0, std::nullopt);
        }
        if (!link.build.empty()) {
            by_build_.emplace(link.base_build, base);
            by_build_[link.build] = points.size();
        }
        append(commit, points.levels[base] + std::log(link.ratio), base,
               std::pow(link.error.value_or(NAN), 2), series_.impls[timing]);
    }

    CommitLevels points;

private:
    /// A base that was not measured itself is taken to be at the level of the last commit that was.
    std::size_t point_at(std::size_t commit, double level) {
        const auto next = std::ranges::upper_bound(points.commits, commit);
        if (next == points.commits.end() && (points.size() == 0 || points.commits.back() < commit)) {
            const bool is_first = points.size() == 0;
            append(commit, is_first ? level : points.levels.back(), is_first ? 0 : points.size() - 1, 0,
                   std::nullopt);
            return points.size() - 1;
        }
        return static_cast<std::size_t>(std::max<std::ptrdiff_t>(next - points.commits.begin() - 1, 0));
    }

    void append(std::size_t commit, double level, std::size_t base, double variance,
                std::optional<std::size_t> impl) {
        points.commits.push_back(commit);
        points.levels.push_back(level);
        points.impls.push_back(impl);
        points.bases.push_back(base);
        points.variances.push_back(variance);
    }

    const HistorySeries& series_;
    const std::map<std::string, std::size_t>& places_;
    std::map<std::string, std::size_t> by_build_;
};

}  // namespace

CommitLevels levels_of(const HistorySeries& series, const std::map<std::string, std::size_t>& places) {
    if (!series.links.empty()) {
        Chain chain(series, places);
        for (const std::vector<std::size_t>& timings : by_commit(series)) {
            chain.add(std::ranges::min(timings, {}, [&](std::size_t timing) {
                return series.links[timing].error.value_or(HUGE_VAL);
            }));
        }
        return std::move(chain.points);
    }
    CommitLevels points;
    for (const std::vector<std::size_t>& timings : by_commit(series)) {
        Series ms;
        for (const std::size_t timing : timings) ms.push_back(series.ms[timing]);
        points.commits.push_back(series.commits[timings.front()]);
        points.levels.push_back(std::log(stats::median(std::move(ms))));
        points.impls.emplace_back(series.impls[timings.back()]);
    }
    return points;
}

std::optional<CommitLevels> ratio_between(const CommitLevels& numerator, const CommitLevels& denominator) {
    if (numerator.bases != denominator.bases ||
        (numerator.is_paired() && numerator.commits != denominator.commits)) {
        return std::nullopt;
    }
    CommitLevels ratio{.bases = numerator.bases};
    for (std::size_t point = 0; point < numerator.size(); ++point) {
        const auto match = std::ranges::lower_bound(denominator.commits, numerator.commits[point]);
        if (match == denominator.commits.end() || *match != numerator.commits[point]) continue;
        const auto other =
            ratio.is_paired() ? point : static_cast<std::size_t>(match - denominator.commits.begin());
        ratio.commits.push_back(*match);
        ratio.levels.push_back(numerator.levels[point] - denominator.levels[other]);
        if (ratio.is_paired()) {
            ratio.variances.push_back(numerator.variances[point] + denominator.variances[point]);
        }
    }
    return ratio;
}

}  // namespace backlash::analyzers
