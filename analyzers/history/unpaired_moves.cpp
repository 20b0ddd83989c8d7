// Steps and creep in times that were measured apart, so that their noise can only be learnt from themselves.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "analyzers/history/course.hpp"
#include "stats/level_change.hpp"
#include "stats/segments.hpp"

namespace backlash::analyzers {
namespace {

constexpr std::size_t fewest_commits = 6;
/// No clock is steadier, though a rounded or made-up series may seem so.
constexpr double least_noise = 5e-4;

/// Where outliers are common, three in five points can be ones, so the median that replaces them is wider.
Series without_outliers(const Series& levels, double noise) {
    Series calm = stats::without_spikes(levels);
    const std::size_t spikes = std::transform_reduce(calm.begin(), calm.end(), levels.begin(), std::size_t{0},
                                                     std::plus(), std::not_equal_to());
    if (spikes < std::max<std::size_t>(levels.size() / 70, 2)) return calm;
    for (std::size_t point = 2; point + 2 < levels.size(); ++point) {
        const std::size_t reach = std::min({std::size_t{4}, point, levels.size() - 1 - point});
        const double middle = stats::median({&levels[point - reach], &levels[point + reach] + 1});
        calm[point] = std::abs(levels[point] - middle) > 3 * noise ? middle : levels[point];
    }
    return calm;
}

class MoveFinder {
public:
    MoveFinder(const Series& levels, const Standard& standard)
        : raw_(levels),
          standard_(standard),
          noise_(std::max(stats::local_noise(levels), least_noise)),
          calm_(without_outliers(levels, noise_)) {
        constexpr int most_fits = 4;
        fit();
        for (int fits = 1; fits < most_fits && flatten_outliers(); ++fits) fit();
    }

    Moves find() const {
        Moves moves;
        Series rest = calm_;
        std::size_t unsure = 0;
        for (std::size_t i = 1; i < segments_.size(); ++i) {
            const stats::Segment& left = segments_[i - 1];
            const stats::Segment& right = segments_[i];
            const double size = jump(left, right);
            if (std::abs(size) < standard_.least || could_be_outliers(left, right) ||
                could_be_outliers(right, left)) {
                continue;
            }
            const double margin = margin_of(left, right);
            if (std::abs(size) < margin) {
                ++unsure;
                continue;
            }
            moves.sure.push_back(located({.at = right.from, .size = size, .margin = margin}, left, right));
            for (std::size_t point = right.from; point < rest.size(); ++point) rest[point] -= size;
        }
        if (const auto creep = creep_in(rest)) moves.sure.push_back(*creep);
        moves.wanders = unsure >= 3;
        const double end = raw_.back() - segments_.back().at(static_cast<double>(raw_.size() - 1));
        if (end >= std::max(standard_.least, 5 * noise_)) moves.unsure_end = end;
        return moves;
    }

private:
    static double jump(const stats::Segment& from, const stats::Segment& to) {
        const double edge = static_cast<double>(std::max(from.from, to.from)) - 0.5;
        return to.at(edge) - from.at(edge);
    }

    void fit() {
        segments_ = stats::segments_of(calm_, noise_);
        fitted_.clear();
        for (const stats::Segment& segment : segments_) {
            while (fitted_.size() < segment.to) {
                fitted_.push_back(segment.at(static_cast<double>(fitted_.size())));
            }
        }
    }

    /// Whether this series has outliers so often that the segment may be a few of them in a row.
    bool could_be_outliers(const stats::Segment& segment, const stats::Segment& neighbour) const {
        constexpr std::size_t longest_run = 30;
        if (segment.length() > longest_run) return false;
        const double size = jump(neighbour, segment);
        std::size_t within = 0;
        double elsewhere = 0;
        for (std::size_t point = 0; point < raw_.size(); ++point) {
            const double excess = (raw_[point] - fitted_[point]) / size;
            if (point >= segment.from && point < segment.to) {
                // The times of a true level agree, and outliers do not.
                within += excess > -0.5 && excess < std::max(0.15, 3 * noise_ / std::abs(size)) ? 1 : 0;
            } else {
                elsewhere += excess > 0.5 ? 1 : 0;
            }
        }
        // Generously, since it was counted in few points.
        const double rate = (1.5 * elsewhere + 0.5) / static_cast<double>(raw_.size() - segment.length() + 2);
        const bool is_at_an_end = segment.from == 0 || segment.to == raw_.size();
        const auto places = static_cast<double>(is_at_an_end ? 1 : raw_.size());
        return places * stats::chance_of_at_least(within, segment.length(), std::min(rate, 1.0)) >
               standard_.alpha;
    }

    /// Gives whether there were any.
    bool flatten_outliers() {
        bool found = false;
        for (std::size_t i = 1; i < segments_.size(); ++i) {
            const bool is_left_shorter = segments_[i - 1].length() < segments_[i].length();
            const stats::Segment& shorter = segments_[is_left_shorter ? i - 1 : i];
            const stats::Segment& longer = segments_[is_left_shorter ? i : i - 1];
            if (std::abs(jump(longer, shorter)) < standard_.least || !could_be_outliers(shorter, longer)) {
                continue;
            }
            for (std::size_t point = shorter.from; point < shorter.to; ++point) {
                calm_[point] = longer.at(static_cast<double>(point));
            }
            found = true;
        }
        return found;
    }

