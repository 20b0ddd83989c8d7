// Steps and creep in times that were measured apart, so that their noise can only be learnt from themselves.

#include <algorithm>
#include <cmath>

#include "analyzers/history/commit_levels.hpp"
#include "stats/change_points.hpp"
#include "stats/noise.hpp"

namespace backlash::analyzers {
namespace {

/// No clock is steadier, though a rounded or made-up series may seem so.
constexpr double least_noise = 5e-4;
/// A longer ramp has no level on either side to be held against, and is judged as creep of the whole series.
constexpr std::size_t longest_jump = 20;

/// The points from `from` up to, but without, `to`.
struct Segment {
    std::size_t from = 0;
    std::size_t to = 0;

    std::size_t length() const { return to - from; }
};

/// A step or a short ramp, between the segments that reach to the next ones.
struct Jump : stats::Change {
    Segment before;
    Segment after;
};

class UnpairedDetector {
public:
    UnpairedDetector(const Series& levels, const Significance& significance)
        : raw_(levels),
          significance_(significance),
          noise_(std::max(stats::local_noise(levels), least_noise)),
          calm_(stats::without_outliers(levels, noise_)) {
        constexpr int most_fits = 4;
        fit();
        for (int fits = 1; fits < most_fits && flatten_outliers(); ++fits) fit();
    }

    LevelChanges find() const {
        constexpr std::size_t unsure_jumps_of_wandering = 3;  // two may be one slow spell
        constexpr double deviations_of_a_slow_end = 5;
        LevelChanges changes;
        Series rest = calm_;
        std::size_t unsure = 0;
        for (const Jump& jump : jumps_) {
            if (std::abs(jump.size) < significance_.least || could_be_outliers(jump.before, -jump.size) ||
                could_be_outliers(jump.after, jump.size)) {
                continue;
            }
            const double margin = margin_of(jump);
            if (std::abs(jump.size) < margin) {
                ++unsure;
                continue;
            }
            changes.sure.push_back(located(jump, margin));
            for (std::size_t point = 0; point < rest.size(); ++point)
                rest[point] -= jump.size * jump.progress(point);
        }
        if (const auto creep = creep_in(rest)) changes.sure.push_back(*creep);
        changes.wanders = unsure >= unsure_jumps_of_wandering;
        const double end = raw_.back() - fit_.levels.back();
        if (end >= std::max(significance_.least, deviations_of_a_slow_end * noise_)) changes.unsure_end = end;
        return changes;
    }

private:
    void fit() {
        fit_ = stats::fit_all_changes(calm_, noise_);
        jumps_.clear();
        for (const stats::Change& change : fit_.changes) {
            const std::size_t start = jumps_.empty() ? 0 : jumps_.back().last;
            const bool has_levels = change.last_before + 1 >= start + stats::shortest_level &&
                                    change.last + stats::shortest_level <= raw_.size();
            if (change.shape == SeriesShape::ramp &&
                (!has_levels || change.last - change.last_before > longest_jump))
                continue;
            // A step within a short ramp is the jump there.
            if (change.last_before < start) jumps_.pop_back();
            jumps_.push_back({change,
                              {jumps_.empty() ? 0 : jumps_.back().last, change.last_before + 1},
                              {change.last, raw_.size()}});
        }
        for (std::size_t i = 1; i < jumps_.size(); ++i) jumps_[i - 1].after = jumps_[i].before;
    }

    /// Whether this series has outliers so often that a segment, which lies `size` from its neighbour, may be
    /// a few of them in a row.
    bool could_be_outliers(const Segment& segment, double size) const {
        constexpr std::size_t longest_run = 30;
        // The times of a true level agree, within a share of the jump or three deviations, and outliers do
        // not.
        constexpr double agreeing_share = 0.15;
        // Outliers were counted in few points, so their rate is taken generously.
        constexpr double generosity = 1.5;
        if (segment.length() > longest_run) return false;
        const double agreeing = std::max(agreeing_share, 3 * noise_ / std::abs(size));
        std::size_t within = 0;
        double elsewhere = 0;
        for (std::size_t point = 0; point < raw_.size(); ++point) {
            const double excess = (raw_[point] - fit_.levels[point]) / size;
            if (point >= segment.from && point < segment.to) {
                within += excess > -0.5 && excess < agreeing ? 1 : 0;
            } else {
                elsewhere += excess > 0.5 ? 1 : 0;
            }
        }
        const double rate =
            (generosity * elsewhere + 0.5) / static_cast<double>(raw_.size() - segment.length() + 2);
        const bool is_at_an_end = segment.from == 0 || segment.to == raw_.size();
        const auto places = static_cast<double>(is_at_an_end ? 1 : raw_.size());
        return places * stats::chance_of_at_least(within, segment.length(), std::min(rate, 1.0)) >
               significance_.alpha;
    }

    /// Gives whether there were any.
    bool flatten_outliers() {
        bool found = false;
        for (const Jump& jump : jumps_) {
            const bool is_before = jump.before.length() < jump.after.length();
            const Segment& shorter = is_before ? jump.before : jump.after;
            if (std::abs(jump.size) < significance_.least ||
                !could_be_outliers(shorter, is_before ? -jump.size : jump.size))
                continue;
            for (std::size_t point = std::min(shorter.from, jump.last_before + 1);
                 point < std::max(shorter.to, jump.last); ++point) {
                calm_[point] = fit_.levels[is_before ? jump.last : jump.last_before];
            }
            found = true;
        }
        return found;
    }

