
#include <span>

#include "cli/commands/commands.hpp"
#include "cli/measuring.hpp"
#include "cli/options/jobs.hpp"
#include "cli/options/project.hpp"
#include "cli/options/reading.hpp"
#include "cli/options/sharding.hpp"
#include "experiments/builds/repository.hpp"
#include "experiments/builds/toolchain.hpp"
#include "experiments/compare/comparison.hpp"
#include "probes/process/installation.hpp"

namespace backlash::cli {
namespace {

constexpr const char* usual_form =
    "compare takes two sides, as in: backlash compare system /opt/onednn --suite bert, or: backlash compare "
    "main . -- python train.py";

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

/// Those that bear on the result, to give again.
std::vector<std::string> flags_of_sides(const Arguments& arguments) {
    std::vector<std::string> flags;
    for (const std::string flag :
         {"repo", "build", "artifact", "base-env", "new-env", "threshold", "duration", "data"}) {
        for (const std::string& value : arguments.all(flag)) flags.insert(flags.end(), {"--" + flag, value});
    }
    return flags;
}

std::vector<std::string> to_type_again(const Arguments& arguments) {
    std::vector<std::string> typed =
        arguments.typed_flags_but({"record", "output", "format", "fail-on", "commands"});
    if (arguments.has("commands")) typed.emplace_back("--commands");
    std::ranges::copy(arguments.positional(), std::back_inserter(typed));
    if (!arguments.command().empty()) typed.emplace_back("--");
    std::ranges::copy(arguments.command(), std::back_inserter(typed));
    return typed;
}

/// Two commands, or one in two environments, in the user's files as they stand.
int compare_commands(const Arguments& arguments) {
    const std::vector<std::string>& lines = arguments.positional();
    const Project project(arguments);
    std::array<experiments::JobRecipe, 2> jobs;
    std::array<std::string, 2> labels;
    if (arguments.has("commands")) {
        if (lines.size() != 2 || !arguments.command().empty()) {
            throw InputError(
                "--commands takes two, each in quotes, as in: --commands 'python old.py' 'python new.py'");
        }
        for (std::size_t side = 0; side < jobs.size(); ++side) {
            jobs.at(side) = job_recipe(arguments, through_shell(lines[side]));
            labels.at(side) = std::exchange(jobs.at(side).id, two_commands);
        }
    } else if (const auto job = project.job(0)) {
        jobs.fill(*job);
        labels.fill(job->id);
    } else {
        throw InputError(usual_form);
    }
    for (const char* flag : {"repo", "build"}) {
        if (arguments.has(flag)) {
            throw InputError("--{} needs two revisions, as in: backlash compare main . -- python train.py",
                             flag);
        }
    }
    const Output output(arguments);
    experiments::CompareSettings settings = project.compare_settings(2, true);
    settings.flags = to_type_again(arguments);
    const auto base =
        experiments::side_of_command(labels[0], jobs[0], read_environment(arguments, "base-env"));
    const auto changed =
        experiments::side_of_command(labels[1], jobs[1], read_environment(arguments, "new-env"));
    return measure_and_report("compare", arguments, output, [&](experiments::Progress& progress) {
        return experiments::prepare_comparison(base, changed, settings, progress);
    });
}

/// backlash.toml's command is for revisions, and no reason to take a file or a library for one.
bool is_revision_here(const std::string& typed, const Project& here) {
    experiments::BuildRecipe recipe = here.recipe(2);
    if (here.arguments.command().empty()) recipe.job.reset();
    return experiments::names_a_revision(typed, recipe);
}

int compare_sides(const Arguments& typed) {
    const Arguments arguments = typed.with_command_apart();
    const std::vector<std::string>& given = arguments.positional();
    if (arguments.has("commands") || given.empty()) return compare_commands(arguments);
    if (given.size() < 2) throw InputError(usual_form);
    const Output output(arguments);
    const Project here(arguments);
    const bool are_revisions = is_revision_here(given[0], here);
    const Project project = are_revisions ? Project(arguments, given[0], given[1], 2) : here;
    experiments::BuildRecipe recipe = project.recipe(2);
    if (!are_revisions) recipe.job.reset();
    experiments::CompareSettings settings = project.compare_settings(2, recipe.job.has_value());
    settings.flags = recipe.job ? to_type_again(arguments) : flags_of_sides(arguments);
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
        .usage = "[BASE NEW] [CASE... | -- COMMAND...]",
        .summary = "Say whether the new side is slower, faster or the same, and how it holds up",
        .options = with_sharding_options(with_comparing_options(with_layout_options({
            {"commands", "", "BASE and NEW are two commands for the shell"},
            {"base-env", "NAME=VALUE", "a variable for the base side; can be given several times", true},
            {"new-env", "NAME=VALUE", "the same for the new side", true},
        }))),
        .examples = {"backlash compare main . -- python train.py",
                     "backlash compare --commands 'python old.py' 'python new.py'",
                     "backlash compare --new-env OMP_NUM_THREADS=1 -- python train.py",
                     "backlash compare system /opt/onednn-3.13 --suite rnn-table --output table.md",
                     "backlash compare system /opt/onednn-3.13 --model lenet --model transformer",
                     "backlash compare old/worker new/worker --duration 2m",
                     "backlash compare main . --build 'make worker' --artifact worker",
                     "backlash compare system system ip:mb64ic800oc500 --new-env ONEDNN_MAX_CPU_ISA=AVX2",
                     "backlash compare old/my_benchmark new/my_benchmark --threshold 1%",
                     "backlash compare before.json after.json", "backlash compare monday.log tuesday.log"},
        .run = compare_sides};
}

}  // namespace backlash::cli
