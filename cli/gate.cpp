#include "cli/gate.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "cli/commands/commands.hpp"

namespace backlash::cli {
namespace {

const std::vector<std::string> failing_kinds{"gap", "regression", "drift", "memory", "unresolved"};

std::vector<std::string> read_fail_on(const Arguments& arguments) {
    if (is_one_of(arguments.text("fail-on"), {"", "none"})) return {};
    std::vector<std::string> chosen = split(arguments.text("fail-on"), ',');
    for (const std::string& kind : chosen) {
        if (is_one_of(kind, failing_kinds)) continue;
        throw InputError("--fail-on cannot have '{}'; list any of {}, or give none alone", kind,
                         listed(failing_kinds));
    }
    return chosen;
}

}  // namespace

Option fail_on_option() {
    std::vector<std::string> kinds = failing_kinds;
    kinds.emplace_back("none");
    return {"fail-on",
            "KIND,...",
            "what gives exit status 1: gap, regression, drift, memory,\nunresolved or none",
            false,
            "regression,drift",
            kinds};
}

Gate::Gate(const Arguments& arguments) : fail_on_(read_fail_on(arguments)) {}

int Gate::status_of(const Report& report) const {
    if (std::ranges::any_of(report.unjudged, &Unjudged::is_failure)) return exit_status::not_measured;
    // What is sure stays so beside a doubt, and must not pass for a run that is worth another try.
    const auto fails = [&](const Finding& finding) {
        // Drift or a leak that only the new side has is a regression too.
        return !finding.is_shared() && (is_one_of(name_of(finding.kind), fail_on_) ||
                                        (finding.side == Whose::new_ && is_one_of("regression", fail_on_)));
    };
    if (std::ranges::any_of(report.findings, fails)) return exit_status::found;
    if (!report.unjudged.empty()) return exit_status::not_measured;
    return !report.unresolved.empty() && is_one_of("unresolved", fail_on_) ? exit_status::found
                                                                           : exit_status::fine;
}

}  // namespace backlash::cli
