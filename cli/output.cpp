#include "cli/output.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "cli/commands/commands.hpp"
#include "cli/terminal.hpp"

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
    if (const auto* log = report.as<LogResult>(); log != nullptr && log->input && log->cases.empty())
        return true;
    return report.as<DoctorResult>() != nullptr || report.as<WatchResult>() != nullptr ||
           std::ranges::any_of(cases_in(report),
                               [](const CaseReport& entry) { return !entry.passes.empty(); });
}

}  // namespace

std::vector<Option> output_options() {
    std::vector<std::string> kinds = failing_kinds;
    kinds.emplace_back("none");
    return {{"format", "NAME",
             either(reports::format_names()) + "\n(default: from the extension of --output, else text)",
             false, "", reports::format_names()},
            {"output", "FILE", "write the report to this file"},
            {"charts", "", "with Markdown in a file, link charts in a folder beside it"},
            {"fail-on", "KIND,...",
             "what gives exit status 1: gap, regression, drift, memory,\nunresolved or none", false,
             "regression,drift", kinds}};
}

std::vector<Option> failing_on(const std::string& kinds, std::vector<Option> options) {
    std::ranges::find(options, "fail-on", &Option::name)->usual = kinds;
    return options;
}

Output::Output(const Arguments& arguments, Stream usual)
    : stream_(arguments.has("output") ? Stream::output : usual),
      file_(arguments.text("output") == "-" ? "" : arguments.text("output")),
      format_(reports::choose_format(arguments.text("format"), file_)),
      fail_on_(read_fail_on(arguments)) {
    if (!file_.empty()) check_writable(file_);
    if (!arguments.has("charts")) return;
    if (file_.empty() || format_.name != "markdown") {
        throw InputError("--charts is for Markdown in a file; give --output FILE.md");
    }
    chart_folder_ = file_.parent_path() / (file_.stem().string() + "-charts");
}

void Output::protect(const std::filesystem::path& file) const {
    namespace fs = std::filesystem;
    std::error_code error;
    if (file_.empty() || file.empty() || fs::is_other(file_, error)) return;
    if (through_links(file_) == through_links(file)) {
        throw InputError("--output would replace {}; give it another name", file.string());
    }
}

int Output::deliver(const Report& report) const {
    const reports::Document document = reports::compose(report);
    if (!chart_folder_.empty()) {
        std::filesystem::create_directories(chart_folder_);
        for (const auto& [name, svg] : reports::render_charts(document)) {
            replace_file(chart_folder_ / name, svg);
        }
    }
    const bool colour =
        file_.empty() && takes_colour(stream_ == Stream::error ? STDERR_FILENO : STDOUT_FILENO);
    write(format_.render(document, {colour, chart_folder_.filename()}));
    return status_of(report);
}

void Output::write(const std::string& text) const {
    if (stream_ == Stream::error) {
        write_all(STDERR_FILENO, text);
    } else if (file_.empty()) {
        print(text);
    } else {
        replace_file(file_, text);
    }
}

int Output::status_of(const Report& report) const {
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

void print(const std::string& text) {
    if (!write_all(STDOUT_FILENO, text) && errno != EPIPE) {
        throw MeasurementError("cannot write to standard output: " + system_error_text());
    }
}

}  // namespace backlash::cli
