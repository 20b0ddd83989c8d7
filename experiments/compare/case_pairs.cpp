#include "experiments/compare/case_pairs.hpp"

#include <fmt/core.h>

#include "analyzers/changes/code/code_change.hpp"
#include "analyzers/changes/stalls.hpp"
#include "base/figures.hpp"
#include "base/text.hpp"

namespace backlash::experiments {
namespace {

class CasePairs {
public:
    CasePairs(const PairSource& source, const ComparePlan& plan, std::size_t index,
              const CompareSettings& settings)
        : source_(source),
          plan_(plan),
          settings_(settings),
          request_{index, plan.cases[index].id,
                   passes_of_both(source.base.cases, source.new_.cases, plan.cases[index].id), true,
                   allowance_in(settings.budget_ms)},
          passes_(request_.passes.size()) {
        request_.seeks_small_functions = settings.seeks_places && settings.search_ms > 0;
    }

    /// Gives whether any pass is slower.
    bool measure(Recorder& recorder, Progress& progress) {
        while (!request_.passes.empty()) {
            progress.activity(fmt::format("{}: pair {}, {} undecided", request_.id, measured_.size() + 1,
                                          counted(request_.passes.size(), "pass")));
            recorder.add(measured_.emplace_back(source_.measure(request_)));
            request_.is_first = false;
            spent_ms_ += 1000 * measured_.back().seconds;
            choose_next_passes();
        }
        return is_slower_;
    }

private:
    bool has_room_in(double ms) const { return spent_ms_ + 1000 * measured_.back().seconds <= ms; }

    bool is_to_be_sampled(const PassChange& change, const analyzers::Pairs& pairs) const {
        if (!settings_.seeks_places) return false;
        if (!change.differs()) return plan_.cases.size() == 1 && has_room_in(settings_.search_ms);
        // Commands are sampled in every pair. Other sides need pairs of their own, though the verdict took
        // all.
        const bool has_room = source_.of_commands
                                  ? has_room_in(settings_.budget_ms)
                                  : spent_ms_ < settings_.budget_for_stalls_ms + settings_.budget_ms / 3;
        return has_room && analyzers::awaits_profile(change, pairs);
    }

    void choose_next_passes() {
        analyzers::Pairs pairs;
        for (const Pair& one : measured_) pairs.push_back(&one);
        double budget_ms = settings_.budget_ms;
        std::vector<std::string> timed;
        request_.profiled.clear();
        for (const std::string& pass : request_.passes) {
            const PassChange change = analyzers::change_of(pass, pairs, plan_);
            const bool is_settled = analyzers::is_settled(change);
            request_.long_ms[pass] =
                analyzers::long_pair_ms(change, is_settled, plan_, {settings_.budget_ms, spent_ms_, passes_});
            const bool is_done = is_settled && !analyzers::awaits_long_pair(change, request_.long_ms[pass]);
            if (!is_done) timed.push_back(pass);
            if (!is_done && change.stalls) budget_ms = settings_.budget_for_stalls_ms;
            is_slower_ = is_slower_ || (is_done && change.verdict == Verdict::slower);
            if (is_to_be_sampled(change, pairs)) request_.profiled.push_back(pass);
        }
        if (!has_room_in(budget_ms)) timed.clear();
        std::erase_if(request_.profiled, [&](const std::string& pass) { return is_one_of(pass, timed); });
        std::erase_if(request_.passes, [&](const std::string& pass) {
            return !is_one_of(pass, timed) && !is_one_of(pass, request_.profiled);
        });
    }

    const PairSource& source_;
    const ComparePlan& plan_;
    const CompareSettings& settings_;
    PairRequest request_;
    std::size_t passes_;
    std::vector<Pair> measured_;
    double spent_ms_ = 0;
    bool is_slower_ = false;
};

}  // namespace

bool measure_case(const PairSource& source, const ComparePlan& plan, std::size_t index,
                  const CompareSettings& settings, Recorder& recorder, Progress& progress) {
    return CasePairs(source, plan, index, settings).measure(recorder, progress);
}

}  // namespace backlash::experiments
