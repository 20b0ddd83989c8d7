#include "experiments/builds/onednn_recipe.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "cases/training/model_case.hpp"
#include "cases/training/models.hpp"
#include "probes/process/installation.hpp"

namespace backlash::experiments {
namespace {

std::vector<PlannedCase> with_layers_of_models(const std::vector<PlannedCase>& cases) {
    // The kinds of the layers do not depend on the data.
    constexpr Geometry usual{.batch = 1, .rows = 28, .columns = 28, .classes = 10};
    std::vector<PlannedCase> layers;
    for (const PlannedCase& planned : cases) {
        if (!is_model(planned.id)) {
            layers.push_back(planned);
            continue;
        }
        for (const ModelLayer& layer : models().at(job_of_model(planned.id).model).layers(usual)) {
            layers.push_back({layer.case_.id});
        }
    }
    return layers;
}

/// Patterns for the source files that none of the cases needs.
std::vector<std::string> unneeded_sources(const std::vector<PlannedCase>& cases) {
    std::vector<std::string> patterns;
    for (std::size_t kind = 0; kind < layer_kind_count; ++kind) {
        const std::string_view pattern = traits_of(static_cast<LayerKind>(kind)).onednn_sources;
        const auto needs_it = [&](const PlannedCase& planned) {
            return !planned.skipped && traits_of(planned.layer().problem.kind).onednn_sources == pattern;
        };
        if (pattern.empty() || is_one_of(pattern, patterns) || std::ranges::any_of(cases, needs_it)) continue;
        patterns.emplace_back(pattern);
    }
    patterns.emplace_back("lrn|prelu|resampling|shuffle|group_norm|instance_norm");
    return patterns;
}

}  // namespace

BuildRecipe completed_for_onednn(BuildRecipe recipe) {
    if (!recipe.command.empty()) {
        if (recipe.artifact.empty()) recipe.artifact = "build";
        return recipe;
    }
    if (recipe.cases.cases.empty() && recipe.cases.suites.empty()) recipe.cases.suites = {"demo"};
    const std::vector<PlannedCase> cases =
        with_layers_of_models(readers::select_cases_and_models(recipe.cases, probes::installation::suites()));
    recipe.command = fmt::format(
        "sh {} {}", shell_word((probes::installation::sources() / "cmake/onednn/build.sh").string()),
        shell_word(join(unneeded_sources(cases), ";")));
    recipe.artifact = "install";
    return recipe;
}

}  // namespace backlash::experiments
