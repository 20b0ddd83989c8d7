#include "cli/commands/commands.hpp"
#include "cli/measuring.hpp"
#include "experiments/doctor/checkup.hpp"

namespace backlash::cli {
namespace {

int check_machine(const Arguments& arguments) {
    if (!arguments.positional().empty()) {
        throw InputError("doctor takes only options, not '" + arguments.positional().front() + "'");
    }
    return measure_in_testbed("doctor", arguments, Output(arguments), experiments::run_checkup);
}

}  // namespace

Subcommand doctor_command() {
    return {.name = "doctor",
            .summary = "Check this machine: topology, counters, limits, timing noise and denormals",
            .options = with_measuring_options({onednn_option()}),
            .examples = {"backlash doctor", "backlash doctor --threads 1 --format json"},
            .run = check_machine};
}

}  // namespace backlash::cli
