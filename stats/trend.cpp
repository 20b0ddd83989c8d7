#include "stats/trend.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>
#include <utility>

#include "stats/noise.hpp"
#include "stats/period.hpp"
#include "stats/slow_end.hpp"
#include "stats/spells.hpp"
#include "stats/stages.hpp"
#include "stats/warmup.hpp"

namespace backlash::stats {
namespace {

/// Fewer show only what is far beyond the noise.
constexpr std::size_t fewest_points = 8;
/// More points tell no more about a shape.
constexpr std::size_t most_bins = 256;
/// Short cycles vanish in bins, so they are looked for in this many of the last points.
constexpr std::size_t points_for_short_cycles = 2048;

/// Log times from a point on, without spikes. Those of a long series are the medians of bins of equal width.
struct Bins {
    Series logs;
    std::vector<std::size_t> starts;  // the first point of each
};

Bins binned(const Series& positions, const Series& logs, std::size_t first) {
    const double width = (positions.back() - positions[first]) / most_bins;
    const auto bin_of = [&](std::size_t point) {
        if (logs.size() - first <= most_bins) return point;
        return std::min(static_cast<std::size_t>((positions[point] - positions[first]) / width),
                        most_bins - 1);
    };
    Bins bins;
    for (std::size_t start = first, next = first + 1; next <= logs.size(); ++next) {
        if (next < logs.size() && bin_of(next) == bin_of(start)) continue;
        bins.logs.push_back(median(slice(logs, start, next)));
        bins.starts.push_back(std::exchange(start, next));
    }
    if (bins.logs.size() >= fewest_points) {
        bins.logs = with_sharp_steps(calm_at_jumps(bins.logs, without_spikes(bins.logs)));
    }
    return bins;
}

Ratio ratio_of(const Estimate& change) {
    return std::exp(change.margin) > widest_bound ? Ratio{std::exp(change.size)}
                                                  : ratio_from_log(change.size, change.margin);
}

class TrendFinder {
public:
    TrendFinder(const Series& positions, const Series& times, double threshold, double chance)
        : positions_(positions),
          logs_(logarithms(times)),
          least_(std::log1p(threshold)),
          chance_(chance),
          bins_(binned(positions, logs_, slow_start(times))) {
        while (const auto end = end_of_fall()) bins_ = binned(positions, logs_, *end);
    }

    Trend find() const {
        if (values().size() < fewest_for_change) return settled() > 0 && !is_short() ? level() : Trend{};
        const auto spell = best_transient(values(), chance_);
        const Course course = lasting_course(spell);
        const bool is_spell = spell && spell->evidence > course.evidence;
        const bool is_real = !is_spell &&
                             course.is_beyond(is_short() ? std::max(least_, far_beyond_noise) : least_) &&
                             (course.size < 0 || !comes_and_goes(logs_, rise_of(course)));
        const Series levels = is_real ? course.levels : Series(values().size(), median(values()));
        const auto end = slow_end(levels);
        if (end && end->is_sure && (!is_real || end->size > course.size)) return trend_of(*end, levels);
        if (is_real && course.size > 0) return trend_of(course);
        if (is_short()) return {};

        Trend trend = level();
        Series rest = values();
        if (is_real) {
            trend = is_early(course) ? level(bins_.starts[course.stages.back().last], levels.back())
                                     : trend_of(course);
            rest = differences_of(rest, levels);
        } else if (const auto cycle = periodic()) {
            trend = *cycle;
        } else if (is_spell && spell->is_beyond(least_)) {
            const Course around = course_of(values(), *spell);
            trend = trend_of(around);
            rest = differences_of(rest, around.levels);
        }
        return bounded(std::move(trend), rest, course, end);
    }

    Trend guess() const {
        if (is_short() || values().size() < fewest_for_change) return {};
        const auto spell = best_transient(values(), chance_);
        Course course = best_course(values(), least_, chance_);
        if (spell && spell->evidence > course.evidence) course = course_of(values(), *spell);
        return std::abs(course.size) >= least_ ? trend_of(course) : level();
    }

private:
    const Series& values() const { return bins_.logs; }
    std::size_t settled() const { return bins_.starts.front(); }
    bool is_short() const { return logs_.size() < fewest_points; }

    /// The first points, where they are slower than those that follow them. They are never held against the
    /// end, which may be slower than any warm-up.
    std::size_t slow_start(const Series& times) const {
        constexpr std::size_t longest_look = 64;
        // Where a warm-up has begun, less shows that it goes on.
        constexpr double deviations_of_its_tail = 2;
        std::size_t length = 0;
        for (double deviations = clear_of_noise; length < longest_look; deviations = deviations_of_its_tail) {
            const Series rest = slice(times, length, std::min(length + longest_look, times.size()));
            const double tolerance = std::expm1(std::max(least_, deviations * local_noise(logarithms(rest))));
            std::size_t more = 0;
            for (std::size_t look = fewest_for_warmup; look <= longest_look; look *= 2) {
                more = std::max(more, warmup_length(slice(rest, 0, std::min(look, rest.size())), tolerance));
            }
            if (more == 0) break;
            length += more;
        }
        return length;
    }

