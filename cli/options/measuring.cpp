#include "cli/options/measuring.hpp"

#include "cli/options/pasting.hpp"
#include "cli/output.hpp"
#include "probes/process/installation.hpp"

namespace backlash::cli {

std::vector<Option> with_measuring_options(std::vector<Option> own) {
    own.insert(own.end(), {{"threads", "N", "default: OMP_NUM_THREADS, else one to each allowed core"},
                           {"no-pin", "", "do not pin threads to cores"},
                           {"timeout", "TIME",
                            "give up on a worker that is silent for this long\n(default: a minute, more for "
                            "a large case, 10m in a soak)"},
                           record_option()});
    for (const Option& option : output_options()) own.push_back(option);
    return own;
}

Option record_option() {
    return {"record", "FILE", "keep the samples here (default: a new file under .backlash/)"};
}

Option gap_option() {
    return {"gap", "FACTOR", "flag a pass that takes this many times what it should\n(default: 3)"};
}

Option onednn_option() {
    return {"onednn", "PREFIX", "use this oneDNN install or build tree"};
}

std::vector<Option> with_case_options(const std::vector<Option>& own) {
    std::vector<Option> options{
        {"suite", "NAME|FILE",
         "a built-in suite, a suite file, a benchdnn batch file, or -;\ncan be given several times", true, "",
         readers::built_in_suites(probes::installation::suites())},
        {"filter", "REGEX", "keep the cases whose id or name has a match"},
        {"driver", "KIND", "what a benchdnn file's descriptors are, if it cannot be told"}};
    options.insert(options.end(), own.begin(), own.end());
    return options;
}

readers::CaseSelection read_case_selection(const Arguments& arguments, std::ptrdiff_t skipped) {
    readers::CaseSelection selection{{arguments.positional().begin() + skipped, arguments.positional().end()},
                                     arguments.all("suite"),
                                     arguments.text("filter"),
                                     arguments.text("driver")};
    if (std::erase(selection.cases, "-") + std::erase(selection.suites, "-") > 0) {
        selection.cases.push_back(cases_on_standard_input());
    }
    return selection;
}

std::optional<pid_t> read_process_id(const Arguments& arguments) {
    const auto number = arguments.count("pid");
    if (number && !std::in_range<pid_t>(*number)) {
        throw InputError("there is no process " + arguments.text("pid"));
    }
    return number ? std::optional(static_cast<pid_t>(*number)) : std::nullopt;
}

experiments::TestbedSettings read_testbed_settings(const Arguments& arguments) {
    experiments::TestbedSettings settings{.onednn = arguments.text("onednn"),
                                          .pin = !arguments.has("no-pin"),
                                          .timeout_ms = arguments.duration_ms("timeout")};
    if (arguments.has("threads")) {
        settings.threads = probes::parse_thread_count("--threads", arguments.text("threads"));
    }
    return settings;
}

}  // namespace backlash::cli
