#include "analyzers/gaps/gaps.hpp"

#include <algorithm>

#include "analyzers/gaps/impl_class.hpp"
#include "analyzers/gaps/roofline.hpp"
#include "analyzers/gaps/rounds.hpp"

namespace backlash::analyzers {
namespace {

/// Healthy kernels of every kind reach well over a twentieth of the roofline.
constexpr double roofline_threshold = 20;
/// As `least_lost_ms`, where the baseline has no fixed cost of its own.
constexpr double least_lost_to_roofline_ms = 0.25;
/// Noise only adds time, so a real gap also shows between the fastest executions, give or take their luck.
constexpr double share_that_minima_must_show = 0.75;
constexpr double most_waiting = 0.2;

/// Every baseline that applies to the pass, the most telling first.
std::vector<Contrast> contrasts_of(const Case& layer, const Measurement& steady, const std::string& pass,
                                   const Limits& limits, double threshold) {
    const Turns& own = steady.own.turns.at(pass);
    std::vector<Contrast> list;
    const auto compare = [&](Baseline against, const Turns& slow, const Turns& baseline, double work) {
        const Gap gap{pass,
                      against,
                      stats::scaled(stats::paired_ratio(slow.ms, baseline.ms), 1 / work),
                      stats::median(slow.ms),
                      work * stats::median(baseline.ms),
                      work};
        Contrast& contrast =
            list.emplace_back(Contrast{gap, threshold, slow.min_ms / baseline.min_ms / work});
        if (!gap.ratio.low) {
            contrast.caveat = seen::TooFewRounds{rounds_of(steady.own)};
        } else if (is_disturbed(steady.waiting) &&
                   !is_of_slower_class(implementation_in(layer, steady, gap), layer.problem.kind)) {
            contrast.caveat = seen::Disturbed{*steady.waiting};
        }
    };

    if (steady.twin) compare(Baseline::elementwise, own, steady.twin->turns.at(pass), 1);
    if (pass != pass::fwd && layer.passes.contains(pass::fwd)) {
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
    if (const Roof roof = cautious_roof_of(layer, pass, limits);
        own.min_ms - roof.ms >= least_lost_to_roofline_ms) {
        compare(Baseline::roofline, own, {Series(own.ms.size(), roof.ms), roof.ms}, 1);
        list.back().threshold = roofline_threshold * slack_for(layer, roof, limits);
    }
    return list;
}

/// Why a ratio over the threshold cannot be called a gap, if so.
std::optional<Observation> objection_to(const Contrast& contrast) {
    const Ratio& ratio = contrast.gap.ratio;
    if (contrast.caveat) return contrast.caveat;
    if (ratio.low && *ratio.low < contrast.threshold) return seen::NearThreshold{ratio, contrast.threshold};
    if (contrast.ratio_of_minima >= share_that_minima_must_show * contrast.threshold) return std::nullopt;
    return seen::CloseMinima{contrast.ratio_of_minima};
}

}  // namespace

void assess_pass(const std::string& id, const std::vector<Contrast>& contrasts, Assessment& assessment) {
    std::optional<Doubt> doubt;
    for (const Contrast& contrast : contrasts) {
        const Gap& gap = contrast.gap;
        if (gap.ratio.ratio < contrast.threshold || gap.lost_ms() < least_lost_ms) continue;
        // Reorders are not to blame for a gap that the kernel alone may have.
        if (gap.against == Baseline::reorders && doubt) continue;
        const auto objection = objection_to(contrast);
        if (!objection) return assessment.gaps.push_back(gap);
        if (!doubt) doubt = {id, gap.pass, {gap, *objection}};
    }
    if (doubt) assessment.doubts.push_back(*doubt);
}

Assessment assess(const Case& layer, const Measurement& steady, const Limits& limits, double threshold) {
    Assessment assessment;
    if (steady.no_twin) {
        assessment.doubts.push_back({layer.id, pass::fwd, {seen::NoElementwiseCase{*steady.no_twin}}});
    }
    for (const std::string& pass : layer.passes.names()) {
        assess_pass(layer.id, contrasts_of(layer, steady, pass, limits, threshold), assessment);
    }
    return assessment;
}

double relative_work(const Case& layer, const std::string& pass) {
    const Work& forward = layer.passes.at(pass::fwd);
    const Work& own = layer.passes.at(pass);
    return std::max(forward.flops > 0 ? own.flops / forward.flops : 0, own.bytes / forward.bytes);
}

bool is_disturbed(std::optional<double> waiting) {
    return waiting.value_or(0) > most_waiting;
}

seen::Implementation implementation_in(const Case& layer, const Measurement& measurement, const Gap& gap) {
    const std::string& impl = measurement.own.plan.at(gap.pass).impl;
    seen::Implementation own{impl, classify(impl, layer.problem.kind), gap.against};
    if (gap.against == Baseline::elementwise) own.baseline_impl = measurement.twin->plan.at(gap.pass).impl;
    if (gap.against == Baseline::forward) own.baseline_impl = measurement.own.plan.at(pass::fwd).impl;
    return own;
}

}  // namespace backlash::analyzers
