#include "analyzers/tuning/screening.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "stats/intervals.hpp"

namespace backlash::analyzers {
namespace {

/// Of the whole time, since a remedy may add stalls or take them away.
double gain_in(const RemedyPair& pair) {
    return std::log(stats::mean(pair.base_ms) / stats::mean(pair.new_ms));
}

double variance_within(const RemedyPair& pair) {
    constexpr double of_one_round = 0.03 * 0.03;
    const auto rounds = static_cast<double>(pair.base_ms.size());
    if (rounds < 2) return of_one_round;
    const auto relative = [](const Series& ms) {
        return stats::ratios_of(ms, Series(ms.size(), stats::mean(ms)));
    };
    return stats::sum_of_squares(stats::differences_of(relative(pair.base_ms), relative(pair.new_ms))) /
           (rounds - 1) / rounds;
}

/// The remedy that the new side has given up for the one on trial, or an empty name.
std::string rival_in(const RemedyPair& pair) {
    const auto gone =
        std::ranges::find_if(pair.base, [&](const std::string& name) { return !is_one_of(name, pair.new_); });
    return gone != pair.base.end() ? *gone : "";
}

/// `of_job` shows what rounding does to this job's gradients, if that has been tried.
bool is_within_rounding(const RemedyPair& pair, bool is_loose, const RemedyPair* of_job) {
    // Rounding can flip a ReLU, and that unit's whole gradient with it. Adam's first update is only the
    // gradients' signs, and the smallest flip freely.
    constexpr StepDifference usual{1e-3, 2e-2, 0.5};
    constexpr StepDifference with_other_arithmetic{5e-2, 0.75, 1.2};
    constexpr double scatter = 3;
    StepDifference most = is_loose ? with_other_arithmetic : usual;
    if (of_job != nullptr && of_job->difference && of_job->difference->gradients) {
        most.gradients = std::max(*most.gradients, scatter * *of_job->difference->gradients);
    }
    return pair.difference && pair.difference->loss <= most.loss &&
           pair.difference->gradients <= most.gradients && pair.difference->update <= most.update;
}

/// Otherwise no remedy's fault could be told from the job's own whims.
bool is_repeatable(const RemedyPair& of_job) {
    constexpr StepDifference most{1e-3, 0.05};
    return of_job.difference && of_job.difference->loss <= most.loss &&
           of_job.difference->gradients <= most.gradients;
}

}  // namespace

Screening::Screening(const JobRemedy& remedy, const RemedyPairs& all, double threshold)
    : threshold_(threshold) {
    constexpr double luck_of_a_process = 0.015;
    for (const RemedyPair* pair : all) {
        if (pair->remedy != remedy.name) continue;
        if (pair->error) error = pair->error;
        if (pair->error || pair->purpose != RemedyPair::Purpose::screen) continue;
        if (!pairs.empty() && rival_in(*pairs.back()) != rival_in(*pair)) pairs.clear();
        pairs.push_back(pair);
    }
    if (pairs.empty()) return;
    Series gains;
    Series variances;
    for (const RemedyPair* pair : pairs) {
        gains.push_back(gain_in(*pair));
        variances.push_back(variance_within(*pair) + luck_of_a_process * luck_of_a_process);
    }
    const auto count = static_cast<double>(pairs.size());
    const double between = stats::sum_of_squares(stats::centred(gains)) / std::max(count - 1, 1.0);
    gain_ = stats::mean(gains);
    error_of_gain_ = std::sqrt(std::max(between, stats::mean(variances)) / count);
    speedup = stats::ratio_from_log(gain_, 2 * error_of_gain_);
}

RemedyOutcome Screening::by_speed(bool is_last) const {
    const double least = std::log1p(threshold_);
    if (gain_ - 2 * error_of_gain_ > least / 2) return RemedyOutcome::kept;
    if (gain_ + error_of_gain_ < least) return RemedyOutcome::no_gain;
    return is_last && gain_ > least && gain_ > 1.5 * error_of_gain_ ? RemedyOutcome::kept
                                                                    : RemedyOutcome::unsure;
}

bool Screening::has_enough_pairs() const {
    constexpr std::size_t usual_pairs = 4;
    constexpr std::size_t most_pairs = 16;
    constexpr double seconds_for_quick_ones = 20;
    double seconds = 0;
    for (const RemedyPair* pair : pairs) seconds += pair->seconds;
    return pairs.size() >= most_pairs || (pairs.size() >= usual_pairs && seconds >= seconds_for_quick_ones);
}

Sameness sameness_of(const std::vector<JobRemedy>& remedies, const std::optional<std::string>& remedy,
                     const RemedyPairs& all) {
    const auto is_of_torch = [](const JobRemedy& one) {
        return !one.model_code.empty() || contains(join(one.code, ""), "torch.");
    };
    const Sameness if_unknown =
        std::ranges::any_of(remedies, is_of_torch) ? Sameness::unchecked : Sameness::same;
    const bool is_loose = std::ranges::any_of(remedies, &JobRemedy::changes_arithmetic);
    const RemedyPair* timed = nullptr;
    const RemedyPair* check = nullptr;
    const RemedyPair* of_job = nullptr;
    for (const RemedyPair* pair : all) {
        if (pair->new_.empty()) {
            of_job = pair;
        } else if (pair->remedy == remedy && (pair->purpose == RemedyPair::Purpose::check || !pair->error)) {
            const RemedyPair*& own = pair->purpose == RemedyPair::Purpose::check ? check : timed;
            if (own == nullptr) own = pair;
        }
    }
    if (timed == nullptr || !timed->difference) return if_unknown;
    if (is_within_rounding(*timed, is_loose, nullptr)) return Sameness::same;
    if (of_job == nullptr) return Sameness::needs_check_of_job;
    if (!is_repeatable(*of_job)) return if_unknown;
    if (is_within_rounding(*timed, is_loose, of_job)) return Sameness::same;
    if (check == nullptr) return Sameness::needs_check;
    if (check->error) return if_unknown;
    return is_within_rounding(*check, is_loose, of_job) ? Sameness::same : Sameness::other;
}

std::optional<Ratio> confirmed_speedup(const RemedyPairs& all) {
    Series gains;
    for (const RemedyPair* pair : all) {
        if (pair->purpose == RemedyPair::Purpose::confirm && !pair->error) gains.push_back(gain_in(*pair));
    }
    if (gains.size() < fewest_fresh_pairs) return std::nullopt;
    return stats::ratio_from_log(stats::mean(gains), stats::margin_of_mean(gains, 0.05));
}

}  // namespace backlash::analyzers
