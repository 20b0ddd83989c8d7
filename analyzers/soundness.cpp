#include "analyzers/soundness.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "analyzers/changes/changes.hpp"
#include "analyzers/gaps/rounds.hpp"
#include "analyzers/gaps/trials.hpp"
#include "base/errors.hpp"
#include "base/text.hpp"
#include "records/samples/shards.hpp"

namespace backlash::analyzers {
namespace {

void require(bool holds, const char* fault) {
    if (!holds) throw InputError(std::string("the record is damaged: ") + fault);
}

bool are_times(const Series& ms) {
    return !ms.empty() && std::ranges::all_of(ms, stats::is_a_time);
}

bool has_whole_costs(const Turns& turns) {
    if (!turns.costs) return true;
    const auto& [mean_ms, waited_ms] = *turns.costs;
    return turns.repeats > 0 && are_times(mean_ms) && mean_ms.size() == turns.ms.size() &&
           waited_ms.size() == turns.ms.size() &&
           std::ranges::all_of(waited_ms, [](double ms) { return ms >= 0; });
}

bool has_times(const Samples& side) {
    return std::ranges::all_of(side.turns, [](const auto& item) {
        return are_times(item.second.ms) && stats::is_a_time(item.second.min_ms) &&
               has_whole_costs(item.second);
    });
}

/// Every turn has them, unless it is of a model's long pair.
bool has_parts(const SideRun& run, std::size_t count) {
    return std::ranges::all_of(run.side.turns, [&](const auto& item) {
        const Turns& turns = item.second;
        const auto is_whole = [&](const Series& ms) { return are_times(ms) && ms.size() == turns.ms.size(); };
        return turns.part_ms.size() == (turns.costs && !run.job ? 0 : count) &&
               std::ranges::all_of(turns.part_ms, is_whole);
    });
}

bool has_whole_memory(const SideRun& run) {
    return std::ranges::all_of(run.memory, [](const auto& item) {
        const MemoryTrack& track = item.second;
        return track.resident_bytes.size() == track.steps.size() &&
               track.in_use_bytes.size() == track.steps.size() &&
               std::ranges::adjacent_find(track.steps, std::greater_equal()) == track.steps.end();
    });
}

bool has_whole_stacks(const SampledCode& code) {
    const auto is_frame = [&](int frame) { return frame >= 0 && frame < std::ssize(code.frames); };
    return std::ranges::all_of(code.stacks, [&](const SampledCode::Stack& stack) {
        return !stack.frames.empty() && std::ranges::all_of(stack.frames, is_frame) && stack.ms >= 0 &&
               std::isfinite(stack.ms);
    });
}

bool has_whole_job(const SideRun& run) {
    return !run.job || std::ranges::all_of(run.job->layers, stats::is_a_time, &LayerTime::ms);
}

bool has_passes(const Samples& side, const std::vector<std::string>& passes) {
    const auto is_whole = [&](const auto& item) { return item.second.ms.size() == rounds_of(side); };
    const auto is_there = [&](const std::string& pass) {
        return side.turns.contains(pass) && side.plan.contains(pass);
    };
    return has_times(side) && std::ranges::all_of(side.turns, is_whole) &&
           std::ranges::all_of(passes, is_there);
}

constexpr const char* bad_samples = "some samples are missing, or are not positive";
constexpr const char* out_of_order = "its lines are out of order";

/// One overload for each kind of line that needs it.
class SoundnessCheck {
public:
    explicit SoundnessCheck(const Record& record)
        : run_(record.first<RunPlan>()),
          compare_(record.first<ComparePlan>()),
          bisect_(record.first<BisectPlan>()),
          soak_(record.first<SoakPlan>()),
          history_(record.first<HistoryPlan>()) {}

    void operator()(const auto& /*line*/) const {}

    void operator()(const Limits& limits) const {
        require(!limits.bandwidths.empty() && limits.peak_gflops.contains("f32"),
                "the machine's limits are missing");
    }

    void operator()(const Measurement& measurement) const {
        const std::vector<std::string> passes = passes_at(measurement.index);
        require(has_passes(measurement.own, passes) &&
                    (!measurement.twin || has_passes(*measurement.twin, passes)),
                bad_samples);
    }

    void operator()(const Trial& trial) const {
        std::vector<std::string> passes = passes_at(trial.index);
        if (trial.purpose == Purpose::reproduce) passes = {pass::fwd};
        if (trial.purpose == Purpose::confirm || !was_timed(trial)) passes.clear();
        require(has_passes(trial.base, passes) && has_passes(trial.changed, passes) &&
                    (was_timed(trial) || !trial.difference),
                bad_samples);
    }

    void operator()(const Investigation& investigation) const { check_index(investigation.index); }
    void operator()(const CaseEnd& end) const { check_index(end.index); }

    void operator()(const Omission& omission) const {
        if (run_ != nullptr || compare_ != nullptr) check_index(omission.index);
    }

    void operator()(const Checkup& checkup) const {
        require(are_times(checkup.fixed_work.ms) && are_times(checkup.denormals.value_or("normal", {}).ms) &&
                    are_times(checkup.denormals.value_or("denormal", {}).ms),
                bad_samples);
    }

