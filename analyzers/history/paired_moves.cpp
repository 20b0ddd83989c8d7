// Steps and creep in chained ratios. Their errors add up along the chain, so the levels are a random walk,
// and only differences are judged.

#include <algorithm>
#include <cmath>

#include "analyzers/history/course.hpp"

namespace backlash::analyzers {
namespace {

class ChainJudge {
public:
    ChainJudge(const Course& course, const Standard& standard)
        : course_(course), standard_(standard), variances_(course.variances) {
        constexpr std::size_t fewest_for_a_spread = 8;
        constexpr double least_variance = 1e-7;
        Series rises;
        for (std::size_t point = 1; point < course.size(); ++point) {
            rises.push_back(course.levels[point] - course.levels[point - 1]);
        }
        const bool has_spread = rises.size() >= fewest_for_a_spread;
        for (double& variance : variances_) {
            if (std::isnan(variance)) {
                variance = has_spread ? 4 * std::pow(stats::robust_deviation(rises), 2) : HUGE_VAL;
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

    Moves find() const {
        Moves moves;
        const double critical =
            stats::critical_t(standard_.alpha / static_cast<double>(course_.size()), HUGE_VAL);
        Series rest = course_.levels;
        double in_steps = 0;
        for (std::size_t point = 1; point < course_.size(); ++point) {
            const double size = course_.levels[point] - course_.levels[point - 1];
            const double error = error_between(point - 1, point);
            // As in a comparison, the interval must clear half of the threshold.
            const double margin =
                std::max(critical * error, errors_in_an_interval * error + standard_.least / 2);
            if (std::abs(size) >= std::max(standard_.least, margin)) {
                moves.sure.push_back({false, point, point, point, size, errors_in_an_interval * error});
                in_steps += size;
            } else if (size >= standard_.least && point + 1 == course_.size()) {
                moves.unsure_end = size;
            }
            rest[point] -= in_steps;
        }
        if (const auto creep = creep_in(rest)) moves.sure.push_back(*creep);
        return moves;
    }

private:
    /// Over the measurements that lead from one point to the other.
    double error_between(std::size_t one, std::size_t other) const {
        double variance = 0;
        while (one != other) {
            std::size_t& later = one > other ? one : other;
            variance += variances_[later];
            later = course_.bases[later];
        }
        return std::sqrt(variance);
    }

    std::optional<Move> creep_in(const Series& rest) const {
        constexpr std::size_t marks = 16;
        const double critical = stats::critical_t(standard_.alpha * 2 / (marks * marks), HUGE_VAL);
        std::optional<Move> best;
        for (std::size_t start = 0; start < marks; ++start) {
            for (std::size_t end = start + 1; end <= marks; ++end) {
                const std::size_t from = start * (rest.size() - 1) / marks;
                const std::size_t to = end * (rest.size() - 1) / marks;
                const double size = rest[to] - rest[from];
                // What has gone again since is no creep.
                if (to < from + 2 || std::abs(size) < standard_.least ||
                    (rest.back() - rest[from]) / size < 0.5) {
                    continue;
                }
                const Move move{true, from + 1, to, to, size, critical * error_between(from, to)};
                if (std::abs(size) - move.margin > (best ? std::abs(best->size) - best->margin : 0)) {
                    best = move;
                }
            }
        }
        return best;
    }

    const Course& course_;
    Standard standard_;
    Series variances_;
};

}  // namespace

Moves moves_in_paired(const Course& course, const Standard& standard) {
    return ChainJudge(course, standard).find();
}

}  // namespace backlash::analyzers
