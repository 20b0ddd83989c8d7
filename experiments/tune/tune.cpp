#include "experiments/tune/tune.hpp"

#include <cmath>
#include <csignal>

#include "analyzers/analysis.hpp"
#include "base/figures.hpp"
#include "experiments/process/interruption.hpp"
#include "experiments/profile/profile.hpp"
#include "experiments/tune/remedy_pairs.hpp"
#include "experiments/tune/suggestions.hpp"

namespace backlash::experiments {
namespace {

void profile_first(const TuneSettings& settings, Recorder& recorder, Progress& progress) {
    const double ms = std::clamp(settings.plan.budget_ms / 40, 2000.0, 15'000.0);
    sigset_t mask;
    sigprocmask(SIG_SETMASK, nullptr, &mask);
    const bool is_whole = Profile({.command = settings.recipe.command,
                                   .length = {ms},
                                   .isolation = settings.recipe.isolation,
                                   .must_be_kept = true},
                                  progress)
                              .record(recorder);
    sigprocmask(SIG_SETMASK, &mask, nullptr);
    // The profile has taken the signal for itself.
    if (!is_whole) raise(SIGINT);
    throw_if_interrupted();
}

/// Each remedy is tried on top of those that have been kept.
class Tuner {
public:
    Tuner(const TuneSettings& settings, const analyzers::JobRemedies& remedies, const Stopwatch& watch,
          Recorder& recorder, Progress& progress)
        : settings_(settings),
          remedies_(remedies),
          watch_(watch),
          progress_(progress),
          source_(settings.recipe, remedies, recorder) {}

    const std::vector<std::string>& kept() const { return kept_; }

    void search() {
        constexpr double share_for_compiling = 0.2;
        std::vector<const JobRemedy*> open;
        for (const JobRemedy& remedy : remedies_) {
            if (!remedy.compiles && has_time(0) && try_once(remedy)) open.push_back(&remedy);
        }
        const auto compiler = std::ranges::find_if(remedies_, &JobRemedy::compiles);
        const double spared_ms =
            compiler != remedies_.end() ? share_for_compiling * settings_.plan.budget_ms : 0;
        settle(open, spared_ms);
        if (compiler != remedies_.end() && has_time(spared_ms / 2) && try_once(*compiler)) {
            settle({&*compiler}, 0);
        }
    }

    void confirm() {
        constexpr std::size_t usual_pairs = 8;
        constexpr double narrow = 1.04;
        constexpr double share_of_gain = 0.2;
        RemedyPair request{.purpose = RemedyPair::Purpose::confirm, .new_ = kept_};
        constexpr double longest_overrun = 0.1;
        if (analyzers::fewest_fresh_pairs * pair_ms_ >
            ms_left() + longest_overrun * settings_.plan.budget_ms) {
            return;
        }
        double pair_ms = 0;
        for (std::size_t done = 0;
             !kept_.empty() && (done < analyzers::fewest_fresh_pairs || pair_ms < ms_left()); ++done) {
            progress_.activity(fmt::format("all that was kept, in fresh pair {}", done + 1));
            const RemedyPair& pair = source_.measure(request, allowance_ms(), patience_ms());
            if (pair.error || (done == 0 && !gives_same_results(request))) return;
            pair_ms = 1000 * pair.seconds;
            const std::optional<Ratio> speedup = analyzers::confirmed_speedup(source_.all());
            if (done + 1 >= usual_pairs &&
                *speedup->high / *speedup->low < std::max(narrow, std::pow(speedup->ratio, share_of_gain))) {
                return;
            }
        }
    }

private:
    double ms_left() const { return settings_.plan.budget_ms - watch_.ms(); }
    double allowance_ms() const { return settings_.plan.budget_ms / 80; }
    double patience_ms() const { return settings_.timeout_ms.value_or(std::max(ms_left(), 60'000.0)); }

    double ms_for_confirming() const {
        constexpr double pairs = 7;
        return std::clamp(settings_.plan.budget_ms / 2, analyzers::fewest_fresh_pairs * pair_ms_,
                          pairs * pair_ms_);
    }

    /// For one more pair of the search, and that much.
    bool has_time(double spared_ms) const {
        return source_.all().empty() || ms_left() > pair_ms_ + spared_ms + ms_for_confirming();
    }

    analyzers::Screening screening_of(const JobRemedy& remedy) const {
        return {remedy, source_.all(), settings_.plan.threshold};
    }

    RemedyPair request_for(const JobRemedy& remedy) const {
        RemedyPair request{.remedy = remedy.name, .base = kept_};
        for (const JobRemedy& other : analyzers::named_in(remedies_, kept_)) {
            if (remedy.instead.empty() || other.instead != remedy.instead) request.new_.push_back(other.name);
        }
        request.new_.push_back(remedy.name);
        return request;
    }

    /// Gives whether it is still open.
    bool try_once(const JobRemedy& remedy) {
        progress_.activity(fmt::format("{} left: {}", clock_time(ms_left() / 1000), remedy.summary));
        const double patience =
            remedy.compiles ? std::max(ms_left() - ms_for_confirming(), 1.0) : patience_ms();
        const RemedyPair& pair = source_.measure(request_for(remedy), allowance_ms(), patience);
        if (pair.error) return false;
        if (!remedy.compiles) pair_ms_ = 1000 * pair.seconds;
        return !decides(remedy, screening_of(remedy).has_enough_pairs());
    }

    bool decides(const JobRemedy& remedy, bool is_last) {
        const RemedyOutcome outcome = screening_of(remedy).by_speed(is_last);
        const RemedyPair request = request_for(remedy);
        if (outcome == RemedyOutcome::kept && gives_same_results(request)) kept_ = request.new_;
        return is_last || outcome != RemedyOutcome::unsure;
    }

    /// The likeliest gets the next pair.
    void settle(std::vector<const JobRemedy*> open, double spared_ms) {
        while (!open.empty()) {
            const auto best = std::ranges::max_element(
                open, {}, [&](const JobRemedy* one) { return screening_of(*one).speedup->ratio; });
            const RemedyPair& last = *screening_of(**best).pairs.back();
            // Its pairs say nothing of a rival that has been kept since.
            const bool has_new_rival =
                request_for(**best).new_.size() - kept_.size() != last.new_.size() - last.base.size();
            if (has_time(spared_ms) ? !try_once(**best) : has_new_rival || decides(**best, true)) {
                open.erase(best);
            }
        }
    }

    bool gives_same_results(RemedyPair request) {
        const analyzers::JobRemedies remedies = analyzers::named_in(remedies_, request.new_);
        using enum analyzers::Sameness;
        const std::optional<std::string> name = request.remedy;
        request.purpose = RemedyPair::Purpose::check;
        for (;;) {
            const analyzers::Sameness sameness = analyzers::sameness_of(remedies, name, source_.all());
            if (sameness != needs_check && sameness != needs_check_of_job) return sameness == same;
            progress_.activity("comparing first steps without dropout");
            source_.measure(sameness == needs_check ? request : RemedyPair{RemedyPair::Purpose::check}, 0,
                            patience_ms());
        }
    }

    const TuneSettings& settings_;
    const analyzers::JobRemedies& remedies_;
    const Stopwatch& watch_;
    Progress& progress_;
    RemedyPairSource source_;
    std::vector<std::string> kept_;
    double pair_ms_ = 0;
};

}  // namespace

void tune(const TuneSettings& settings, Recorder& recorder, Progress& progress) {
    const Stopwatch watch;
    profile_first(settings, recorder, progress);
    const Record record = recorder.record();
    Report profiled;
    analyzers::analyse_profile(record, profiled);
    if (profiled.as<ProfileResult>()->profile.error) return;
    const analyzers::JobRemedies remedies = suggest_remedies(settings, record, profiled);
    recorder.add(settings.plan);
    for (const JobRemedy& remedy : remedies) recorder.add(remedy);
    Tuner tuner(settings, remedies, watch, recorder, progress);
    tuner.search();
    recorder.add(RemedyChoice{tuner.kept()});
    tuner.confirm();
}

}  // namespace backlash::experiments