    void operator()(const ChangeTrial& trial) const {
        require(trial.ratios.empty() || are_times(trial.ratios), "an experiment has a ratio that is none");
    }

    void operator()(const Pair& pair) {
        check_index(pair.index);
        check_parts(pair);
        require(has_whole_memory(pair.base) && has_whole_memory(pair.new_), bad_samples);
        require(has_times(pair.base.side) && has_times(pair.new_.side), bad_samples);
        require(has_whole_job(pair.base) && has_whole_job(pair.new_), bad_samples);
        for (const auto& [pass, profile] : pair.profiles) {
            require(has_whole_stacks(profile.base) && has_whole_stacks(profile.new_),
                    "its samples do not fit their stacks");
        }
        for (const auto& [pass, turns] : pair.base.side.turns) {
            const Turns* other = pair.new_.side.turns.find(pass);
            require(!turns.costs || other == nullptr || other->ms.size() == turns.ms.size(), bad_samples);
        }
    }

    void operator()(const BisectPlan& plan) const {
        require(
            !plan.commits.empty() && (compare_ == nullptr || plan.passes.size() == compare_->cases.size()),
            "the bisection's plan is not whole");
        std::set<std::string> later;
        for (auto commit = plan.commits.rbegin(); commit != plan.commits.rend(); ++commit) {
            const auto is_later = [&](const std::string& id) { return later.contains(id); };
            require(later.insert(commit->id).second && std::ranges::none_of(commit->parents, is_later),
                    "the commits are out of order");
        }
    }

    void operator()(const BisectSample& sample) {
        check_index(sample.index);
        if (const auto& soak = sample.soak) {
            require(soak->plan.index == sample.index, out_of_order);
            (*this)(soak->plan);
            for (const PairedStretch& stretch : soak->stretches) (*this)(stretch);
            for (const PairedTrial& trial : soak->trials) (*this)(trial);
        }
        if (!sample.pair) return;
        (*this)(*sample.pair);
        require(bisect_ != nullptr && sample.index < bisect_->passes.size(), out_of_order);
        // Later pairs leave out the passes that are decided.
        if (sample.stage != BisectStage::ends || !begun_.insert(sample.index).second) return;
        const std::vector<std::string> timed = shared_passes(*sample.pair);
        const auto is_timed = [&](const std::string& pass) { return is_one_of(pass, timed); };
        require(std::ranges::all_of(bisect_->passes[sample.index], is_timed), "a pair lacks a pass");
    }

    void operator()(const TrainingSample& stretch) {
        check_stretch(stretch, soak_);
        check_clock(stretch.seconds);
    }

    void operator()(const SoakTrial& trial) const { check_trial(trial, soak_); }

    void operator()(const PairedSoakPlan& plan) {
        check_index(plan.index);
        require(compare_ != nullptr && plan.base.plan.parts.size() == plan.new_.plan.parts.size(),
                "the soak's plan is not whole");
        paired_ = &plan;
        seconds_ = 0;
        steps_ = 0;
    }

    void operator()(const PairedStretch& stretch) {
        require(paired_ != nullptr && paired_->index == stretch.index &&
                    stretch.base.seconds == stretch.new_.seconds &&
                    stretch.base.steps == stretch.new_.steps &&
                    std::exchange(steps_, stretch.new_.steps) < stretch.new_.steps,
                out_of_order);
        check_stretch(stretch.base, &paired_->base);
        check_stretch(stretch.new_, &paired_->new_);
        check_clock(stretch.new_.seconds);
        const auto is_finite = [](double value) { return std::isfinite(value); };
        require(is_finite(stretch.log_ratio) &&
                    stretch.part_log_ratios.size() == paired_->base.plan.parts.size() &&
                    stretch.usual_part_ms.size() == stretch.part_log_ratios.size() &&
                    std::ranges::all_of(stretch.part_log_ratios, is_finite) &&
                    std::ranges::all_of(stretch.usual_part_ms, [](double ms) { return ms >= 0; }),
                bad_samples);
    }

    void operator()(const PairedTrial& one) const {
        require(paired_ != nullptr && paired_->index == one.index, out_of_order);
        if (one.trial) check_trial(*one.trial, one.side == Whose::base ? &paired_->base : &paired_->new_);
    }

    void operator()(const ProcessSample& sample) { check_clock(sample.seconds); }

    void operator()(const ProgressSoFar& progress) const {
        for (const LoggedSeries& series : progress.series) (*this)(series);
    }

    void operator()(const BlockCensus& census) const {
        require(census.kinds.size() == census.bytes.size() &&
                    std::ranges::all_of(census.bytes, [](double bytes) { return std::isfinite(bytes); }),
                bad_samples);
    }

    void operator()(const LiveTrial& live) const {
        const SoakPlan whole_steps;
        check_trial(live.trial, &whole_steps);
    }

    void operator()(const RemedyPair& pair) const {
        require(pair.error || (are_times(pair.base_ms) && are_times(pair.new_ms) &&
                               pair.base_ms.size() == pair.new_ms.size()),
                bad_samples);
    }

