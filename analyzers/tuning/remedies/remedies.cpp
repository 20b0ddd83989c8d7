#include "analyzers/tuning/remedies/remedies.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace backlash::analyzers {
namespace {

constexpr const char* tuning_each_model = R"(
# The rest tunes each model as it first runs. Leave it out if you call tune_model(model) yourself.
import weakref
from torch.optim.optimizer import register_optimizer_step_post_hook

def tune_and_call(model, *inputs, **options):
    if not torch.is_grad_enabled() or next(model.parameters(), None) is None:
        return untuned_call(model, *inputs, **options)
    torch.nn.Module.__call__ = untuned_call
    if model not in already_tuned:
        already_tuned.add(model)
        tune_model(model)
    outputs = untuned_call(model, *inputs, **options)
    torch.nn.Module.__call__ = tune_and_call
    return outputs

def look_for_models(optimizer, *_):  # only while an optimiser is new
    call = untuned_call if optimizer in already_tuned else tune_and_call
    already_tuned.add(optimizer)
    if torch.nn.Module.__call__ is not call:
        torch.nn.Module.__call__ = call

already_tuned, untuned_call = weakref.WeakSet(), torch.nn.Module.__call__
torch.nn.Module.__call__ = tune_and_call
register_optimizer_step_post_hook(look_for_models)
)";

}  // namespace

std::vector<const LayerProfile*> TunedJob::slow_layers() const {
    std::vector<const LayerProfile*> layers;
    for (const LayerProfile& layer : profile.layers) {
        if (std::ranges::count(findings, layer.name, &Finding::layer) > 0) layers.push_back(&layer);
    }
    return layers;
}

std::optional<WeightedShape> convolution_in(const LayerProfile& layer) {
    const std::optional<Case> parsed = try_parse_case(layer.case_.value_or(""));
    const auto* shape = parsed ? std::get_if<WeightedShape>(&parsed->problem.shape) : nullptr;
    return shape != nullptr && layer.type == "Conv2d" && shape->window.size() == 2 ? std::optional(*shape)
                                                                                   : std::nullopt;
}

JobRemedies remedies_for(const TunedJob& job) {
    JobRemedies all;
#define BACKLASH_SUGGEST(name) std::ranges::move(remedies::name(job), std::back_inserter(all));
    BACKLASH_JOB_REMEDIES(BACKLASH_SUGGEST)
#undef BACKLASH_SUGGEST
    return all;
}

std::string code_of(const JobRemedies& remedies) {
    std::vector<std::string> paragraphs;
    std::string on_model;
    for (const JobRemedy& remedy : remedies) {
        for (const std::string& paragraph : remedy.code) {
            if (!is_one_of(trimmed(paragraph), paragraphs)) paragraphs.push_back(trimmed(paragraph));
        }
        for (const std::string& line : words(remedy.model_code, "\n")) on_model += "\n    " + line;
    }
    if (!on_model.empty()) {
        paragraphs.push_back("def tune_model(model):" + on_model);
        paragraphs.push_back(trimmed(tuning_each_model));
    }
    const std::string code = join(paragraphs, "\n\n");
    return contains(code, "torch.") ? "import torch\n\n" + code : code;
}

Named<std::string> environment_of(const JobRemedies& remedies) {
    Named<std::string> all;
    for (const JobRemedy& remedy : remedies) {
        for (const auto& [name, value] : remedy.environment) all[name] = value;
    }
    return all;
}

JobRemedies named_in(const JobRemedies& all, const std::vector<std::string>& names) {
    JobRemedies some = all;
    std::erase_if(some, [&](const JobRemedy& remedy) { return !is_one_of(remedy.name, names); });
    return some;
}

}  // namespace backlash::analyzers
