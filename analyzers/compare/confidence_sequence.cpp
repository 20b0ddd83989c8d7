#include "analyzers/compare/confidence_sequence.hpp"

#include <boost/math/distributions/students_t.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace backlash {
namespace {

double squared_deviations(const Series& samples) {
    const double centre = mean(samples);
    double sum = 0;
    for (const double sample : samples) sum += (sample - centre) * (sample - centre);
    return sum;
}

/// The wealth of a gambler who starts with 1 and bets that samples fall on one side of a point. If the point
/// is the median, the game is fair, and the wealth ever reaches 1/p with a chance of p at most (Ville).
double wealth(std::size_t won, std::size_t lost) {
    constexpr std::array<std::pair<double, double>, 5> stakes_and_odds{
        {{0.3, 0.99}, {0.3, 0.9}, {0.2, 0.8}, {0.15, 0.68}, {0.05, 0.57}}};
    double total = 0;
    for (const auto& [stake, chance] : stakes_and_odds) {
        total += stake * std::exp(static_cast<double>(won) * std::log(2 * chance) +
                                  static_cast<double>(lost) * std::log(2 * (1 - chance)));
    }
    return total;
}

std::optional<Interval> sign_sequence(Series samples, double alpha) {
    const std::size_t count = samples.size();
    std::size_t rank = 0;
    while (2 * rank < count && wealth(count - rank, rank) >= 2 / alpha) ++rank;
    if (rank == 0) return std::nullopt;
    std::ranges::sort(samples);
    return Interval{samples[rank - 1], samples[count - rank]};
}

/// From the likelihood ratio of the t statistic, mixed over effect sizes that are normal with this precision.
std::optional<Interval> t_sequence(const Series& samples, double alpha) {
    constexpr double precision = 0.1;
    constexpr std::size_t fewest = 4;
    if (samples.size() < fewest) return std::nullopt;
    const auto count = static_cast<double>(samples.size());
    const double limit = std::pow(alpha * alpha * precision / (count + precision), 1 / count);
    const double room = limit * (count + precision) - precision;
    if (room <= 0) return std::nullopt;
    const double radius =
        std::sqrt(squared_deviations(samples) / count * (count + precision) * (1 - limit) / room);
    return Interval{mean(samples) - radius, mean(samples) + radius};
}

}  // namespace

double mean(const Series& samples) {
    return std::reduce(samples.begin(), samples.end()) / static_cast<double>(samples.size());
}

std::optional<Interval> confidence_sequence(const Series& samples, double alpha) {
    const auto by_sign = sign_sequence(samples, alpha / 2);
    const auto by_t = t_sequence(samples, alpha / 2);
    if (!by_t) return by_sign;
    // On skewed samples the mean is not the median, and the median is what is reported.
    const double centre = median(samples);
    Interval interval{std::min(by_t->low, centre), std::max(by_t->high, centre)};
    if (by_sign) interval = {std::max(interval.low, by_sign->low), std::min(interval.high, by_sign->high)};
    return interval;
}

std::optional<Interval> difference_of_means(const Series& minuend, const Series& subtrahend, double alpha) {
    if (minuend.size() < 2 || subtrahend.size() < 2) return std::nullopt;
    double variance = 0;
    double spread_of_variance = 0;
    for (const Series* samples : {&minuend, &subtrahend}) {
        const auto count = static_cast<double>(samples->size());
        const double share = squared_deviations(*samples) / (count - 1) / count;
        variance += share;
        spread_of_variance += share * share / (count - 1);
    }
    const double difference = mean(minuend) - mean(subtrahend);
    if (spread_of_variance == 0) return Interval{difference, difference};
    const boost::math::students_t distribution(variance * variance / spread_of_variance);
    const double radius = boost::math::quantile(distribution, 1 - alpha / 2) * std::sqrt(variance);
    return Interval{difference - radius, difference + radius};
}

}  // namespace backlash
