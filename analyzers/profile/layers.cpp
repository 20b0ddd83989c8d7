#include <algorithm>
#include <set>

#include "analyzers/gaps/causes/causes.hpp"
#include "analyzers/gaps/gaps.hpp"
#include "analyzers/gaps/impl_class.hpp"
#include "analyzers/profile/parts_of_profile.hpp"
#include "base/text.hpp"
#include "stats/intervals.hpp"

namespace backlash::analyzers {
namespace {

Series times_of_pass(const RankSteps& steps, std::size_t layer_pass) {
    Series ms;
    for (const Series& step : steps.layer_ms) {
        ms.push_back(layer_pass < step.size() && step[layer_pass] > 0 ? step[layer_pass] : 0);
    }
    return ms;
}

/// For each layer's pass that was sampled.
std::map<int, std::string> busiest_functions(const SampledStacks& sampled) {
    std::map<int, std::map<std::string, double>> by_pass;
    for (const SampledStacks::Stack& stack : sampled.stacks) {
        const SampleKind& kind = *stack.kind;
        if (kind.layer_pass && kind.rank == sampled.leader()->rank && kind.state == SampleKind::State::busy &&
            !stack.frames.empty()) {
            by_pass[*kind.layer_pass][brief_name(stack.frames.back()->function)] += stack.ms;
        }
    }
    std::map<int, std::string> busiest;
    for (const auto& [layer_pass, functions] : by_pass) {
        busiest[layer_pass] =
            std::ranges::max_element(functions, {}, [](const auto& item) { return item.second; })->first;
    }
    return busiest;
}

void add_kernels(const JobLayer& layer, const std::map<int, std::string>& sampled, LayerProfile& own) {
    if (const LoggedCase* primitive = layer.main_primitive();
        primitive != nullptr && !primitive->passes.empty()) {
        if (primitive->try_layer() != nullptr) own.case_ = primitive->id;
        for (const auto& [name, pass] : primitive->passes) own.impls[name] = pass.impl;
        own.impl = std::ranges::max_element(primitive->passes, {}, [](const auto& item) {
                       return item.second.total_ms;
                   })->second.impl;
        return;
    }
    for (const auto& [name, layer_pass] :
         {std::pair(pass::fwd, 2 * layer.number), std::pair(pass::bwd, 2 * layer.number + 1)}) {
        if (sampled.contains(layer_pass)) own.impls[name] = sampled.at(layer_pass);
    }
    const char* dearer = own.backward_ms > own.forward_ms ? pass::bwd : pass::fwd;
    if (!own.impls.empty()) own.impl = own.impls.value_or(dearer, own.impls.begin()->second);
}

struct GapRule {
    double threshold;
    const Limits* limits;
    double step_ms;

    /// A forward pass that is a view, or works in place on what is still in a cache, takes next to nothing.
    /// Its backward pass writes a new tensor, so the baseline is no less than moving its tensors.
    double least_ms(const JobLayer& layer) const {
        constexpr double cautious_bytes_per_ms = 5e6;
        const bool is_known = limits != nullptr && !limits->bandwidths.empty();
        return layer.bytes /
               (is_known ? limits->bandwidths.back().gigabytes_per_second * 1e6 / 2 : cautious_bytes_per_ms);
    }

