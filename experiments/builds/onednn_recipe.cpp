#include "experiments/builds/onednn_recipe.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "probes/process/installation.hpp"

namespace backlash::experiments {
namespace {

/// Patterns for the source files that none of the cases needs. Matmul, inner product, binary, eltwise, sum,
/// reduction and reorder always stay: other primitives run them, and would quietly take a slower path
/// without.
std::vector<std::string> unneeded_sources(const std::vector<PlannedCase>& cases) {
    static const Named<std::vector<std::string>> kinds_by_pattern{
        {"conv[_.o]", {"conv", "deconv"}},
        {"rnn", {"rnn"}},
        {"pool", {"pool"}},
        {"batch_norm|bnorm", {"bnorm"}},
        {"layer_norm", {"lnorm"}},
        {"softmax", {"softmax"}},
        {"lrn|prelu|resampling|shuffle|group_norm|instance_norm", {}}};
    std::vector<std::string> patterns;
    for (const auto& [pattern, kinds] : kinds_by_pattern) {
        const auto needs_it = [&kinds = kinds](const PlannedCase& planned) {
            return is_one_of(lowered(split(planned.id, ':').front()), kinds);
        };
        if (std::ranges::none_of(cases, needs_it)) patterns.push_back(pattern);
    }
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
        readers::select_cases(recipe.cases, probes::installation::suites());
    recipe.command = fmt::format(
        "sh {} {}", shell_word((probes::installation::worker_source() / "cmake/onednn/build.sh").string()),
        shell_word(join(unneeded_sources(cases), ";")));
    recipe.artifact = "install";
    // Its build knows all its dependencies, so a clean one would only take longer.
    recipe.is_clean = false;
    return recipe;
}

}  // namespace backlash::experiments
