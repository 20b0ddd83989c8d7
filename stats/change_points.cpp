#include "stats/change_points.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "stats/intervals.hpp"
#include "stats/noise.hpp"

namespace backlash::stats {
namespace {

/// The sum of some values, each times a change's progress, in constant time.
class RunningSums {
public:
    explicit RunningSums(const Series& values) {
        for (std::size_t i = 0; i < values.size(); ++i) {
            sums_.push_back(sums_.back() + values[i]);
            moments_.push_back(moments_.back() + values[i] * static_cast<double>(i));
        }
    }

    double along(const Change& change) const {
        const std::size_t from = change.last_before + 1;
        const std::size_t to = change.last + 1;
        const double within = sums_[to] - sums_[from];
        if (change.shape == SeriesShape::transient) return within;
        const double moment =
            moments_[to] - moments_[from] - static_cast<double>(change.last_before) * within;
        return moment / static_cast<double>(to - from) + sums_.back() - sums_[to];
    }

private:
    Series sums_{0};
    Series moments_{0};
};

struct ScoredChange : Change {
    double explained = 0;  // of the sum of squares
    double leverage = 1;   // the sum of squares of its progress that the model cannot mimic
};

/// The least-squares fit of a level and of changes at given places, and the search for one more.
class Model {
public:
    Model(const Series& values, const std::vector<Change>& changes)
        : count_(values.size()), changes_(changes), residuals_(values) {
        add_direction(Series(count_, 1));
        for (const Change& change : changes) {
            Series progress(count_);
            for (std::size_t i = 0; i < count_; ++i) progress[i] = change.progress(i);
            add_direction(std::move(progress));
        }
        residual_sums_ = RunningSums(residuals_);
    }

    const Series& residuals() const { return residuals_; }

    /// The leverage of the last level less the first.
    double leverage_of_ends() const {
        double variance = 0;
        for (const Series& direction : directions_)
            variance += std::pow(direction.back() - direction.front(), 2);
        return 1 / variance;
    }

    /// What one more change would explain.
    ScoredChange score(const Change& change) const {
        const auto length = static_cast<double>(change.last - change.last_before);
        double leverage = change.shape == SeriesShape::transient
                              ? length
                              : (length + 1) * (2 * length + 1) / (6 * length) +
                                    static_cast<double>(count_ - change.last - 1);
        for (const RunningSums& direction : direction_sums_) {
            const double mimicked = direction.along(change);
            leverage -= mimicked * mimicked;
        }
        ScoredChange scored{change};
        if (leverage < least_leverage) return scored;
        const double product = residual_sums_.along(change);
        scored.size = product / leverage;
        scored.explained = scored.size * product;
        scored.leverage = leverage;
        return scored;
    }

    /// Every pair of ends would take time in the square of the points. So it tries a ladder of lengths, each
    /// at places a quarter of itself apart, and then moves the ends of the best while that helps.
    ScoredChange best_of_shape(SeriesShape shape) const {
        constexpr std::size_t reach = 6;
        ScoredChange best;
        const auto offer = [&](std::size_t last_before, std::size_t last) {
            if (!is_allowed({shape, last_before, last})) return;
            if (const ScoredChange scored = score({shape, last_before, last});
                scored.explained >= best.explained)
                best = scored;
        };
        if (shape == SeriesShape::step) {
            for (std::size_t last = 1; last < count_; ++last) offer(last - 1, last);
            return best;
        }
        for (std::size_t length = shortest_level; length < count_; length += length / 2) {
            for (std::size_t last = length; last < count_; last += (length + 3) / 4)
                offer(last - length, last);
        }
        for (ScoredChange centre; best.explained > centre.explained;) {
            centre = best;
            for (std::size_t before = std::max(centre.last_before, reach) - reach;
                 before <= centre.last_before + reach; ++before) {
                for (std::size_t last = std::max(centre.last, reach) - reach; last <= centre.last + reach;
                     ++last)
                    offer(before, last);
            }
        }
        return best;
    }

private:
    /// Less is rounding: the model has that change already.
    static constexpr double least_leverage = 1e-6;

