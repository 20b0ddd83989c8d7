#include "analyzers/gaps/gap_finding.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analyzers/gaps/remedies.hpp"
#include "analyzers/gaps/rounds.hpp"
#include "base/figures.hpp"
#include "base/text.hpp"

namespace backlash::analyzers {
namespace {

std::string command_for(const Evidence& evidence, const RunPlan& plan, const Change& change) {
    std::vector<std::string> arguments = evidence.context.arguments;
    if (change.threads) {
        if (const auto flag = std::ranges::find(arguments, "--threads"); arguments.end() - flag >= 2) {
            arguments.erase(flag, flag + 2);
        }
        arguments.insert(arguments.end(), {"--threads", std::to_string(*change.threads)});
    }
    if (plan.gap != RunPlan{}.gap) arguments.insert(arguments.end(), {"--gap", fmt::format("{}", plan.gap)});
    arguments.insert(arguments.begin(), {"backlash", "run", evidence.layer.with(change.options).id});
    return shell_line(arguments);
}

std::string benchdnn_for(const Evidence& evidence) {
    const auto major_version = to_integer(split(evidence.context.worker.library.version, '.').front());
    return fmt::format(
        "OMP_NUM_THREADS={} {}", evidence.context.threads,
        benchdnn_command(evidence.layer, evidence.gap.pass, static_cast<int>(major_version.value_or(3))));
}

Remedy remedy_from(const Trial& trial, const Evidence& evidence, const RunPlan& plan) {
    const Ratio speedup = speedup_of_step(trial);
    return {.summary = trial.change.summary,
            .speedup = speedup.ratio,
            .low = *speedup.low,
            .high = *speedup.high,
            .before_ms = stats::median(whole_step(trial.base)),
            .after_ms = stats::median(whole_step(trial.changed)),
            .difference = *trial.difference,
            .command = command_for(evidence, plan, trial.change)};
}

std::string why_no_remedy(const Evidence& evidence, const RunPlan& plan) {
    if (!plan.remedies) return "none was looked for, because of --no-remedies";
    if (evidence.investigation == nullptr) return "the search was cut short";
    const auto tried =
        static_cast<std::size_t>(std::ranges::count(evidence.trials, Purpose::screen, &Trial::purpose));
    if (const auto failed = std::ranges::find_if(evidence.trials, &Trial::failed);
        failed != evidence.trials.end()) {
        return "none found, but not every change could be tried: " + failed->dropped.value_or("");
    }
    if (tried == 0) return "backlash knows no other way to run this layer";
    return fmt::format(
        "none found: {} tried, and none made the whole step surely faster with the same results",
        counted(tried, "change"));
}

}  // namespace

Finding gap_finding(const Evidence& evidence, const RunPlan& plan) {
    const Gap& gap = evidence.gap;
    Finding finding{
        .kind = FindingKind::gap,
        .summary = summary_of(evidence.layer, gap),
        .case_ = evidence.layer.id,
        .pass = gap.pass,
        .against = gap.against,
        .ratio = gap.ratio.ratio,
        .low = gap.ratio.low,
        .high = gap.ratio.high,
        .lost_ms = gap.lost_ms() * static_cast<double>(plan.cases.at(evidence.measurement.index).repeats),
        .causes = causes_of(evidence),
        .reproduce = Reproduction{command_for(evidence, plan, {}), benchdnn_for(evidence)}};
    if (const Trial* trial = remedy_for(gap, evidence.layer, evidence.trials)) {
        finding.remedy = remedy_from(*trial, evidence, plan);
    } else {
        finding.no_remedy = why_no_remedy(evidence, plan);
    }
    return finding;
}

}  // namespace backlash::analyzers
