#include "experiments/compare/change_trials.hpp"

#include <cmath>

#include "analyzers/changes/change_causes.hpp"
#include "analyzers/changes/differences.hpp"
#include "base/stopwatch.hpp"
#include "experiments/process/interruption.hpp"

namespace backlash::experiments {
namespace {

void add_variables(const Environment& variables, SideFactory& side) {
    side.start = [start = side.start, variables](const std::string& id, Environment more) {
        for (const auto& [name, value] : variables) more[name] = value;
        return start(id, more);
    };
}

/// The case with the base's implementation, under the name that the new side has for it.
std::optional<std::string> on_bases_implementation(const SideFactory& changed, const PassChange& change) {
    const std::optional<Case> layer = changed.cases.empty() ? try_parse_case(change.case_) : std::nullopt;
    if (!layer || !change.base_impl) return std::nullopt;
    for (const std::string& impl :
         changed.testbed->set_up(layer->id)->ask(request::Implementations{}).value_or(change.pass, {})) {
        if (!analyzers::is_other_implementation(*change.base_impl, impl)) {
            return layer->with({{change.pass + ".impl", impl}}).id;
        }
    }
    return std::nullopt;
}

std::optional<PairSource> levelled(PairSource source, const PassChange& change, Leveller what) {
    if (what == Leveller::implementation) {
        const std::optional<std::string> id = on_bases_implementation(source.new_, change);
        if (!id) return std::nullopt;
        source.new_.start = [start = source.new_.start, id](const std::string& /*usual*/,
                                                            const Environment& more) {
            return start(*id, more);
        };
        return source;
    }
    const Environment one_thread{{"OMP_NUM_THREADS", "1"}};
    const Environment kept_heap{{"MALLOC_TRIM_THRESHOLD_", "68719476736"}, {"MALLOC_MMAP_MAX_", "0"}};
    for (SideFactory* side : {&source.base, &source.new_}) {
        add_variables(what == Leveller::one_thread ? one_thread : kept_heap, *side);
    }
    return source;
}

}  // namespace

ChangeTrial try_levelling(const PairSource& source, PairRequest request, const PassChange& change,
                          Leveller what, double most_ms) {
    constexpr std::size_t most_pairs = 16;
    ChangeTrial trial{request.index, change.pass, what};
    request = {.index = request.index,
               .id = request.id,
               .passes = {change.pass},
               .allowance_ms = request.allowance_ms};
    try {
        const std::optional<PairSource> equal = levelled(source, change, what);
        for (const Stopwatch watch; equal && trial.ratios.size() < most_pairs && watch.ms() < most_ms &&
                                    !analyzers::is_decided(trial, change);) {
            const Pair pair = equal->measure(request);
            trial.ratios.push_back(std::exp(analyzers::typical_log_ratio(
                pair.base.side.turns.at(change.pass).ms, pair.new_.side.turns.at(change.pass).ms)));
        }
    } catch (const MeasurementError&) {
        // The verdict stands without its cause.
        throw_if_interrupted();
    }
    return trial;
}

}  // namespace backlash::experiments
