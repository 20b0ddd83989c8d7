// Steps and creep in times that were measured apart, so that their noise can only be learnt from themselves.

#include <algorithm>
#include <cmath>

#include "analyzers/blame.hpp"
#include "analyzers/history/commit_levels.hpp"
#include "stats/change_points.hpp"
#include "stats/noise.hpp"
#include "stats/slow_end.hpp"

namespace backlash::analyzers {
namespace {

using stats::Segment;

double jump(const Segment& from, const Segment& to) {
    const double edge = static_cast<double>(std::max(from.from, to.from)) - 0.5;
    return to.at(edge) - from.at(edge);
}

class UnpairedDetector {
public:
    UnpairedDetector(const Series& levels, const Significance& significance)
        : raw_(levels),
          significance_(significance),
          noise_(std::max(stats::local_noise(levels), stats::least_noise)),
          calm_(stats::without_outliers(levels, noise_)) {
        constexpr int most_fits = 4;
        fit();
        for (int fits = 1; fits < most_fits && flatten_outliers(); ++fits) fit();
        unsmoothed_ = stats::calm_at_jumps(raw_, calm_);
    }

    LevelChanges find() const {
        constexpr std::size_t unsure_jumps_of_wandering = 3;  // two may be one slow spell
        constexpr double deviations_of_a_slow_end = 5;
        LevelChanges changes;
        Series rest = unsmoothed_;
        std::size_t unsure = 0;
        for (std::size_t i = 1; i < segments_.size(); ++i) {
            const Segment& left = segments_[i - 1];
            const Segment& right = segments_[i];
            const double size = jump(left, right);
            if (std::abs(size) < significance_.least || could_be_outliers(left, right) ||
                could_be_outliers(right, left)) {
                continue;
            }
            const stats::Estimate estimate = estimate_of_step(right.from);
            const double by_machine =
                stats::critical_t(chance_at_a_place(), HUGE_VAL) * std::sqrt(jumpiness(right.from));
            if (!estimate.is_beyond(significance_.least) || std::abs(size) < by_machine) {
                ++unsure;
                continue;
            }
            changes.sure.push_back(located(
                {.at = right.from, .size = size, .margin = std::abs(size / estimate.size) * estimate.margin},
                left, right));
            for (std::size_t point = right.from; point < rest.size(); ++point) rest[point] -= size;
        }
        if (const auto creep = creep_in(rest)) changes.sure.push_back(*creep);
        changes.wanders = unsure >= unsure_jumps_of_wandering;
        const double end = raw_.back() - fitted_.back();
        const auto slow = stats::find_slow_end(stats::differences_of(raw_, fitted_), 0, significance_.least,
                                               significance_.alpha);
        if (slow && (slow->is_sure || (slow->size >= std::log(beyond_any_noise) && !slow->has_rivals))) {
            const std::size_t at = raw_.size() - slow->points;
            changes.sure.push_back({false, at, at, at, slow->size, slow->margin});
        } else if (end >= std::max(significance_.least, deviations_of_a_slow_end * noise_)) {
            changes.unsure_end = end;
        }
        return changes;
    }

private:
    double chance_at_a_place() const { return significance_.alpha / static_cast<double>(raw_.size()); }

    void fit() {
        segments_ = stats::segments_of(calm_, noise_);
        fitted_ = stats::levels_of(segments_);
    }