    /// Gram and Schmidt's way.
    void add_direction(Series direction) {
        const auto remove = [](const Series& unit, Series& from) {
            const double amount = std::inner_product(unit.begin(), unit.end(), from.begin(), 0.0);
            for (std::size_t i = 0; i < from.size(); ++i) from[i] -= amount * unit[i];
        };
        for (const Series& earlier : directions_) remove(earlier, direction);
        const double norm = std::sqrt(std::max(sum_of_squares(direction), least_leverage));
        for (double& value : direction) value /= norm;
        remove(direction, residuals_);
        direction_sums_.emplace_back(direction);
        directions_.push_back(std::move(direction));
    }

    /// Whether a jump to this point leaves a level on either side.
    bool has_room(std::size_t point) const {
        return point >= shortest_level && point + shortest_level <= count_ &&
               std::ranges::none_of(changes_, [&](const Change& other) {
                   return other.shape == SeriesShape::step && point + shortest_level > other.last &&
                          point < other.last + shortest_level;
               });
    }

    bool is_allowed(const Change& change) const {
        if (change.shape == SeriesShape::step) return has_room(change.last);
        if (change.last < change.last_before + shortest_level || change.last >= count_) return false;
        return change.shape == SeriesShape::ramp ||
               (has_room(change.last_before + 1) && has_room(change.last + 1));
    }