    /// A further stage of the warm-up: an early, large fall to the lowest level.
    std::optional<std::size_t> end_of_fall() const {
        if (values().size() < fewest_for_change) return std::nullopt;
        const Series levels = levels_of(segments_of(values(), std::max(local_noise(values()), least_noise)));
        const auto lowest =
            static_cast<std::size_t>(levels.rend() - std::min_element(levels.rbegin(), levels.rend()));
        // After a fall of less than about that, a rise may be just the machine's way back.
        constexpr double least_fall = 0.9 * far_beyond_noise;
        if (lowest < fewest_for_change || levels.front() - levels[lowest - 1] < least_fall) {
            return std::nullopt;
        }
        // A ramp may start from the lowest level at once, and the fall needs its foot.
        const double foot = std::lerp(levels[lowest - 1], levels.front(), 0.1);
        const auto beyond = std::find_if(levels.begin() + static_cast<std::ptrdiff_t>(lowest), levels.end(),
                                         [&](double level) { return level > foot; });
        const Course fall = best_course(slice(values(), 0, static_cast<std::size_t>(beyond - levels.begin())),
                                        least_, chance_);
        const bool is_stage = fall.size < 0 && fall.is_beyond(least_) && is_early(fall);
        return is_stage ? std::optional(bins_.starts[fall.stages.back().last]) : std::nullopt;
    }

    /// It begins at once, or is over by the middle.
    bool is_early(const Course& fall) const {
        return fall.stages.front().last_before <= values().size() / 10 ||
               bins_.starts[fall.stages.back().last] <= logs_.size() / 2;
    }

    /// A long pause must not hide a much smaller change that lasts.
    Course lasting_course(const std::optional<Change>& spell) const {
        constexpr double much_smaller = 0.5;
        Course course = best_course(values(), least_, chance_);
        if (!spell || spell->size < least_ || spell->evidence < course.evidence) return course;
        const Series before = slice(values(), 0, spell->last_before + 1);
        const double excess = median(slice(values(), before.size(), spell->last + 1)) - median(before);
        Series rest = values();
        for (std::size_t bin = before.size(); bin <= spell->last; ++bin) rest[bin] -= excess;
        Course beside = best_course(without_spikes(rest), least_, chance_);
        return beside.is_beyond(least_) && std::abs(beside.size) <= much_smaller * excess ? beside : course;
    }

    Rise rise_of(const Course& course) const {
        return {settled(), bins_.starts[course.stages.front().last_before],
                bins_.starts[course.stages.back().last], course.levels.front(), course.size};
    }

    std::optional<SlowEnd> slow_end(const Series& levels) const {
        Series residuals;
        for (std::size_t point = settled(), bin = 0; point < logs_.size(); ++point) {
            if (bin + 1 < levels.size() && point == bins_.starts[bin + 1]) ++bin;
            residuals.push_back(logs_[point] - levels[bin]);
        }
        return find_slow_end(residuals, logs_.size() - bins_.starts.end()[-shortest_level], least_, chance_);
    }

    /// Gives a trend without a slowdown its bound, or its doubt. `rest` is what its shape leaves.
    Trend bounded(Trend trend, const Series& rest, const Course& course,
                  const std::optional<SlowEnd>& end) const {
        const Estimate bound =
            largest_unseen(rest, trend.shape == SeriesShape::transient ? Estimate{} : Estimate(course));
        if (trend.shape == SeriesShape::steady) trend.ratio = ratio_of(bound);
        if (end) {
            trend.possible = {logs_.size() - end->points, std::exp(end->size)};
        } else if (may_have_slowed(bound)) {
            trend.possible = {bins_.starts[course.size > 0 ? course.onset : 0], std::exp(bound.size)};
        } else if (const double most = std::exp(std::max(bound.size, 0.0) + bound.margin);
                   most < widest_bound) {
            trend.none_above = most;
        }
        return trend;
    }

    /// The rise along a straight line, unless the best change stands out too much to be left aside.
    Estimate largest_unseen(const Series& rest, const Estimate& best) const {
        constexpr double nearly_sure = 0.7;
        constexpr double most_of_it = 0.6;
        const Change line{.shape = SeriesShape::ramp, .last = rest.size() - 1};
        const Estimate rise = estimate_change(rest, {line.progress(rest.size())}, 0, chance_);
        return best.size > std::max(nearly_sure * best.margin, most_of_it * rise.size) ? best : rise;
    }

    bool may_have_slowed(const Estimate& rise) const {
        constexpr double notable = 0.182;  // the logarithm of 1.2
        return rise.size >= std::min(std::max(least_, rise.margin), std::max(notable, least_ / 2));
    }

