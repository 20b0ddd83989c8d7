#include "experiments/tune/remedy_pairs.hpp"

#include <cmath>

#include "base/figures.hpp"
#include "base/stopwatch.hpp"
#include "experiments/isolation/private_view.hpp"
#include "experiments/pairing/side_in_role.hpp"
#include "probes/preload/board.hpp"
#include "records/samples/sketch.hpp"
#include "stats/descriptive.hpp"

namespace backlash::experiments {
namespace {

/// By as much as another order of a product's sum would.
constexpr const char* nudging = R"(
for weight in model.parameters():
    weight.data.mul_(1 + 1e-6 * torch.arange(weight.numel()).sin().view(weight.shape))
)";

std::optional<StepDifference> difference_between(const JobRun& base, const JobRun& changed) {
    constexpr double beyond_compare = 2;
    const bool has_sketches = !base.first_step.gradients.empty();
    if (base.losses.empty() && !has_sketches) return std::nullopt;
    // Without gradients, the later losses have to show them.
    const auto losses_of = [&](const JobRun& run) {
        const std::size_t count = std::min(base.losses.size(), changed.losses.size());
        return Outputs{
            {"loss", stats::slice(run.losses, 0, has_sketches ? std::min<std::size_t>(count, 1) : count)}};
    };
    const auto apart = [&](const Outputs& one, const Outputs& other) {
        return rounded(relative_difference(one, other).value_or(beyond_compare));
    };
    StepDifference difference{apart(losses_of(base), losses_of(changed))};
    if (has_sketches) {
        difference.gradients = apart(base.first_step.gradients, changed.first_step.gradients);
        difference.update = apart(base.first_step.update, changed.first_step.update);
    }
    return difference;
}

void fill_in(const Pair& measured, RemedyPair& pair) {
    pair.base_ms = measured.base.side.turns.begin()->second.ms;
    pair.new_ms = measured.new_.side.turns.begin()->second.ms;
    for (Series* side : {&pair.base_ms, &pair.new_ms}) std::ranges::transform(*side, side->begin(), rounded);
    const JobRun& base = measured.base.job.value();
    const JobRun& changed = measured.new_.job.value();
    if (base.startup_ms && changed.startup_ms) {
        pair.later_start_ms = rounded(*changed.startup_ms - *base.startup_ms);
    }
    pair.difference = difference_between(base, changed);
}

}  // namespace

RemedyPairSource::RemedyPairSource(JobRecipe recipe, analyzers::JobRemedies remedies, Recorder& recorder)
    : recipe_(std::move(recipe)), remedies_(std::move(remedies)), recorder_(recorder) {
    recipe_.is_only_timed = true;
}

RemedyPairSource::~RemedyPairSource() {
    if (!recipe_.shared_folder.empty()) remove_tree(recipe_.shared_folder);
}

ResolvedSide RemedyPairSource::side_with(const analyzers::JobRemedies& remedies, bool is_check) const {
    Named<std::string> environment = analyzers::environment_of(remedies);
    environment["BACKLASH_TUNING"] = analyzers::code_of(remedies);
    if (is_check) environment["BACKLASH_WITHOUT_CHANCE"] = "1";
    if (std::ranges::any_of(remedies, &JobRemedy::needs_our_flush)) environment[probes::flush_variable] = "1";
    if (std::ranges::any_of(remedies, &JobRemedy::compiles)) {
        environment["TORCHINDUCTOR_CACHE_DIR"] = recipe_.shared_folder;
    }
    return side_of_command("", recipe_, environment);
}

const RemedyPair& RemedyPairSource::measure(RemedyPair pair, double allowance_ms, double patience_ms) {
    const Stopwatch watch;
    // Private files would have each pair compile anew.
    if (recipe_.shared_folder.empty() &&
        std::ranges::any_of(analyzers::named_in(remedies_, pair.new_), &JobRemedy::compiles)) {
        recipe_.shared_folder = make_scratch();
    }
    try {
        const std::tuple key{pair.purpose, pair.base, pair.new_};
        if (!sources_.contains(key)) {
            const bool is_check = pair.purpose == RemedyPair::Purpose::check;
            const analyzers::JobRemedies changed = pair.new_.empty()
                                                       ? analyzers::JobRemedies{{.model_code = nudging}}
                                                       : analyzers::named_in(remedies_, pair.new_);
            sources_[key] = open_pair_source(
                side_with(analyzers::named_in(remedies_, pair.base), is_check), side_with(changed, is_check),
                {.timeout_ms = patience_ms, .usual_patience_ms = allowance_ms / allowance_in(1)});
        }
        fill_in(sources_.at(key).measure({.allowance_ms = allowance_ms}), pair);
    } catch (const MeasurementError& error) {
        pair.error = error.what();
        const auto* of_side = dynamic_cast<const SideFailure*>(&error);
        pair.base_failed = of_side != nullptr && of_side->is_of_base;
    }
    pair.seconds = rounded(watch.seconds());
    recorder_.add(pair);
    return *all_.emplace_back(&pairs_.emplace_back(std::move(pair)));
}

}  // namespace backlash::experiments
