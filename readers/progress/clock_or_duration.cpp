// Each piece of evidence has a weight, positive for a clock. A sum within 1 of zero decides nothing.

#include "readers/progress/clock_or_duration.hpp"

#include <algorithm>
#include <span>

#include "readers/progress/clocks.hpp"
#include "readers/text/stamps.hpp"
#include "stats/descriptive.hpp"

namespace backlash::readers {
namespace {

using Stretch = std::span<const Interval>;

/// Any timing makes fewer in a row by chance.
constexpr std::size_t few_rises = 4;

Stretch longest_stretch(const std::vector<Interval>& intervals) {
    Stretch longest;
    for (auto from = intervals.begin(); from != intervals.end();) {
        const auto to = std::find_if(from, intervals.end(), std::mem_fn(&Interval::is_cut));
        if (to - from > std::ssize(longest)) longest = {from, to};
        from = to == intervals.end() ? to : to + 1;
    }
    return longest;
}

double weight_of_name(const DraftColumn& column, Stretch stretch) {
    constexpr std::array weights{-HUGE_VAL, -2.5, 0.0, 2.0, 3.0};
    // Nobody logs a job that is over within a second.
    const bool is_brief = column.meaning.unit && stretch.back().to < 1000;
    return weights.at(static_cast<std::size_t>(column.meaning.cumulative)) - (is_brief ? 1 : 0);
}

/// A clock starts at zero, or a slow first step later. For a duration that would be a coincidence.
double weight_of_start(double lead, Stretch stretch) {
    if (stretch.size() == 1) return -1;  // any two values fit a clock
    if (lead <= 2) return std::abs(lead - 1) <= 0.1 ? 4 : 2;
    // Timings are too noisy to rise on every one of many lines.
    constexpr std::size_t many = 50;
    if (stretch.back().to >= 3 * stretch.front().from || stretch.size() >= many) return 0;
    return stretch.size() < few_rises ? -4 : -2;
}

struct StraightLine {
    double slope = 0;
    double variance = 0;  // of the values around it
};

StraightLine line_through(const Series& x, const Series& y, const Series& weights) {
    const auto sum = [&](const auto& term) {
        double total = 0;
        for (std::size_t i = 0; i < x.size(); ++i) total += weights[i] * term(i);
        return total;
    };
    const double whole = sum([](std::size_t) { return 1.0; });
    const double mean_x = sum([&](std::size_t i) { return x[i]; }) / whole;
    const double mean_y = sum([&](std::size_t i) { return y[i]; }) / whole;
    const double slope = sum([&](std::size_t i) { return (x[i] - mean_x) * (y[i] - mean_y); }) /
                         sum([&](std::size_t i) { return std::pow(x[i] - mean_x, 2); });
    const double squares =
        sum([&](std::size_t i) { return std::pow(y[i] - mean_y - slope * (x[i] - mean_x), 2); });
    return {slope, squares / static_cast<double>(x.size() - 2)};
}

Series paces_of(const Series& x, const Series& y, std::size_t lag) {
    Series paces;
    for (std::size_t i = lag; i < x.size(); ++i) paces.push_back((y[i] - y[i - lag]) / (x[i] - x[i - lag]));
    return paces;
}

/// Whether the pace stays on one side of its median for long, which noise does not.
bool is_curved(const Series& x, const Series& y) {
    const Series paces = paces_of(x, y, 1);
    const double usual = stats::median(paces);
    std::size_t crossings = 0;
    for (std::size_t i = 1; i < paces.size(); ++i) {
        crossings += (paces[i] > usual) != (paces[i - 1] > usual) ? 1 : 0;
    }
    return 4 * crossings < paces.size();
}

/// Of the rises over `lag` rows. Pauses make long ones, so none counts for more than the shortest does.
double variance_of_rises(const Series& x, const Series& y, std::size_t lag) {
    Series errors = paces_of(x, y, lag);
    const double usual = stats::median(errors);
    for (std::size_t i = 0; i < errors.size(); ++i) errors[i] = (errors[i] - usual) * (x[i + lag] - x[i]);
    const double most = -std::ranges::min(errors);
    for (double& error : errors) error = std::min(error, most);
    return stats::sum_of_squares(errors) / static_cast<double>(errors.size() - 1);
}

/// A clock keeps the noise of every step, and so wanders off a straight line. A duration's noise is gone on
/// the next row. This is the log of the ratio of their likelihoods, halved since neither model is exact.
double weight_of_noise(Stretch stretch) {
    if (stretch.size() < few_rises) return 0;
    Series x{0};
    Series y{stretch.front().from};
    for (const Interval& interval : stretch) {
        x.push_back(x.back() + interval.steps);
        y.push_back(interval.to);
    }
    if (y.front() <= 0) return 0;
    // The noise of a duration is even, or grows with it.
    const Series even(y.size(), 1);
    Series growing;
    const double middle = std::exp(stats::mean(stats::logarithms(y)));
    for (const double value : y) growing.push_back(std::pow(middle / value, 2));

    // A curve is off a straight line too, so an even change of pace is taken out.
    if (is_curved(x, y)) {
        const double change = line_through(stats::slice(x, 1, x.size()), paces_of(x, y, 1), even).slope;
        for (std::size_t i = 0; i < x.size(); ++i) y[i] -= change * x[i] * x[i] / 2;
    }
    const double as_clock = std::min(variance_of_rises(x, y, 1), variance_of_rises(x, y, 2));
    if (!(as_clock > std::pow(stretch[(stretch.size() - 1) * 9 / 10].resolution, 2))) {
        return 0;  // it is all rounding
    }
    const double as_duration =
        std::min(line_through(x, y, even).variance, line_through(x, y, growing).variance);
    const auto rows = static_cast<double>(y.size());
    // The second term is the price of the line's height, which a clock does not need.
    const double weight =
        ((rows - 2) * std::log(as_duration / as_clock) + std::log(std::pow(rows, 3) / 12)) / 4;
    if (std::isnan(weight)) return 0;
    if (is_curved(x, y)) return std::clamp(weight, -6.0, 0.0);
    // Hardly any real timing is this smooth.
    constexpr double least_noise = 0.004;
    return std::clamp(weight + (as_duration < std::pow(least_noise * middle, 2) ? 1.5 : 0), -6.0, 3.0);
}

double own_weight(const DraftColumn& column, Stretch stretch, double lead) {
    const double weight =
        weight_of_name(column, stretch) + weight_of_start(lead, stretch) + weight_of_noise(stretch);
    // A few values may lie on a line through zero by chance, so they cannot outweigh the name.
    const bool is_short = column.meaning.cumulative == Cumulative::unlikely && stretch.size() < enough_points;
    return is_short ? std::min(weight, 0.0) : weight;
}

/// Whether a reading has the witness's course, from the first third of the stretch to the last.
bool agrees(const Witness& witness, Stretch stretch, bool has_unit, const auto& time_of) {
    const auto share_in = [&](Stretch part) {
        Series shares;
        for (const Interval& interval : part) {
            const double share = time_of(interval) / witness.times[interval.row];
            if (std::isfinite(share)) shares.push_back(share);
        }
        return shares.empty() ? missing : stats::median(std::move(shares));
    };
    const std::size_t third = (stretch.size() + 2) / 3;
    const double early = share_in(stretch.first(third));
    const double late = share_in(stretch.last(third));
    // What a job times is much of the wall time, and cannot be more.
    const bool is_possible = !witness.is_wall_time || !has_unit || (late > 0.3 && late < 1.2);
    return is_possible && std::abs(std::log(late / early)) < std::log(1.25);
}

double weight_of_witness(const Witness& witness, Stretch stretch, bool has_unit) {
    const bool as_clock = agrees(witness, stretch, has_unit, std::mem_fn(&Interval::pace));
    const bool as_duration =
        agrees(witness, stretch, has_unit, std::mem_fn(&Interval::to)) ||
        agrees(witness, stretch, has_unit, [](const Interval& one) { return one.to / one.steps; });
    // Wall time is proof. A rate may be smoothed, or be of something else.
    const double weight = witness.is_wall_time ? 100 : 5;
    return (as_clock ? weight : 0) - (as_duration ? weight : 0);
}

}  // namespace

bool can_be_clock(const DraftColumn& column, const std::vector<double>& steps) {
    std::size_t rises = 0;
    std::size_t ties = 0;
    std::size_t waiting = 0;
    std::size_t stalls = 0;  // ties that end in more than a tick
    std::size_t restarts = 0;
    double last = missing;
    for (std::size_t row = 0; row < steps.size(); ++row) {
        const double value = column.values[row];
        if (std::isnan(steps[row])) last = missing;
        if (!std::isfinite(value)) continue;
        if (value < last && value >= last / 2) return false;
        if (waiting > 0 && value - last > 1.5 * column.resolution_at(value)) stalls += waiting;
        waiting = value == last ? waiting + 1 : 0;
        if (!std::isnan(last)) ++(value < last ? restarts : value == last ? ties : rises);
        last = value;
    }
    // What climbs and falls more often is batches that are sorted by length, unless its name says otherwise.
    const std::size_t values = rises + ties + restarts + 1;
    const std::size_t most_restarts =
        column.meaning.cumulative >= Cumulative::likely ? values / 4 : std::min<std::size_t>(values / 8, 2);
    return rises > 0 && restarts <= most_restarts && (rises >= enough_points ? stalls : ties) <= values / 10;
}

ClockVerdict weigh_clock(const DraftColumn& column, const std::vector<double>& steps,
                         const std::vector<Witness>& witnesses) {
    constexpr double plain = 6;  // as much as its own values ever say
    if (column.meaning.cumulative == Cumulative::never || !can_be_clock(column, steps)) {
        return {.weight = steps.size() > few_rises ? -plain : 0};
    }
    const std::vector<Interval> intervals = intervals_of(column, steps);
    const Stretch stretch = longest_stretch(intervals);
    if (is_unix_time(stretch.front().from) || is_unix_time(stretch.front().from / 1000)) return {true};

    double weight = column.weight_in_all_runs ? *column.weight_in_all_runs
                                              : own_weight(column, stretch, head_start(intervals, steps));
    ClockVerdict verdict{.weight = weight};
    for (const Witness& witness : witnesses) {
        const double said = weight_of_witness(witness, stretch, column.meaning.unit.has_value());
        if (said == 0) continue;
        const bool was_open = (said > 0 ? weight : -weight) < 1;
        weight += said;
        if (was_open && weight * said > 0) verdict.witness = witness.name;
        break;
    }
    verdict.is_clock = weight > -1;
    if (std::abs(weight) < 1 && stretch.front().from > 0) {
        verdict.growth_if_duration = stretch.back().to / stretch.front().from;
        verdict.witness.clear();
    }
    return verdict;
}

}  // namespace backlash::readers