    std::optional<Finding> gap_in(const JobLayer& layer, const LayerProfile& own, Series forward,
                                  const Series& backward) const {
        constexpr double gradients = 2;
        // Less is the price of autograd's own bookkeeping.
        constexpr double least_lost_in_a_job_ms = 0.25;
        constexpr double least_share_of_step = 0.002;
        if (!own.backward_ms || own.forward_ms <= 0 || forward.size() < stats::fewest_for_interval) {
            return std::nullopt;
        }
        for (double& ms : forward) ms = std::max({ms, least_ms(layer), least_lost_ms});
        const Gap gap{pass::bwd,
                      Baseline::forward,
                      stats::scaled(stats::paired_ratio(backward, forward), 1 / gradients),
                      *own.backward_ms,
                      gradients * stats::median(forward),
                      gradients};
        if (gap.lost_ms() < std::max(least_lost_in_a_job_ms, least_share_of_step * step_ms)) {
            return std::nullopt;
        }
        Assessment assessment;
        assess_pass(own.name,
                    {{gap, threshold, std::ranges::min(backward) / std::ranges::min(forward) / gradients}},
                    assessment);
        if (assessment.gaps.empty()) return std::nullopt;
        Finding finding{.kind = FindingKind::gap,
                        .summary = {gap},
                        .case_ = own.case_,
                        .pass = gap.pass,
                        .against = gap.against,
                        .lost_ms = gap.lost_ms(),
                        .lost_share = gap.lost_ms() / step_ms,
                        .share_of = JobTime::wall,
                        .layer = own.name};
        add_suspect(layer, own, finding);
        if (own.case_) finding.reproduce = {"backlash run " + shell_word(*own.case_)};
        return finding.sized(gap.ratio);
    }

    static void add_suspect(const JobLayer& layer, const LayerProfile& own, Finding& finding) {
        const LoggedCase* primitive = layer.main_primitive();
        if (primitive == nullptr || !own.impl || !own.impls.contains(pass::fwd)) return;
        const seen::Implementation runs{*own.impl, classify(*own.impl, primitive->kind()), Baseline::forward,
                                        own.impls.at(pass::fwd)};
        if (is_of_slower_class(runs, primitive->kind())) {
            finding.causes = {{gap_cause::implementation, Status::suspected, {runs}}};
        }
    }
};

}  // namespace

void add_layers(const Record& record, const SampledStacks& sampled, ProfileReport& profile, Report& report) {
    const RankSteps* steps = sampled.leader();
    if (steps == nullptr || steps->layer_ms.empty()) return;
    profile.judges_gaps = steps->layer_ms.size() >= stats::fewest_for_interval;
    std::map<int, const JobLayer*> layers;
    std::set<std::string> models;
    for (const JobLayer* layer : record.all<JobLayer>()) {
        if (layer->rank != steps->rank || layer->number < 0) continue;
        layers[layer->number] = layer;
        if (!layer->path.empty()) models.insert(layer->model);
    }
    const std::map<int, std::string> kernels = busiest_functions(sampled);
    const GapRule rule{record.first<ProfilePlan>()->gap, record.first<Limits>(), *profile.step_ms};
    double flops = 0;
    for (const auto& [number, layer] : layers) {
        const Series forward = times_of_pass(*steps, 2 * static_cast<std::size_t>(number));
        const Series backward = times_of_pass(*steps, 2 * static_cast<std::size_t>(number) + 1);
        LayerProfile own{.name = layer->name_among(models.size()),
                         .type = layer->class_,
                         .forward_ms = stats::median(forward),
                         .inputs = layer->inputs,
                         .outputs = layer->outputs};
        if (const double ms = stats::median(backward); ms > 0) own.backward_ms = ms;
        own.share = (own.forward_ms + own.backward_ms.value_or(0)) / *profile.step_ms;
        add_kernels(*layer, kernels, own);
        if (auto finding = rule.gap_in(*layer, own, forward, backward)) {
            report.findings.push_back(std::move(*finding));
        }
        flops += layer->flops;
        profile.layers.push_back(std::move(own));
    }
    std::ranges::stable_sort(profile.layers, std::greater(), &LayerProfile::share);
    if (!(flops > 0)) return;
    profile.gflops = flops * static_cast<double>(sampled.ranks.size()) / *profile.step_ms / 1e6;
    if (const double* peak = rule.limits != nullptr ? rule.limits->peak_gflops.find("f32") : nullptr) {
        profile.peak_share = *profile.gflops / *peak;
    }
}

}  // namespace backlash::analyzers
