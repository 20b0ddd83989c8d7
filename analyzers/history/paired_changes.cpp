// Steps and creep in chained ratios. Their errors add up along the chain, so the levels are a random walk,
// and only differences are judged.

#include <algorithm>
#include <cmath>

#include "analyzers/history/commit_levels.hpp"
#include "stats/noise.hpp"

namespace backlash::analyzers {
namespace {

class PairedDetector {
public:
    PairedDetector(const CommitLevels& series, const Significance& significance)
        : series_(series), significance_(significance), variances_(series.variances) {
        constexpr std::size_t fewest_for_a_spread = 8;
        constexpr double least_variance = 1e-7;  // no comparison is surer than 0.03%
        Series rises;
        for (std::size_t point = 1; point < series.size(); ++point) {
            rises.push_back(series.levels[point] - series.levels[point - 1]);
        }
        const bool has_spread = rises.size() >= fewest_for_a_spread;
        // A ratio without an interval is taken to scatter twice as much as the others.
        for (double& variance : variances_) {
            if (std::isnan(variance)) {
                variance = has_spread ? std::pow(2 * stats::robust_deviation(rises), 2) : HUGE_VAL;
            }
            variance = std::max(variance, least_variance);
        }
        if (!has_spread) return;
        // Builds differ by luck too, in ways that no comparison of two of them can see.
        const double usual = stats::median(rises);
        for (std::size_t i = 0; i < rises.size(); ++i) {
            rises[i] = (rises[i] - usual) / error_between(i, i + 1);
        }
        const double excess = std::max(stats::robust_deviation(rises), 1.0);
        for (double& variance : variances_) variance *= excess * excess;
    }

    LevelChanges find() const {
        LevelChanges changes;
        const double critical =
            stats::critical_t(significance_.alpha / static_cast<double>(series_.size()), HUGE_VAL);
        Series rest = series_.levels;
        double in_steps = 0;
        for (std::size_t point = 1; point < series_.size(); ++point) {
            const double size = series_.levels[point] - series_.levels[point - 1];
            const double error = error_between(point - 1, point);
            // As in a comparison, the interval must clear half of the threshold.
            const double margin =
                std::max(critical * error, errors_in_an_interval * error + significance_.least / 2);
            if (std::abs(size) >= std::max(significance_.least, margin)) {
                changes.sure.push_back({false, point, point, point, size, errors_in_an_interval * error});
                in_steps += size;
            } else if (size >= significance_.least && point + 1 == series_.size()) {
                changes.unsure_end = size;
            }
            rest[point] -= in_steps;
        }
        if (const auto creep = creep_in(rest)) changes.sure.push_back(step_in(*creep, rest).value_or(*creep));
        return changes;
    }

private:
    /// Over the measurements that lead from one point to the other.
    double error_between(std::size_t one, std::size_t other) const {
        double variance = 0;
        while (one != other) {
            std::size_t& later = one > other ? one : other;
            variance += variances_[later];
            later = series_.bases[later];
        }
        return std::sqrt(variance);
    }

    std::optional<LevelChange> creep_in(const Series& rest) const {
        // Creep may start or end at these. Each pair of them costs a share of the chance.
        constexpr std::size_t marks = 16;
        constexpr double least_share_left = 0.5;  // what has mostly gone again since is no creep
        const double critical = stats::critical_t(significance_.alpha * 2 / (marks * marks), HUGE_VAL);
        std::optional<LevelChange> best;
        for (std::size_t start = 0; start < marks; ++start) {
            for (std::size_t end = start + 1; end <= marks; ++end) {
                const std::size_t from = start * (rest.size() - 1) / marks;
                const std::size_t to = end * (rest.size() - 1) / marks;
                const double size = rest[to] - rest[from];
                if (to < from + 2 || std::abs(size) < significance_.least ||
                    (rest.back() - rest[from]) / size < least_share_left) {
                    continue;
                }
                const LevelChange change{true, from + 1, to, to, size, critical * error_between(from, to)};
                if (std::abs(size) - *change.margin > (best ? std::abs(best->size) - *best->margin : 0)) {
                    best = change;
                }
            }
        }
        return best;
    }

    /// Commits with one base have errors of their own, and no walk. Together they show a step that is lost
    /// between two neighbours.
    std::optional<LevelChange> step_in(const LevelChange& creep, const Series& rest) const {
        const auto has_its_base = [&](std::size_t point) {
            return series_.bases[point] == series_.bases[creep.last];
        };
        std::size_t from = creep.last;
        std::size_t to = creep.last;
        while (from > 0 && has_its_base(from - 1)) --from;
        while (to < rest.size() && has_its_base(to)) ++to;
        if (from > creep.first || to - from < stats::fewest_for_change) return std::nullopt;
        const Series levels = stats::slice(rest, from, to);
        const stats::Change change = stats::best_change(levels, significance_.alpha);
        if (change.shape != SeriesShape::step || change.size * creep.size < 0) return std::nullopt;
        const auto segment = [&](std::size_t start, std::size_t end) {
            return stats::Segment{start, end, stats::mean(stats::slice(rest, start, end))};
        };
        const std::size_t at = from + change.last;
        // A short ramp passes for a step, but has little of its rise at any one commit.
        constexpr double most_of_it = 0.8;
        const double near =
            segment(at, at + stats::shortest_level).mean - segment(at - stats::shortest_level, at).mean;
        if (near / change.size < most_of_it) return std::nullopt;
        return placed({.size = change.size, .margin = std::min(change.margin, *creep.margin)}, rest,
                      std::max(stats::local_noise(levels), stats::least_noise),
                      {segment(from, at), segment(at, to)}, from, to);
    }

    const CommitLevels& series_;
    Significance significance_;
    Series variances_;
};

}  // namespace

LevelChanges changes_in_paired(const CommitLevels& series, const Significance& significance) {
    return PairedDetector(series, significance).find();
}

}  // namespace backlash::analyzers
