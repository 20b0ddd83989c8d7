#include "base/errors.hpp"
#include "cli/commands/commands.hpp"
#include "cli/measuring.hpp"
#include "cli/options/project.hpp"
#include "experiments/bisect/bisection.hpp"

namespace backlash::cli {
namespace {

int bisect_commits(const Arguments& typed) {
    const Arguments arguments = typed.with_command_apart();
    const std::vector<std::string>& given = arguments.positional();
    if (given.size() < 2) {
        throw InputError("bisect takes two revisions, the older first, as in: backlash bisect v1.0 main");
    }
    const Output output(arguments);
    const Project project(arguments, given[0], given[1], 2);
    const experiments::BisectSettings settings{given[0], given[1], project.recipe(2),
                                               project.compare_settings(2)};
    for (const std::string& suite : Project(arguments).cases(2).suites) output.protect(suite);
    return measure_and_report("bisect", arguments, output, [&](experiments::Progress& progress) {
        return experiments::prepare_bisection(settings, progress);
    });
}

}  // namespace

Subcommand bisect_command() {
    return {.name = "bisect",
            .usage = "GOOD BAD [CASE... | -- COMMAND...]",
            .summary = "Find the commit that changed the speed, or brought drift or a leak",
            .options = failing_on("none", with_comparing_options({})),
            .examples = {"backlash bisect v1.0 main -- python train.py",
                         "backlash bisect v1.0 main --build 'make worker' --artifact worker",
                         "backlash bisect v1.0 main --model lstm --duration 1m",
                         "backlash bisect v3.5 v3.6 conv:mb4ic1ih161iw700oc32kh5kw20sh2sw2 --repo oneDNN"},
            .run = bisect_commits};
}

}  // namespace backlash::cli