    /// The variance of a difference of neighbouring windows that independent noise does not explain. A
    /// machine whose speed changes from day to day makes such differences all along the series.
    double wandering(const Jump& jump, double variance) const {
        constexpr std::size_t fewest_windows = 25;
        constexpr std::size_t widest = 8;
        constexpr double allowance = 1.7;  // for the scatter of a variance from so few windows
        const std::size_t width = std::clamp<std::size_t>(calm_.size() / fewest_windows, 1, widest);
        Series differences;
        for (std::size_t place = width; place + width <= calm_.size(); ++place) {
            if (place + width > jump.last_before + 1 && place < jump.last + width) continue;
            double sum = 0;
            for (std::size_t i = 0; i < width; ++i) sum += calm_[place + i] - calm_[place - width + i];
            differences.push_back(sum / static_cast<double>(width));
        }
        const double of_noise = 2 * variance / static_cast<double>(width);
        return 2 * std::max(std::pow(stats::robust_deviation(differences), 2) - allowance * of_noise, 0.0);
    }

    /// The variance of the segment's level at its end, for noise of variance 1.
    double uncertainty_of(const Segment& segment) const {
        // More would only find how the machine differed between seasons.
        constexpr std::size_t most_points = 40;
        constexpr double of_a_line = 4;  // the end of a fitted line, against a mean
        const bool slopes = std::ranges::any_of(fit_.changes, [&](const stats::Change& change) {
            return change.shape == SeriesShape::ramp && change.last_before + 1 < segment.to &&
                   change.last > segment.from;
        });
        return (slopes ? of_a_line : 1) / static_cast<double>(std::min(segment.length(), most_points));
    }

    double margin_of(const Jump& jump) const {
        constexpr double least_share_of_noise = 0.8;  // smaller residuals come of overfitting
        constexpr double most_correlation = 0.9;      // more is wandering, which is counted apart
        const auto count = static_cast<double>(raw_.size());
        const auto parameters = static_cast<double>(2 * fit_.changes.size());  // a place and a size
        Series residuals = calm_;
        for (std::size_t point = 0; point < raw_.size(); ++point) residuals[point] -= fit_.levels[point];
        const double freedom = std::max(count - parameters, 2.0);
        const double variance =
            std::max(stats::sum_of_squares(residuals) / freedom, std::pow(least_share_of_noise * noise_, 2));
        const double correlation =
            std::min(stats::serial_correlation(residuals, parameters + 2), most_correlation);
        const double of_jump = variance * (uncertainty_of(jump.before) + uncertainty_of(jump.after)) *
                               (1 + correlation) / (1 - correlation);
        return stats::critical_t(significance_.alpha / count, freedom) *
               std::sqrt(of_jump + wandering(jump, variance));
    }

    /// Finds the points at which a step may have been.
    LevelChange located(const Jump& jump, double margin) const {
        if (jump.shape == SeriesShape::ramp)
            return {true, jump.last_before + 1, jump.last, jump.last, jump.size, margin};
        // Twice the log likelihood, in which a point far from both levels speaks for neither.
        constexpr double worst_misfit = 12;
        constexpr double one_in_twenty = 6;
        const auto misfit = [&](std::size_t point, double progress) {
            const double level = fit_.levels[point] + (progress - jump.progress(point)) * jump.size;
            return std::min(std::pow((raw_[point] - level) / noise_, 2), worst_misfit);
        };
        const std::size_t first = std::max(jump.before.from + longest_jump, jump.last) - longest_jump + 1;
        Series costs{0};  // of a step at first, first + 1...
        for (std::size_t point = first; point + 1 < std::min(jump.after.to, jump.last + longest_jump);
             ++point) {
            costs.push_back(costs.back() + misfit(point, 0) - misfit(point, 1));
        }
        const auto best = std::ranges::min_element(costs);
        const std::size_t at = first + static_cast<std::size_t>(best - costs.begin());
        LevelChange step{false, at, at, at, jump.size, margin};
        for (std::size_t i = 0; i < costs.size(); ++i) {
            if (costs[i] > *best + one_in_twenty) continue;
            step.first = std::min(step.first, first + i);
            step.last = std::max(step.last, first + i);
        }
        return step;
    }

    /// In what is left when the jumps are taken out.
    std::optional<LevelChange> creep_in(const Series& rest) const {
        constexpr std::size_t most_bins = 100;  // creep has no sharper ends
        const std::size_t count = std::min(rest.size(), most_bins);
        const auto start_of = [&](std::size_t bin) { return bin * rest.size() / count; };
        Series bins;
        for (std::size_t bin = 0; bin < count; ++bin)
            bins.push_back(stats::mean(stats::slice(rest, start_of(bin), start_of(bin + 1))));
        const stats::Change change =
            stats::best_change(bins, stats::Transients::excluded, significance_.alpha);
        if (change.shape != SeriesShape::ramp ||
            std::abs(change.size) < std::max(significance_.least, change.margin)) {
            return std::nullopt;
        }
        const std::size_t last = start_of(change.last + 1) - 1;
        return LevelChange{true, start_of(change.last_before) + 1, last, last, change.size, change.margin};
    }

    const Series& raw_;
    Significance significance_;
    double noise_;
    Series calm_;  // without outliers
    stats::ChangeFit fit_;
    std::vector<Jump> jumps_;
};

}  // namespace

LevelChanges changes_in_unpaired(const Series& levels, const Significance& significance) {
    if (levels.size() >= 2 * stats::shortest_level) return UnpairedDetector(levels, significance).find();
    LevelChanges changes;
    if (const double rise = levels.empty() ? 0 : levels.back() - levels.front();
        rise >= 2 * significance.least) {
        changes.unsure_end = rise;
    }
    return changes;
}

}  // namespace backlash::analyzers