    /// Steady, or a warm-up up to that point and nothing else.
    Trend level(std::size_t from, double log) const {
        const double time = std::exp(log);
        Trend trend{.shape = SeriesShape::steady, .settled = from, .fit = {{from, time}}};
        if (from + 1 < logs_.size()) trend.fit.push_back({logs_.size() - 1, time});
        // The first points may have been no more than a swing of the noise.
        if (from == 0 || std::ranges::max(slice(logs_, 0, from)) < log + least_) {
            trend.settled = 0;
            return trend;
        }
        const double first = std::exp(logs_.front());
        trend.shape = SeriesShape::warmup;
        trend.end = from;
        trend.ratio = {time / first};
        trend.fit.insert(trend.fit.begin(), {0, first});
        return trend;
    }

    Trend level() const { return level(settled(), median(values())); }

    std::vector<Corner> corners_of(const Course& course) const {
        constexpr std::size_t pieces_of_a_ramp = 8;  // so that it looks the same on any scale
        std::set<std::size_t> bins{0};
        for (const Change& change : course.stages) {
            const std::size_t length = change.last - change.last_before;
            bins.insert({change.last_before, change.last});
            if (change.shape == SeriesShape::transient) {
                bins.insert({change.last_before + 1, change.last + 1});
            }
            for (std::size_t piece = 1; change.shape == SeriesShape::ramp && piece < pieces_of_a_ramp;
                 ++piece) {
                bins.insert(change.last_before + length * piece / pieces_of_a_ramp);
            }
        }
        std::vector<Corner> corners;
        corners.reserve(bins.size() + 1);
        for (const std::size_t bin : bins) {
            corners.push_back({bins_.starts[bin], std::exp(course.levels[bin])});
        }
        if (corners.back().point + 1 < logs_.size()) corners.push_back({logs_.size() - 1, 0});
        corners.back().time = std::exp(course.levels.back());
        return corners;
    }

    Trend trend_of(const Course& course) const {
        // Ramps that follow each other are one that bends.
        std::size_t stages = 1;
        for (std::size_t i = 1; i < course.stages.size(); ++i) {
            const auto& [one, next] = std::tie(course.stages[i - 1], course.stages[i]);
            const bool bends =
                one.shape == SeriesShape::ramp && next.shape == one.shape && next.last_before == one.last + 1;
            stages += bends ? 0 : 1;
        }
        const auto magnitude = [](const Change& stage) { return std::abs(stage.size); };
        const std::size_t last = course.stages.back().last;
        return {.shape = std::ranges::max(course.stages, {}, magnitude).shape,
                .onset = bins_.starts[course.onset],
                .end = last + 1 == values().size() ? logs_.size() - 1 : bins_.starts[last],
                .ratio = ratio_of(course),
                .settled = settled(),
                .stages = stages,
                .fit = corners_of(course)};
    }

    Trend trend_of(const SlowEnd& end, const Series& levels) const {
        const std::size_t onset = logs_.size() - end.points;
        const double early = std::exp(levels.back());
        const double late = early * std::exp(end.size);
        return {.shape = SeriesShape::step,
                .onset = onset,
                .end = onset,
                .ratio = ratio_of(end),
                .settled = settled(),
                .stages = 1,
                .fit = {{settled(), early}, {onset - 1, early}, {onset, late}, {logs_.size() - 1, late}}};
    }

    std::optional<Trend> periodic_in(const Series& logs, std::size_t first_point) const {
        const auto cycle = find_cycle(logs);
        if (!cycle || cycle->height < least_) return std::nullopt;
        const double spacing =
            (positions_.back() - positions_[first_point]) / static_cast<double>(logs.size() - 1);
        const double time = std::exp(median(values()));
        return Trend{.shape = SeriesShape::periodic,
                     .ratio = {std::exp(cycle->height)},
                     .settled = settled(),
                     .period = static_cast<double>(cycle->points) * spacing,
                     .fit = {{settled(), time}, {logs_.size() - 1, time}}};
    }

    std::optional<Trend> periodic() const {
        const std::size_t first =
            std::max(settled(), logs_.size() - std::min(logs_.size(), points_for_short_cycles));
        const auto in_points = periodic_in(slice(logs_, first, logs_.size()), first);
        return in_points ? in_points : periodic_in(values(), settled());
    }

    const Series& positions_;
    Series logs_;
    double least_;
    double chance_;
    Bins bins_;  // after the warm-up
};

bool has_a_course(const Series& positions) {
    return positions.size() >= fewest_for_change && positions.back() > positions.front();
}

}  // namespace

Trend find_trend(const Series& positions, const Series& times, double threshold, double chance) {
    return has_a_course(positions) ? TrendFinder(positions, times, threshold, chance).find() : Trend{};
}

Trend guess_trend(const Series& positions, const Series& times, double threshold) {
    return has_a_course(positions)
               ? TrendFinder(positions, times, threshold, chance_of_a_false_change).guess()
               : Trend{};
}

}  // namespace backlash::stats
