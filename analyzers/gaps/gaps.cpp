#include "analyzers/gaps/gaps.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analyzers/gaps/impl_class.hpp"
#include "analyzers/gaps/roofline.hpp"
#include "analyzers/gaps/rounds.hpp"
#include "base/figures.hpp"

namespace backlash::analyzers {
namespace {

/// Healthy kernels of every kind reach well over a twentieth of the roofline.
constexpr double roofline_threshold = 20;
/// As `least_lost_ms`, where the baseline has no fixed cost of its own.
constexpr double least_lost_to_roofline_ms = 0.25;
/// Noise only adds time, so a real gap also shows between the fastest executions, give or take their luck.
constexpr double share_that_minima_must_show = 0.75;
constexpr double most_waiting = 0.2;

struct Comparison {
    Gap gap;
    double threshold = 0;
    double ratio_of_minima = 0;
};

/// Every baseline that applies to the pass, the most telling first.
std::vector<Comparison> comparisons(const Case& layer, const Measurement& steady, const std::string& pass,
                                    const Limits& limits, double threshold) {
    const Turns& own = steady.own.turns.at(pass);
    std::vector<Comparison> list;
    const auto compare = [&](Baseline against, const Turns& slow, const Turns& baseline, double work) {
        const Gap gap{pass, against, stats::scaled(stats::paired_ratio(slow.ms, baseline.ms), 1 / work),
                      stats::median(slow.ms), work * stats::median(baseline.ms)};
        list.push_back({gap, threshold, slow.min_ms / baseline.min_ms / work});
    };

    if (steady.twin) compare(Baseline::elementwise, own, steady.twin->turns.at(pass), 1);
    if (pass != pass::fwd) {
        const auto including_reorders = [&](const std::string& name) {
            const Turns* reorders = steady.own.turns.find(timed::reorders_of(name));
            return Turns{with_reorders(steady.own, name),
                         steady.own.turns.at(name).min_ms + (reorders != nullptr ? reorders->min_ms : 0)};
        };
        const double work = relative_work(layer, pass);
        compare(Baseline::forward, own, steady.own.turns.at(pass::fwd), work);
        if (steady.own.turns.contains(timed::reorders_of(pass))) {
            compare(Baseline::reorders, including_reorders(pass), including_reorders(pass::fwd), work);
        }
    }
    if (const double roof_ms = cautious_roof_of(layer, pass, limits).ms;
        own.min_ms - roof_ms >= least_lost_to_roofline_ms) {
        compare(Baseline::roofline, own, {Series(own.ms.size(), roof_ms), roof_ms}, 1);
        list.back().threshold = roofline_threshold;
    }
    return list;
}

/// Why a ratio over the threshold cannot be called a gap, if so.
std::optional<std::string> objection(const Case& layer, const Measurement& steady,
                                     const Comparison& comparison) {
    const Ratio& ratio = comparison.gap.ratio;
    if (!ratio.low) {
        return fmt::format("{} are too few for an interval; raise --budget",
                           counted(rounds_of(steady.own), "round"));
    }
    if (auto doubt = doubt_from_noise(ratio, comparison.ratio_of_minima, comparison.threshold)) return doubt;
    if (is_disturbed(steady.waiting) && !has_slower_class(layer, steady, comparison.gap)) {
        return fmt::format("its threads waited for a CPU {} of the time; measure it on a quieter machine",
                           percent(*steady.waiting));
    }
    return std::nullopt;
}

}  // namespace

Assessment assess(const Case& layer, const Measurement& steady, const Limits& limits, double threshold) {
    Assessment assessment;
    if (steady.no_twin) {
        assessment.doubts.push_back(
            {layer.id, pass::fwd,
             "the broadcast was not held against the elementwise case, since " + *steady.no_twin});
    }
    for (const std::string& pass : layer.passes.names()) {
        std::optional<Doubt> doubt;
        for (const Comparison& comparison : comparisons(layer, steady, pass, limits, threshold)) {
            if (comparison.gap.ratio.ratio < comparison.threshold ||
                comparison.gap.lost_ms() < least_lost_ms) {
                continue;
            }
            // Reorders are not to blame for a gap that the kernel alone may have.
            if (comparison.gap.against == Baseline::reorders && doubt) continue;
            if (const auto reason = objection(layer, steady, comparison)) {
                if (!doubt) doubt = {layer.id, pass, summary_of(layer, comparison.gap) + ", but " + *reason};
                continue;
            }
            assessment.gaps.push_back(comparison.gap);
            doubt.reset();
            break;
        }
        if (doubt) assessment.doubts.push_back(*doubt);
    }
    return assessment;
}

std::optional<std::string> doubt_from_noise(const Ratio& ratio, double ratio_of_minima, double threshold) {
    if (ratio.low && *ratio.low < threshold) {
        return fmt::format("the interval {} reaches below the threshold of {}",
                           bounds(*ratio.low, *ratio.high), times(threshold));
    }
    if (ratio_of_minima >= share_that_minima_must_show * threshold) return std::nullopt;
    return fmt::format("its fastest executions differ by only {}, so it may be noise",
                       times(ratio_of_minima));
}

double relative_work(const Case& layer, const std::string& pass) {
    const Work& forward = layer.passes.at(pass::fwd);
    const Work& own = layer.passes.at(pass);
    return std::max(forward.flops > 0 ? own.flops / forward.flops : 0, own.bytes / forward.bytes);
}

bool is_disturbed(std::optional<double> waiting) {
    return waiting.value_or(0) > most_waiting;
}

bool has_slower_class(const Case& layer, const Measurement& measurement, const Gap& gap) {
    const ImplClass own = classify(measurement.own.plan.at(gap.pass).impl, layer.problem.kind);
    if (gap.against == Baseline::reorders) return false;
    if (gap.against == Baseline::roofline) return own > ImplClass::generated;
    const PassPlan& baseline = gap.against == Baseline::elementwise ? measurement.twin->plan.at(gap.pass)
                                                                    : measurement.own.plan.at(pass::fwd);
    return own > std::max(classify(baseline.impl, layer.problem.kind), ImplClass::generated);
}

std::string summary_of(const Case& layer, const Gap& gap) {
    return summary_of(gap, relative_work(layer, gap.pass));
}

std::string summary_of(const Gap& gap, double work) {
    const std::string name = pass::in_words(gap.pass);
    const std::string figures = fmt::format("({} against {})", duration(gap.ms), duration(gap.expected_ms));
    if (gap.against == Baseline::roofline) {
        return fmt::format("{} reaches {} of this machine's roofline {}", name, percent(1 / gap.ratio.ratio),
                           figures);
    }
    std::string baseline = work == 1 ? "its forward pass" : "what its work would at the forward rate";
    if (gap.against == Baseline::elementwise) baseline = "the same output without broadcast";
    return fmt::format("{}{} takes {} {} {}", name,
                       gap.against == Baseline::reorders ? " with its reorders" : "", times(gap.ratio.ratio),
                       baseline, figures);
}

}  // namespace backlash::analyzers
