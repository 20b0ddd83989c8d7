#include "experiments/compare/case_pairs.hpp"

#include <fmt/core.h>

#include "analyzers/changes/change_causes.hpp"
#include "analyzers/changes/code/code_change.hpp"
#include "analyzers/changes/stalls.hpp"
#include "base/figures.hpp"
#include "base/stopwatch.hpp"
#include "base/text.hpp"
#include "experiments/compare/change_trials.hpp"

namespace backlash::experiments {

CasePairs::CasePairs(const PairSource& source, const ComparePlan& plan, std::size_t index,
                     CompareSettings settings)
    : source_(source),
      plan_(plan),
      settings_(std::move(settings)),
      request_{index, plan.cases[index].id,
               passes_of_both(source.base.cases, source.new_.cases, plan.cases[index].id), true,
               allowance_in(settings_.budget_ms)},
      passes_(request_.passes) {
    request_.seeks_small_functions = settings_.seeks_places && settings_.search_ms > 0;
}

analyzers::Pairs CasePairs::pairs() const {
    analyzers::Pairs all;
    for (const Pair& one : measured_) all.push_back(&one);
    return all;
}

std::vector<PassChange> CasePairs::changes() const {
    std::vector<PassChange> all;
    all.reserve(passes_.size());
    for (const std::string& pass : passes_) all.push_back(analyzers::change_of(pass, pairs(), plan_));
    return all;
}

void CasePairs::take_pair(Recorder& recorder, Progress& progress) {
    progress.activity(fmt::format("{}: pair {}, {} undecided", request_.id, measured_.size() + 1,
                                  counted(request_.passes.size(), "pass")));
    recorder.add(measured_.emplace_back(source_.measure(request_)));
    request_.is_first = false;
    spent_ms_ += 1000 * measured_.back().seconds;
}

void CasePairs::measure(Recorder& recorder, Progress& progress) {
    while (!request_.passes.empty()) {
        take_pair(recorder, progress);
        choose_next_passes();
    }
    if (is_slower_ && settings_.seeks_places && source_.new_.testbed) try_causes(recorder, progress);
}

bool CasePairs::is_to_be_sampled(const PassChange& change) const {
    if (!settings_.seeks_places) return false;
    if (!change.differs()) return plan_.cases.size() == 1 && has_room_in(settings_.search_ms);
    // A few seconds of samples cannot place less.
    constexpr double least_ratio = 1.02;
    if (!source_.of_commands && change.ratio < least_ratio && settings_.search_ms <= 0) return false;
    // Commands are sampled in every pair. Other sides need pairs of their own, though the verdict took
    // all.
    const bool has_room = source_.of_commands
                              ? has_room_in(settings_.budget_ms)
                              : spent_ms_ < settings_.budget_for_stalls_ms + settings_.budget_ms / 3;
    return has_room && analyzers::awaits_profile(change, pairs());
}

void CasePairs::choose_next_passes() {
    double budget_ms = settings_.budget_ms;
    std::vector<std::string> timed;
    request_.profiled.clear();
    for (const std::string& pass : request_.passes) {
        const PassChange change = analyzers::change_of(pass, pairs(), plan_);
        request_.execution_ms[pass] = execution_for_turns(change.base_ms, change.new_ms);
        const bool is_settled = analyzers::is_settled(change);
        request_.long_ms[pass] = analyzers::long_pair_ms(change, is_settled, plan_,
                                                         {settings_.budget_ms, spent_ms_, passes_.size()});
        const bool is_done = is_settled && !analyzers::awaits_long_pair(change, request_.long_ms[pass]);
        if (!is_done) timed.push_back(pass);
        if (!is_done && change.stalls) budget_ms = settings_.budget_for_stalls_ms;
        is_slower_ = is_slower_ || (is_done && change.verdict == Verdict::slower);
        if (is_to_be_sampled(change)) request_.profiled.push_back(pass);
    }
    if (!has_room_in(budget_ms)) timed.clear();
    std::erase_if(request_.profiled, [&](const std::string& pass) { return is_one_of(pass, timed); });
    std::erase_if(request_.passes, [&](const std::string& pass) {
        return !is_one_of(pass, timed) && !is_one_of(pass, request_.profiled);
    });
}

void CasePairs::try_causes(Recorder& recorder, Progress& progress) {
    for (const PassChange& change : changes()) {
        if (change.verdict != Verdict::slower || change.has_parts) continue;
        for (const Leveller what : analyzers::levellers_for(change, pairs())) {
            progress.activity(
                fmt::format("{}: trying why {} is slower", request_.id, pass::in_words(change.pass)));
            const Stopwatch watch;
            recorder.add(try_levelling(source_, request_, change, what, settings_.budget_ms / 3));
            spent_ms_ += watch.ms();
        }
    }
}

std::optional<double> CasePairs::ms_to_settle() const {
    std::optional<double> least;
    for (const PassChange& change : changes()) {
        if (!change.seconds_to_settle) continue;
        least =
            std::min(least.value_or(HUGE_VAL), std::max(1000 * *change.seconds_to_settle - spent_ms_, 0.0));
    }
    return least;
}

void CasePairs::go_on_while(const std::function<bool(const PassChange&)>& is_wanted, double end_ms,
                            Recorder& recorder, Progress& progress) {
    request_.profiled.clear();
    while (has_room_in(end_ms)) {
        request_.passes.clear();
        for (const PassChange& change : changes()) {
            if (!is_wanted(change)) continue;
            request_.passes.push_back(change.pass);
            request_.long_ms[change.pass] =
                change.stalls ? analyzers::long_pair_ms(change, true, plan_,
                                                        {settings_.budget_ms, spent_ms_, passes_.size()})
                              : 0;
        }
        if (request_.passes.empty()) return;
        take_pair(recorder, progress);
    }
}

void CasePairs::settle(double more_ms, Recorder& recorder, Progress& progress) {
    // The estimate is rough, and mostly too long.
    constexpr double optimism = 2;
    const double end_ms = spent_ms_ + more_ms;
    go_on_while(
        [&](const PassChange& change) {
            return 1000 * change.seconds_to_settle.value_or(HUGE_VAL) <= optimism * end_ms;
        },
        end_ms, recorder, progress);
}

bool CasePairs::has_vague_size() const {
    return std::ranges::any_of(changes(), analyzers::has_vague_size);
}

void CasePairs::narrow(double more_ms, Recorder& recorder, Progress& progress) {
    go_on_while(analyzers::has_vague_size, std::min(spent_ms_ + more_ms, settings_.budget_ms), recorder,
                progress);
}

}  // namespace backlash::experiments