    /// The variance of a difference of neighbouring windows that independent noise does not explain. A
    /// machine whose speed changes from day to day makes such differences all along the series.
    double wandering(std::size_t cut, double variance) const {
        const std::size_t width = std::clamp<std::size_t>(calm_.size() / 25, 1, 8);
        Series differences;
        for (std::size_t place = width; place + width <= calm_.size(); ++place) {
            if (place + width > cut && place < cut + width) continue;
            double sum = 0;
            for (std::size_t i = 0; i < width; ++i) sum += calm_[place + i] - calm_[place - width + i];
            differences.push_back(sum / static_cast<double>(width));
        }
        return 2 * std::max(std::pow(stats::robust_deviation(differences), 2) -
                                1.7 * 2 * variance / static_cast<double>(width),
                            0.0);
    }

    double margin_of(const stats::Segment& left, const stats::Segment& right) const {
        const auto count = static_cast<double>(raw_.size());
        double squares = 1e-30;
        double lagged = 0;
        for (std::size_t point = 0; point < raw_.size(); ++point) {
            const double residual = calm_[point] - fitted_[point];
            squares += residual * residual;
            if (point > 0) lagged += residual * (calm_[point - 1] - fitted_[point - 1]);
        }
        const double freedom = std::max(count - 2 * static_cast<double>(segments_.size()) + 2, 2.0);
        const double variance = std::max(squares / freedom, 0.64 * noise_ * noise_);
        // Each segment has absorbed some of it.
        const double absorbed = 2 * static_cast<double>(segments_.size()) / count;
        const double correlation =
            std::clamp(lagged / squares + absorbed * std::max(1 + 3 * lagged / squares, 0.0), 0.0, 0.9);
        // More points than these would only find how the machine differed between seasons.
        const auto weight = [](const stats::Segment& segment) {
            return (segment.slope == 0 ? 1 : 4) / std::min(static_cast<double>(segment.length()), 40.0);
        };
        const double of_jump =
            variance * (weight(left) + weight(right)) * (1 + correlation) / (1 - correlation);
        return stats::critical_t(standard_.alpha / count, freedom) *
               std::sqrt(of_jump + wandering(right.from, variance));
    }

    /// Finds the points at which the step may have been, or that it was a short ramp.
    Move located(Move move, const stats::Segment& left, const stats::Segment& right) const {
        constexpr std::size_t reach = 20;
        const std::size_t from = std::max(left.from + reach, move.at) - reach;
        const std::size_t to = std::min(right.to, move.at + reach);
        const Series near(calm_.begin() + static_cast<std::ptrdiff_t>(from),
                          calm_.begin() + static_cast<std::ptrdiff_t>(to));
        if (left.slope == 0 && right.slope == 0) {
            if (const stats::LevelChange change = stats::fit_level_change(near, false);
                change.shape == SeriesShape::ramp) {
                return {true,
                        from + change.last_before + 1,
                        from + change.last,
                        from + change.last,
                        move.size,
                        move.margin};
            }
        }
        // Twice the log likelihood, in which a point far from both levels speaks for neither.
        constexpr double worst_misfit = 12;
        constexpr double one_in_twenty = 6;
        const auto misfit = [&](const stats::Segment& segment, std::size_t point) {
            return std::min(std::pow((raw_[point] - segment.at(static_cast<double>(point))) / noise_, 2),
                            worst_misfit);
        };
        Series costs{0};  // of a step at from + 1, from + 2...
        for (std::size_t point = from + 1; point + 1 < to; ++point) {
            costs.push_back(costs.back() + misfit(left, point) - misfit(right, point));
        }
        const auto best = std::ranges::min_element(costs);
        move.first = move.at = move.last = from + 1 + static_cast<std::size_t>(best - costs.begin());
        for (std::size_t i = 0; i < costs.size(); ++i) {
            if (costs[i] > *best + one_in_twenty) continue;
            move.first = std::min(move.first, from + 1 + i);
            move.last = std::max(move.last, from + 1 + i);
        }
        return move;
    }

    /// In what is left when the steps are taken out.
    std::optional<Move> creep_in(const Series& rest) const {
        constexpr std::size_t most_bins = 100;
        const std::size_t count = std::min(rest.size(), most_bins);
        const auto start_of = [&](std::size_t bin) { return bin * rest.size() / count; };
        Series bins;
        for (std::size_t bin = 0; bin < count; ++bin) {
            bins.push_back(stats::mean({&rest[start_of(bin)], &rest[start_of(bin + 1) - 1] + 1}));
        }
        const stats::LevelChange change = stats::fit_level_change(bins, false);
        // Its margin lets 1 series in 100 through.
        const auto freedom = static_cast<double>(count - 4);
        const double margin = change.margin * stats::critical_t(standard_.alpha / 100, freedom) /
                              stats::critical_t(1e-4, freedom);
        if (change.shape != SeriesShape::ramp || std::abs(change.size) < std::max(standard_.least, margin)) {
            return std::nullopt;
        }
        const std::size_t last = start_of(change.last + 1) - 1;
        return Move{true, start_of(change.last_before) + 1, last, last, change.size, margin};
    }

    const Series& raw_;
    Standard standard_;
    double noise_;
    Series calm_;  // without outliers
    std::vector<stats::Segment> segments_;
    Series fitted_;
};

}  // namespace

Moves moves_in_unpaired(const Series& levels, const Standard& standard) {
    if (levels.size() >= fewest_commits) return MoveFinder(levels, standard).find();
    Moves moves;
    if (const double rise = levels.empty() ? 0 : levels.back() - levels.front(); rise >= 2 * standard.least) {
        moves.unsure_end = rise;
    }
    return moves;
}

}  // namespace backlash::analyzers