    /// Whether this series has outliers so often that the segment may be a few of them in a row.
    bool could_be_outliers(const Segment& segment, const Segment& neighbour) const {
        constexpr std::size_t longest_run = 30;
        // The times of a true level agree, within a share of the jump or of the noise, and outliers do not.
        constexpr double agreeing_share = 0.15;
        constexpr double agreeing_deviations = 3;
        constexpr double halfway = 0.5;
        // Outliers were counted in few points, so their rate is taken generously.
        constexpr double generosity = 1.5;
        if (segment.length() > longest_run) return false;
        const double size = jump(neighbour, segment);
        const double agreeing = std::max(agreeing_share, agreeing_deviations * noise_ / std::abs(size));
        std::size_t within = 0;
        double elsewhere = 0;
        for (std::size_t point = 0; point < raw_.size(); ++point) {
            const double excess = (raw_[point] - fitted_[point]) / size;
            if (point >= segment.from && point < segment.to) {
                within += excess > -halfway && excess < agreeing ? 1 : 0;
            } else {
                elsewhere += excess > halfway ? 1 : 0;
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
        for (std::size_t i = 1; i < segments_.size(); ++i) {
            const bool is_left_shorter = segments_[i - 1].length() < segments_[i].length();
            const Segment& shorter = segments_[is_left_shorter ? i - 1 : i];
            const Segment& longer = segments_[is_left_shorter ? i : i - 1];
            if (std::abs(jump(longer, shorter)) < significance_.least ||
                !could_be_outliers(shorter, longer)) {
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
    /// machine whose speed jumps from day to day makes such differences all along the series, and each would
    /// pass for a step.
    double jumpiness(std::size_t cut) const {
        constexpr std::size_t fewest_windows = 25;
        constexpr std::size_t widest = 8;
        constexpr double allowance = 1.7;  // for the scatter of a variance from so few windows
        const std::size_t width = std::clamp<std::size_t>(calm_.size() / fewest_windows, 1, widest);
        const auto level_from = [&](std::size_t place) {
            return stats::mean(stats::slice(calm_, place, place + width));
        };
        Series differences;
        for (std::size_t place = width; place + width <= calm_.size(); ++place) {
            if (place + width > cut && place < cut + width) continue;
            differences.push_back(level_from(place) - level_from(place - width));
        }
        const double of_noise = 2 * noise_ * noise_ / static_cast<double>(width);
        return 2 * std::max(std::pow(stats::robust_deviation(differences), 2) - allowance * of_noise, 0.0);
    }

    /// From the commits around it, in which other changes count as noise unless the evidence is for them.
    stats::Estimate estimate_of_step(std::size_t cut) const {
        // More would only find how the machine differed between seasons.
        constexpr std::size_t reach = 100;
        // A partition also cuts where a walk has its longest strides, which then seems a row of levels.
        constexpr double price_of_another_step = 4;
        const std::size_t from = std::max(cut, reach) - reach;
        const Series values = stats::slice(unsmoothed_, from, std::min(cut + reach, calm_.size()));
        const auto shape = [&](SeriesShape kind, std::size_t before, std::size_t last) {
            return stats::Change{{}, kind, std::max(before, from) - from, last - from}.progress(
                values.size());
        };
        std::vector<Series> shapes;
        std::size_t knots = 1;
        for (const Segment& other : segments_) {
            if (other.to <= from + 1 || other.from + 1 >= from + values.size()) continue;
            if (other.slope != 0) shapes.push_back(shape(SeriesShape::ramp, other.from, other.to - 1));
            if (other.from <= from || other.from == cut) continue;
            shapes.push_back(shape(SeriesShape::step, other.from - 1, other.from));
            ++knots;
        }
        shapes.push_back(shape(SeriesShape::step, cut - 1, cut));
        const double chance = chance_at_a_place();
        const stats::Estimate alone = stats::estimate_change(values, {shapes.back()}, 1, chance);
        if (shapes.size() == 1) return alone;
        const stats::Estimate beside = stats::estimate_change(values, shapes, knots, chance);
        const double price = price_of_another_step * static_cast<double>(knots - 1);
        return beside.evidence - price > alone.evidence ? beside : alone;
    }

    /// Finds the points at which the step may have been, or that it was a short ramp.
    LevelChange located(LevelChange step, const Segment& left, const Segment& right) const {
        constexpr std::size_t reach = 20;
        const std::size_t from = std::max(left.from + reach, step.at) - reach;
        const std::size_t to = std::min(right.to, step.at + reach);
        if (left.slope == 0 && right.slope == 0 && to - from >= stats::fewest_for_change) {
            const auto near = stats::best_change(stats::slice(calm_, from, to), significance_.alpha);
            if (const std::size_t last = from + near.last; near.shape == SeriesShape::ramp) {
                return {true, from + near.last_before + 1, last, last, step.size, step.margin};
            }
        }
        return placed(step, raw_, noise_, {left, right}, from, to);
    }

    /// In what is left when the jumps are taken out.
    std::optional<LevelChange> creep_in(const Series& rest) const {
        constexpr std::size_t most_bins = 100;  // creep has no sharper ends
        const std::size_t count = std::min(rest.size(), most_bins);
        const auto start_of = [&](std::size_t bin) { return bin * rest.size() / count; };
        Series bins;
        for (std::size_t bin = 0; bin < count; ++bin) {
            bins.push_back(stats::mean(stats::slice(rest, start_of(bin), start_of(bin + 1))));
        }
        const stats::Change change = stats::best_change(bins, significance_.alpha);
        if (change.shape != SeriesShape::ramp || !change.is_beyond(significance_.least)) {
            return std::nullopt;
        }
        const std::size_t last = start_of(change.last + 1) - 1;
        return LevelChange{true, start_of(change.last_before) + 1, last, last, change.size, change.margin};
    }

    const Series& raw_;
    Significance significance_;
    double noise_;
    Series calm_;  // without outliers
    Series unsmoothed_;
    std::vector<Segment> segments_;
    Series fitted_;
};

}  // namespace

LevelChange placed(LevelChange step, const Series& levels, double noise,
                   const std::pair<Segment, Segment>& around, std::size_t from, std::size_t to) {
    // Twice the log likelihood, in which a point far from both levels speaks for neither.
    constexpr double worst_misfit = 12;
    constexpr double one_in_twenty = 6;
    const auto misfit = [&](const Segment& segment, std::size_t point) {
        return std::min(std::pow((levels[point] - segment.at(static_cast<double>(point))) / noise, 2),
                        worst_misfit);
    };
    const std::size_t first = from + 1;
    Series costs{0};  // of a step at first, first + 1...
    for (std::size_t point = first; point + 1 < to; ++point) {
        costs.push_back(costs.back() + misfit(around.first, point) - misfit(around.second, point));
    }
    const auto best = std::ranges::min_element(costs);
    step.first = step.at = step.last = first + static_cast<std::size_t>(best - costs.begin());
    for (std::size_t i = 0; i < costs.size(); ++i) {
        if (costs[i] > *best + one_in_twenty) continue;
        step.first = std::min(step.first, first + i);
        step.last = std::max(step.last, first + i);
    }
    return step;
}

LevelChanges changes_in_unpaired(const Series& levels, const Significance& significance) {
    if (levels.size() >= 2 * stats::shortest_level) return UnpairedDetector(levels, significance).find();
    // Too few to know the noise by. The last level must be far above all that came before it.
    LevelChanges changes;
    for (std::size_t at = 1; at < levels.size(); ++at) {
        const Series before = stats::slice(levels, 0, at);
        const Series after = stats::slice(levels, at, levels.size());
        if (std::ranges::min(after) - std::ranges::max(before) <
            std::max(std::log(beyond_any_noise), significance.least)) {
            continue;
        }
        changes.sure.push_back({false, at, at, at, stats::median(after) - stats::median(before)});
        return changes;
    }
    if (const double rise = levels.empty() ? 0 : levels.back() - levels.front();
        rise >= 2 * significance.least) {
        changes.unsure_end = rise;
    }
    return changes;
}

}  // namespace backlash::analyzers
