#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "analyzers/analysis.hpp"
#include "analyzers/profile/parts_of_profile.hpp"
#include "base/text.hpp"

namespace backlash::analyzers {
namespace {

RankProfile profile_of(const RankSteps& steps) {
    RankProfile rank{steps.rank, steps.steps, steps.ms / static_cast<double>(steps.steps)};
    for (std::size_t i = 0; i < steps.phase_ms.size(); ++i) {
        rank.phase_shares[name_of(job_phases[i])] = steps.phase_ms[i] / steps.ms;
    }
    return rank;
}

void add_steps(const SampledStacks& sampled, const ProfileEnding& ending, ProfileReport& profile) {
    for (const auto& [rank, steps] : sampled.ranks) profile.ranks.push_back(profile_of(steps));
    const RankProfile& first = profile.ranks.front();
    const RankSteps& steps = *sampled.leader();
    profile.steps = first.steps;
    profile.step_ms = first.step_ms;
    if (!first.phase_shares.empty()) profile.phase_shares = first.phase_shares;
    if (sampled.evaluation_ms > 0) {
        profile.evaluation_share = sampled.evaluation_ms / (sampled.evaluation_ms + steps.ms);
    }
    if (ending.batches_in_epoch && steps.batches > 0) {
        // The fetch that finds the loader at its end is counted too.
        const double batches =
            std::max(std::round(static_cast<double>(steps.batches) / static_cast<double>(steps.steps)), 1.0);
        profile.epoch_seconds =
            static_cast<double>(*ending.batches_in_epoch) / batches * first.step_ms / 1000;
    }
}

void add_steps_from_progress(const Record& record, ProfileReport& profile) {
    for (const LoggedSeries* series : record.all<LoggedSeries>()) {
        const auto pace = series->axis != "epoch" ? pace_in(*series, profile.seconds) : std::nullopt;
        if (!pace) continue;
        profile.step_source = StepSource::progress;
        profile.steps = std::llround(pace->steps);
        profile.step_ms = pace->step_ms;
        return;
    }
}

void add_costs(const Report& report, ProfileReport& profile) {
    constexpr std::size_t named = 3;
    std::vector<Place>& costs = profile.costs;
    std::map<std::string, double> by_type;
    for (const LayerProfile& layer : profile.layers) by_type[layer.type] += layer.share;
    for (const auto& [type, share] : by_type) costs.push_back({.layer = type, .share = share});
    for (const auto& [name, share] : profile.phase_shares.value_or(Named<double>{})) {
        const Phase phase = from_name<Phase>(name).value();
        const bool is_of_layers = phase == Phase::forward || phase == Phase::backward;
        if (phase != Phase::other && (!is_of_layers || by_type.empty())) {
            costs.push_back({.phase = phase, .share = share});
        }
    }
    for (const Finding& finding : report.findings) {
        if (const auto* hotspot = find_in<seen::Hotspot>(finding.summary);
            hotspot != nullptr && profile.phase_shares) {
            costs.emplace_back(hotspot->place).share = hotspot->share;
        }
    }
    for (std::size_t i = 0; !profile.phase_shares && i < std::min(named, profile.functions.size()); ++i) {
        const FunctionProfile& one = profile.functions[i];
        if (one.self_share == 0) break;
        costs.push_back(
            {.share = one.self_share, .function = one.function, .file = one.file, .line = one.line});
    }
    std::ranges::stable_sort(costs, std::greater(), &Place::share);
    costs.resize(std::min(costs.size(), named));
}

void add_missing(const ProfileEnding& ending, ProfileReport& profile) {
    using enum seen::ProfileRemark;
    const auto has_said = [&](const std::vector<std::string>& phrases) {
        return std::ranges::any_of(
            phrases, [&](const std::string& phrase) { return contains(ending.last_words, phrase); });
    };
    const bool is_attached = profile.isolation == Isolation::attached;
    const bool runs_python = std::ranges::any_of(profile.functions, [](const FunctionProfile& one) {
        return contains(one.library.value_or(""), "python");
    });
    const std::vector<std::pair<bool, seen::ProfileRemark>> remarks{
        {profile.isolation == Isolation::whole &&
             has_said({"Network is unreachable", "name resolution", "resolve host",
                       "Name or service not known", "Connection refused", "ConnectionError",
                       "urlopen error"}),
         needs_network},
        {profile.isolation <= Isolation::files &&
             has_said({"Read-only file system", "cross-device link", "Value too large for defined"}),
         needs_own_files},
        {profile.samples == 0 && profile.lines.empty(), no_samples},
        {is_attached, no_probe},
        {!is_attached && !ending.has_python, runs_python ? python_not_reached : no_python},
        {ending.has_python && !ending.torch, no_torch},
        {!profile.steps && !is_attached && !ending.fault, no_steps},
        {profile.step_source == StepSource::backward, no_optimizer},
        {ending.is_compiled, compiled},
        {ending.torch && !ending.times_layers, old_torch},
        {profile.phase_shares && ending.times_layers && !profile.judges_gaps && !ending.is_compiled,
         short_of_steps}};
    for (const auto& [holds, remark] : remarks) {
        if (holds) profile.missing.emplace_back(remark);
    }
    if (ending.fault) profile.missing.emplace_back(seen::ModuleFault{*ending.fault});
    if (ending.lost_samples > profile.samples / 20) {
        profile.missing.emplace_back(seen::LostSamples{ending.lost_samples});
    }
}

}  // namespace

void analyse_profile(const Record& record, Report& report) {
    const auto* plan = record.first<ProfilePlan>();
    if (plan == nullptr) return;
    report.context.machine = plan->machine;
    const SampledStacks sampled(record);
    const auto* found_ending = record.first<ProfileEnding>();
    const ProfileEnding ending = found_ending != nullptr ? *found_ending : ProfileEnding{};
    ProfileReport& profile = report.result.emplace<ProfileResult>().profile;
    profile = {.command = plan->command,
               .isolation = plan->isolation,
               .status = ending.status,
               .discarded_files = ending.discarded_files,
               .discarded = ending.discarded};
    for (const ProfileStretch* stretch : sampled.stretches) {
        profile.seconds += stretch->ms / 1000;
        profile.samples += stretch->samples;
        profile.sampler = stretch->sampler;
        profile.step_source = stretch->source;
    }
    sampled.leader() != nullptr ? add_steps(sampled, ending, profile)
                                : add_steps_from_progress(record, profile);
    add_code(sampled, profile);
    add_layers(record, sampled, profile, report);
    std::ranges::move(find_hotspots(sampled, profile), std::back_inserter(report.findings));
    std::ranges::stable_sort(report.findings, std::greater(), &Finding::lost_share);
    add_costs(report, profile);
    if (found_ending != nullptr) add_missing(ending, profile);
    if (ending.status.value_or(0) != 0) {
        profile.error = fmt::format("the job ended with status {}{}", *ending.status, ending.last_words);
    }
}

}  // namespace backlash::analyzers
