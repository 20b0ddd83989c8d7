#include "analyzers/gaps/gap_finding.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analyzers/gaps/remedies.hpp"
#include "analyzers/gaps/rounds.hpp"
#include "analyzers/profile/breakdown.hpp"
#include "base/masking.hpp"
#include "base/text.hpp"

namespace backlash::analyzers {
namespace {

std::string command_for(const GapInquiry& inquiry, const RunPlan& plan, const Change& change) {
    std::vector<std::string> arguments = inquiry.context.arguments;
    if (change.threads) {
        if (const auto flag = std::ranges::find(arguments, "--threads"); arguments.end() - flag >= 2) {
            arguments.erase(flag, flag + 2);
        }
        arguments.insert(arguments.end(), {"--threads", std::to_string(*change.threads)});
    }
    if (plan.gap != RunPlan{}.gap) arguments.insert(arguments.end(), {"--gap", fmt::format("{}", plan.gap)});
    arguments.insert(arguments.begin(), {"backlash", "run", inquiry.layer.with(change.options).id});
    return inquiry.context.variables_to_paste() + line_to_paste(arguments);
}

std::string benchdnn_for(const GapInquiry& inquiry) {
    const auto major_version = to_integer(split(inquiry.context.worker.library.version, '.').front());
    return fmt::format(
        "{}OMP_NUM_THREADS={} {}", inquiry.context.variables_to_paste(), inquiry.context.threads,
        benchdnn_command(inquiry.layer, inquiry.gap.pass, static_cast<int>(major_version.value_or(3))));
}

/// PyTorch chooses implementations and algorithms by itself, so only some changes have a way there.
std::optional<std::string> in_pytorch(const Change& change, const Case& layer) {
    std::vector<std::string> ways;
    for (const auto& [option, value] : change.options) {
        if (option.ends_with("via") && layer.problem.kind != LayerKind::matmul &&
            is_one_of(value, {"nhwc", "nchw"})) {
            ways.push_back(fmt::format("model.to(memory_format=torch.{})",
                                       value == "nhwc" ? "channels_last" : "contiguous_format"));
        } else if (option.ends_with("via") && layer.problem.kind == LayerKind::matmul && value == "nchw") {
            ways.emplace_back("call .contiguous() on the operands");
        } else if (option == "expand") {
            ways.emplace_back("a, b = (t.contiguous() for t in torch.broadcast_tensors(a, b))");
        } else if (option == "pad") {
            ways.push_back("give the layer channels in multiples of " + value);
        } else if (option == "bwd_weights.slice") {
            ways.emplace_back(
                "for a depthwise layer, backlash tune tries a drop-in module with that gradient, and prints "
                "it");
        }
    }
    if (change.threads) {
        ways.push_back(fmt::format("torch.set_num_threads({}), though for all layers", *change.threads));
    }
    ways.erase(std::unique(ways.begin(), ways.end()), ways.end());
    return ways.empty() ? std::nullopt : std::optional(join(ways, "; "));
}

Remedy remedy_from(const Trial& trial, const GapInquiry& inquiry, const RunPlan& plan) {
    const Ratio speedup = speedup_of_step(trial);
    return {.summary = trial.change.summary,
            .speedup = speedup.ratio,
            .low = *speedup.low,
            .high = *speedup.high,
            .before_ms = stats::median(whole_step(trial.base)),
            .after_ms = stats::median(whole_step(trial.changed)),
            .difference = *trial.difference,
            .command = command_for(inquiry, plan, trial.change),
            .pytorch = in_pytorch(trial.change, inquiry.layer)};
}

Observation why_no_remedy(const GapInquiry& inquiry, const RunPlan& plan) {
    if (!plan.remedies) return seen::GapRemark::remedies_not_sought;
    if (inquiry.investigation == nullptr) return seen::GapRemark::search_cut_short;
    const auto tried =
        static_cast<std::size_t>(std::ranges::count(inquiry.trials, Purpose::screen, &Trial::purpose));
    if (const auto failed = std::ranges::find_if(inquiry.trials, &Trial::failed);
        failed != inquiry.trials.end()) {
        return seen::TrialFailed{failed->dropped.value_or("")};
    }
    if (tried == 0) return seen::GapRemark::no_other_way;
    return seen::NoneFaster{tried};
}

}  // namespace

Finding gap_finding(const GapInquiry& inquiry, const RunPlan& plan) {
    const Gap& gap = inquiry.gap;
    Finding finding{
        .kind = FindingKind::gap,
        .summary = {gap},
        .case_ = inquiry.layer.id,
        .pass = gap.pass,
        .against = gap.against,
        .lost_ms = gap.lost_ms() * static_cast<double>(plan.cases.at(inquiry.measurement.index).repeats),
        .causes = causes_of(inquiry),
        .reproduce = Reproduction{command_for(inquiry, plan, {}), benchdnn_for(inquiry)}};
    if (const Trial* trial = remedy_for(gap, inquiry.layer, inquiry.trials)) {
        finding.remedy = remedy_from(*trial, inquiry, plan);
    } else {
        finding.no_remedy = why_no_remedy(inquiry, plan);
    }
    if (const TeamProfile* profile =
            inquiry.investigation != nullptr ? inquiry.investigation->profiles.find(gap.pass) : nullptr) {
        finding.time = breakdown_of({profile}, inquiry.measurement.probes.find(gap.pass));
        if (finding.time && gap.against != Baseline::reorders) finding.where = dearest_functions(*profile);
    }
    return finding.sized(gap.ratio);
}

}  // namespace backlash::analyzers
