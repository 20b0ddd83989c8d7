
#include <span>

#include "cli/commands/commands.hpp"
#include "cli/measuring.hpp"
#include "cli/options/project.hpp"
#include "cli/options/reading.hpp"
#include "cli/options/sharding.hpp"
#include "experiments/builds/repository.hpp"
#include "experiments/builds/toolchain.hpp"
#include "experiments/compare/comparison.hpp"
#include "probes/process/installation.hpp"

namespace backlash::cli {
namespace {

Named<std::string> read_environment(const Arguments& arguments, const std::string& flag) {
    Named<std::string> environment;
    for (const std::string& setting : arguments.all(flag)) {
        const std::size_t equals = setting.find('=');
        if (equals == 0 || equals == std::string::npos) {
            throw InputError("--{} takes NAME=VALUE, not '{}'", flag, setting);
        }
        environment[setting.substr(0, equals)] = setting.substr(equals + 1);
    }
    return environment;
}

experiments::ShardedCommand as_sharded(const Arguments& arguments, const experiments::BuildRecipe& recipe,
                                       const experiments::CompareSettings& settings) {
    experiments::ShardedCommand command{
        "compare", arguments.positional(), {}, experiments::fingerprint_of(recipe, settings)};
    for (std::string& side : std::span(command.positional).first(2)) {
        if (!experiments::names_a_revision(side, recipe)) {
            command.inputs += experiments::stamp_of(side);
            continue;
        }
        command.inputs += experiments::toolchain_fingerprint();
        if (side == experiments::work_tree) {
            command.inputs += experiments::draft_of_work_tree(recipe);
        } else {
            side = short_id(experiments::Repository(recipe.repository).resolve(side).id);
        }
    }
    // The sides may have cases of their own, which only a node can ask them for.
    if (settings.keeps_usual_cases) return command;
    const readers::CaseSelection& selection = settings.selection;
    if (!selection.cases.empty() || !selection.suites.empty()) command.pieces = selection.cases.size();
    if (!selection.suites.empty()) {
        *command.pieces += readers::select_cases({.suites = selection.suites, .driver = selection.driver},
                                                 probes::installation::suites())
                               .size();
    }
    return command;
}

int compare_sides(const Arguments& arguments) {
    const std::vector<std::string>& given = arguments.positional();
    if (given.size() < 2) {
        throw InputError("compare takes two sides, as in: backlash compare system /opt/onednn --suite bert");
    }
    const Output output(arguments);
    const Project here(arguments);
    const Project project = experiments::names_a_revision(given[0], here.recipe(2))
                                ? Project(arguments, given[0], given[1], 2)
                                : here;
    experiments::CompareSettings settings = project.compare_settings(2);
    for (const std::string flag :
         {"repo", "build", "artifact", "base-env", "new-env", "threshold", "duration", "data"}) {
        for (const std::string& value : arguments.all(flag)) {
            settings.flags.insert(settings.flags.end(), {"--" + flag, value});
        }
    }
    const experiments::BuildRecipe recipe = project.recipe(2);
    const Named<std::string> base_environment = read_environment(arguments, "base-env");
    const Named<std::string> new_environment = read_environment(arguments, "new-env");
    for (const std::string& file : {given[0], given[1]}) output.protect(file);
    for (const std::string& suite : here.cases(2).suites) output.protect(suite);

    if (wants_slurm(arguments)) {
        return measure_on_slurm(as_sharded(arguments, recipe, settings), arguments, output);
    }
    return measure_and_report("compare", arguments, output, [&](experiments::Progress& progress) {
        const experiments::ResolvedSide base =
            experiments::resolve_side(given[0], base_environment, recipe, progress);
        const experiments::ResolvedSide changed =
            experiments::resolve_side(given[1], new_environment, recipe, progress);
        if (base.info.kind == SideKind::saved) {
            if (arguments.has("shard")) {
                throw InputError("saved results are not measured, so they have no shards");
            }
            if (arguments.has("model")) throw InputError("saved results train no model; leave out --model");
            // They have their own cases, whatever the project measures.
            settings.selection = read_case_selection(arguments, 2);
            settings.duration_ms = arguments.duration_ms("duration");
            settings.reading = read_reading_options(arguments);
        }
        return experiments::prepare_comparison(base, changed, settings, progress);
    });
}

}  // namespace

Subcommand compare_command() {
    return {
        .name = "compare",
        .usage = "BASE NEW [CASE...]",
        .summary = "Say whether the new side is slower, faster or the same, and how it holds up",
        .options = with_sharding_options(with_comparing_options(with_layout_options({
            {"base-env", "NAME=VALUE", "a variable for the base side; can be given several times", true},
            {"new-env", "NAME=VALUE", "the same for the new side", true},
        }))),
        .examples = {"backlash compare system /opt/onednn-3.13 --suite rnn-table --output table.md",
                     "backlash compare system /opt/onednn-3.13 --model lenet --model transformer",
                     "backlash compare old/worker new/worker --duration 2m",
                     "backlash compare main . --build 'make worker' --artifact worker",
                     "backlash compare system system ip:mb64ic800oc500 --new-env ONEDNN_MAX_CPU_ISA=AVX2",
                     "backlash compare old/my_benchmark new/my_benchmark --threshold 1%",
                     "backlash compare before.json after.json", "backlash compare monday.log tuesday.log"},
        .run = compare_sides};
}

}  // namespace backlash::cli
