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

bool has_measured(const Report& report) {
    // A shard may have got no case, or only ones to skip.
    if (report.shards && report.shards->only) return true;
    if (const auto* soak = report.as<SoakResult>()) return !soak->training.error;
    if (const auto* shown = report.as<HistoryResult>()) return !shown->history.series.empty();
    if (const auto* log = report.as<LogResult>(); log != nullptr && log->input && log->cases.empty()) {
        return true;
    }
    return report.as<DoctorResult>() != nullptr || report.as<WatchResult>() != nullptr ||
           std::ranges::any_of(cases_in(report),
                               [](const CaseReport& entry) { return !entry.passes.empty(); });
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
    const auto has_failed = [](const CaseReport& entry) { return entry.error.has_value(); };
    if (!has_measured(report) || (report.shards && !report.shards->missing.empty()) ||
        std::ranges::any_of(cases_in(report), has_failed)) {
        return exit_status::not_measured;
    }
    const auto fails = [&](const Finding& finding) { return is_one_of(name_of(finding.kind), fail_on_); };
    const bool fails_on_doubt = !report.unresolved.empty() && is_one_of("unresolved", fail_on_);
    return fails_on_doubt || std::ranges::any_of(report.findings, fails) ? exit_status::found
                                                                         : exit_status::fine;
}

}  // namespace backlash::cli