    std::size_t count_;
    std::vector<Change> changes_;
    Series residuals_;
    std::vector<Series> directions_;  // orthonormal
    std::vector<RunningSums> direction_sums_;
    RunningSums residual_sums_{Series()};
};

/// The margin of a size whose leverage is 1.
double unit_margin(double variance, std::size_t points, std::size_t changes, double chance) {
    constexpr double independent_places = 100;  // that the search amounts to, by simulation
    const double freedom =
        static_cast<double>(points) - 1 - parameters_of_a_change * static_cast<double>(changes);
    return critical_t(chance / independent_places, std::max(freedom, 1.0)) * std::sqrt(variance);
}

ScoredChange best_beside(const Series& values, std::vector<Change> others, Transients transients,
                         double chance = chance_of_a_false_change) {
    // A richer shape must explain this many times the noise's variance more than a simpler one.
    constexpr double price_of_richer_shape = 8;
    const Model model(values, others);
    const ScoredChange step = model.best_of_shape(SeriesShape::step);
    const ScoredChange ramp = model.best_of_shape(SeriesShape::ramp);
    const ScoredChange transient =
        transients == Transients::allowed ? model.best_of_shape(SeriesShape::transient) : ScoredChange{};

    others.push_back(std::ranges::max(std::array{step, ramp, transient}, {}, &ScoredChange::explained));
    const double variance = long_run_variance(Model(values, others).residuals(), others.size());
    // Between a step and a ramp it is the misfit that is in question, which must not count as wandering.
    const double price = price_of_richer_shape * std::min(variance, std::pow(2 * local_noise(values), 2));
    ScoredChange chosen = ramp.explained > step.explained + price ? ramp : step;
    if (transient.explained > chosen.explained + price) chosen = transient;
    chosen.margin = unit_margin(variance, values.size(), others.size(), chance) / std::sqrt(chosen.leverage);
    return chosen;
}

std::vector<Change> all_but(std::vector<Change> changes, std::size_t index) {
    changes.erase(changes.begin() + static_cast<std::ptrdiff_t>(index));
    return changes;
}

/// A change that was found alone stood in for several, so each is searched for again beside the others.
void search_again(const Series& values, std::vector<Change>& changes, double price) {
    constexpr int most_rounds = 4;
    bool has_moved = changes.size() > 1;
    for (int round = 0; round < most_rounds && has_moved; ++round) {
        has_moved = false;
        for (std::size_t left = changes.size(); left > 0; --left) {
            const Change old = changes.front();
            changes.erase(changes.begin());
            const ScoredChange found = best_beside(values, changes, Transients::excluded);
            if (found.explained > price) changes.push_back(found);
            has_moved = has_moved || found.last_before != old.last_before || found.last != old.last;
        }
    }
}

ChangeFit fit_at_price(const Series& values, double price, std::size_t most) {
    std::vector<Change> changes;
    for (std::size_t tries = 0;
         tries < 2 * most && changes.size() < most && values.size() >= 2 * shortest_level; ++tries) {
        const ScoredChange found = best_beside(values, changes, Transients::allowed);
        if (found.explained <= price) break;
        if (found.shape == SeriesShape::transient) {
            changes.push_back({SeriesShape::step, found.last_before, found.last_before + 1});
            changes.push_back({SeriesShape::step, found.last, found.last + 1});
        } else {
            changes.push_back(found);
        }
        search_again(values, changes, price);
    }
    std::ranges::sort(changes, {}, &Change::last_before);
    ChangeFit fit{changes, levels_with(values, changes)};
    if (changes.empty()) return fit;

    const Model model(values, changes);
    const double margin = unit_margin(long_run_variance(model.residuals(), changes.size()), values.size(),
                                      changes.size(), chance_of_a_false_change);
    fit.margin = margin / std::sqrt(model.leverage_of_ends());
    for (std::size_t i = 0; i < changes.size(); ++i) {
        const ScoredChange scored = Model(values, all_but(changes, i)).score(changes[i]);
        fit.changes[i].size = scored.size;
        fit.changes[i].margin = margin / std::sqrt(scored.leverage);
    }
    return fit;
}

/// Binary segmentation. A joint fit takes time in the cube of its changes, and the sides of a step are
/// independent.
ChangeFit fit_in_parts(const Series& values, double price) {
    constexpr std::size_t most_at_once = 4;
    ChangeFit whole = fit_at_price(values, price, most_at_once);
    if (whole.changes.size() < most_at_once) return whole;
    const Change largest = std::ranges::max(whole.changes, {}, [](const Change& change) {
        return change.shape == SeriesShape::step ? std::abs(change.size) : 0;
    });
    const std::size_t cut = largest.shape == SeriesShape::step ? largest.last : values.size() / 2;
    ChangeFit fit = fit_in_parts(slice(values, 0, cut), price);
    const ChangeFit rest = fit_in_parts(slice(values, cut, values.size()), price);
    fit.changes.push_back({SeriesShape::step, cut - 1, cut, rest.levels.front() - fit.levels.back()});
    for (const Change& change : rest.changes) {
        fit.changes.push_back({change.shape, cut + change.last_before, cut + change.last, change.size});
    }
    fit.levels.insert(fit.levels.end(), rest.levels.begin(), rest.levels.end());
    return fit;
}

/// Schwarz's criterion, raised for short series, whose noise is poorly known.
double price_of_a_change(std::size_t points, double noise) {
    constexpr std::size_t extra_points = 10;
    constexpr double least_noise = 1e-5;  // above rounding
    return parameters_of_a_change * std::log(points + extra_points) *
           std::pow(std::max(noise, least_noise), 2);
}

}  // namespace

double Change::progress(std::size_t point) const {
    if (point <= last_before) return 0;
    if (shape == SeriesShape::transient) return point <= last ? 1 : 0;
    return point >= last ? 1
                         : static_cast<double>(point - last_before) / static_cast<double>(last - last_before);
}

Change best_change(const Series& values, Transients transients, double chance) {
    return best_beside(values, {}, transients, chance);
}

ChangeFit fit_changes(const Series& values, double noise, std::size_t most) {
    return fit_at_price(values, price_of_a_change(values.size(), noise), most);
}

ChangeFit fit_all_changes(const Series& values, double noise) {
    return fit_in_parts(values, price_of_a_change(values.size(), noise));
}

Series levels_with(const Series& values, const std::vector<Change>& changes) {
    Series levels = Model(values, changes).residuals();
    for (std::size_t i = 0; i < levels.size(); ++i) levels[i] = values[i] - levels[i];
    return levels;
}

}  // namespace backlash::stats
