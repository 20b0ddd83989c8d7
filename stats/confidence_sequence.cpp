#include "stats/confidence_sequence.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace backlash::stats {
namespace {

/// Bets that each sample falls above a point. A bet pays in proportion to the distance, up to a cap, so a
/// wild sample counts for no more than a clear one.
class BettingTest {
public:
    explicit BettingTest(Series samples) : samples_(std::move(samples)) {
        constexpr std::size_t fewest_for_a_spread = 3;
        constexpr double least_cap = 1e-12;
        // A cap may depend only on the samples before it. The first bets are on the sign alone.
        for (Series earlier; earlier.size() < samples_.size(); earlier.push_back(samples_[earlier.size()])) {
            const double spread =
                earlier.size() < fewest_for_a_spread ? 0 : quantile(earlier, 0.75) - quantile(earlier, 0.25);
            caps_.push_back(std::max(spread, least_cap));
        }
    }

    /// The point below which the test gets that rich, if there is one.
    std::optional<double> lower_bound(double riches) const {
        double low = std::ranges::min(samples_) - 2 * std::ranges::max(caps_);
        double high = std::ranges::max(samples_);
        if (wealth(low) < riches) return std::nullopt;
        constexpr int halvings = 24;  // to seven digits of the range
        for (int halving = 0; halving < halvings; ++halving) {
            const double middle = (low + high) / 2;
            (wealth(middle) >= riches ? low : high) = middle;
        }
        return low;
    }

private:
    double wealth(double point) const {
        Series payoffs;
        payoffs.reserve(samples_.size());
        for (std::size_t i = 0; i < samples_.size(); ++i) payoffs.push_back((samples_[i] - point) / caps_[i]);
        return wealth_from_bets(payoffs);
    }

    Series samples_;
    Series caps_;
};

std::optional<Interval> betting_sequence(Series samples, double alpha) {
    const auto low = BettingTest(samples).lower_bound(2 / alpha);
    if (!low) return std::nullopt;
    for (double& sample : samples) sample = -sample;
    return Interval{*low, -BettingTest(samples).lower_bound(2 / alpha).value()};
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
        std::sqrt(sum_of_squares(centred(samples)) / count * (count + precision) * (1 - limit) / room);
    return Interval{mean(samples) - radius, mean(samples) + radius};
}

}  // namespace

double wealth_from_bets(const Series& payoffs) {
    // Bold stakes win soonest on a clear change, and timid ones survive a faint one.
    constexpr std::array<std::pair<double, double>, 5> purses_and_stakes{
        {{0.2, 0.98}, {0.3, 0.8}, {0.3, 0.6}, {0.15, 0.36}, {0.05, 0.14}}};
    double total = 0;
    for (const auto& [purse, stake] : purses_and_stakes) {
        double grown = purse;
        for (const double payoff : payoffs) grown *= 1 + stake * std::clamp(payoff, -1.0, 1.0);
        total += grown;
    }
    return total;
}

std::optional<Interval> confidence_sequence(const Series& samples, double alpha) {
    // Most of the chance goes to the bets, which decide the small changes that take long.
    constexpr double share_of_bets = 0.75;
    auto interval = t_sequence(samples, (1 - share_of_bets) * alpha);
    if (!interval) return std::nullopt;
    if (const auto by_bets = betting_sequence(samples, share_of_bets * alpha)) {
        interval = {std::max(interval->low, by_bets->low), std::min(interval->high, by_bets->high)};
    }
    // On skewed samples neither is centred on the median, and the median is what is reported.
    const double centre = median(samples);
    return Interval{std::min(interval->low, centre), std::max(interval->high, centre)};
}

}  // namespace backlash::stats