    void operator()(const LoggedCase& logged) const {
        for (const auto& [name, pass] : logged.passes) {
            require(pass.ms.empty() || are_times(pass.ms), bad_samples);
        }
    }

    void operator()(const LoggedSeries& series) const {
        const auto is_no_rise = [](double one, double next) { return !(one < next); };
        require(std::ranges::adjacent_find(series.labels, is_no_rise) == series.labels.end(),
                "the rows of a series are out of order");
        for (const LoggedColumn& column : series.columns) {
            require(column.values.size() == series.labels.size() &&
                        column.means.size() == column.peaks.size() &&
                        (column.means.empty() || column.means.size() == series.labels.size()),
                    "a column lacks rows");
            require(
                !column.is_timing() || std::ranges::none_of(column.values, [](double ms) { return ms <= 0; }),
                bad_samples);
        }
    }

    void operator()(const HistorySeries& series) const {
        const std::size_t count = series.commits.size();
        const auto are_below = [&](const std::vector<std::size_t>& places, std::size_t end) {
            return places.size() == count &&
                   std::ranges::all_of(places, [&](std::size_t place) { return place < end; });
        };
        require(history_ != nullptr && are_below(series.commits, history_->commits.size()) &&
                    are_below(series.impls, series.impl_names.size()) && series.ms.size() == count &&
                    std::ranges::all_of(series.ms, stats::is_a_time) &&
                    (series.links.empty() || series.links.size() == count) &&
                    std::ranges::all_of(series.links, stats::is_a_time, &Link::ratio),
                "a series lacks some of its timings");
    }

private:
    void check_index(std::size_t index) const {
        require((run_ != nullptr || compare_ != nullptr) && (run_ == nullptr || index < run_->cases.size()) &&
                    (compare_ == nullptr || index < compare_->cases.size()),
                "a line is of a case that was not planned");
    }

    std::vector<std::string> passes_at(std::size_t index) const {
        require(run_ != nullptr, out_of_order);
        check_index(index);
        return run_->cases[index].layer().passes.names();
    }

    /// Only the first pair of two sides names a model's parts.
    void check_parts(const Pair& pair) {
        if (!pair.base.parts.empty()) parts_[pair.index] = pair.base.parts.size();
        if (!parts_.contains(pair.index)) return;
        const std::size_t count = parts_.at(pair.index);
        const auto is_step = [](const SideRun& run) {
            return run.side.turns.names() == std::vector<std::string>{timed::step};
        };
        require(
            pair.base.parts.size() == pair.new_.parts.size() && is_step(pair.base) && is_step(pair.new_) &&
                has_parts(pair.base, count) && has_parts(pair.new_, count) &&
                (pair.base.parts.empty() || pair.base.job || !pair.base.side.turns.at(timed::step).costs) &&
                pair.base.side.turns.at(timed::step).ms.size() ==
                    pair.new_.side.turns.at(timed::step).ms.size(),
            bad_samples);
    }

    static void check_stretch(const TrainingSample& stretch, const SoakPlan* soak) {
        check_pace(stretch.pace, soak);
        require(stats::is_a_time(stretch.arithmetic_ms.value_or(1)) &&
                    stats::is_a_time(stretch.memory_ms.value_or(1)),
                bad_samples);
    }

    static void check_trial(const SoakTrial& trial, const SoakPlan* soak) {
        require(trial.dropped || trial.base.size() == trial.changed.size(), bad_samples);
        for (const auto* side : {&trial.base, &trial.changed}) {
            for (const TurnSample& turn : *side) check_pace(turn.pace, soak);
        }
    }

    static void check_pace(const StepTimes& pace, const SoakPlan* soak) {
        require(soak != nullptr && soak->job.batch > 0 && soak->threshold > 0,
                "the soak's plan is not whole");
        require(stats::is_a_time(pace.step_ms) && pace.batch > 0 &&
                    pace.part_ms.size() == soak->plan.parts.size() &&
                    std::ranges::all_of(pace.part_ms, [](double ms) { return ms >= 0; }),
                bad_samples);
    }

    void check_clock(double seconds) { require(seconds >= std::exchange(seconds_, seconds), out_of_order); }

    const RunPlan* run_;
    const ComparePlan* compare_;
    const BisectPlan* bisect_;
    const SoakPlan* soak_;
    const HistoryPlan* history_;
    std::set<std::size_t> begun_;  // the cases of a bisection
    const PairedSoakPlan* paired_ = nullptr;
    std::map<std::size_t, std::size_t> parts_;  // of each model
    double seconds_ = 0;
    std::int64_t steps_ = 0;
};

}  // namespace

void check_soundness(const Record& record) {
    SoundnessCheck check(record);
    for (const Entry& entry : record.entries) std::visit(check, entry);
    for (const RecordPart& part : record_parts(record)) {
        const auto is_measurement = [](const Entry& entry) {
            return std::holds_alternative<Measurement>(entry);
        };
        require((part.context != nullptr && part.limits != nullptr) ||
                    std::ranges::none_of(part.entries, is_measurement),
                "it has samples but no machine");
    }
}

}  // namespace backlash::analyzers
