// One test for each pass that was measured, and one for each finding that is about no pass.

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "reports/formats/formats.hpp"
#include "reports/formats/markup.hpp"

namespace backlash::reports {
namespace {

struct TestCase {
    double ms = 0;
    std::string outcome;  // failure, error or skipped; empty if it passed
    std::string message;
};

class TestSuite {
public:
    TestCase& at(const std::string& id, const std::string& pass) {
        const auto [place, is_new] = places_.try_emplace({id, pass}, tests_.size());
        if (is_new) tests_.push_back({place->first, {}});
        return tests_[place->second].second;
    }

    void mark(const std::string& id, const std::string& pass, const char* outcome,
              const std::string& message) {
        TestCase& test = at(id, pass);
        if (test.outcome.empty()) test.outcome = outcome;
        test.message += (test.message.empty() ? "" : "; ") + message;
    }

    std::string to_xml(const std::string& name) const {
        std::map<std::string, std::size_t> counts;
        std::string body;
        for (const auto& [key, test] : tests_) {
            ++counts[test.outcome];
            body += fmt::format(R"(    <testcase classname="{}" name="{}" time="{:.9f}">)",
                                markup_text(key.first), markup_text(key.second), test.ms / 1000);
            if (!test.outcome.empty()) {
                body +=
                    fmt::format(R"(<{0} message="{1}">{1}</{0}>)", test.outcome, markup_text(test.message));
            }
            body += "</testcase>\n";
        }
        return fmt::format(
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
            "  <testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" errors=\"{}\" skipped=\"{}\">\n{}  "
            "</testsuite>\n</testsuites>\n",
            markup_text(name), tests_.size(), counts["failure"], counts["error"], counts["skipped"], body);
    }

private:
    using Key = std::pair<std::string, std::string>;

    std::map<Key, std::size_t> places_;
    std::vector<std::pair<Key, TestCase>> tests_;
};

}  // namespace

std::string render_junit(const Document& document, const RenderOptions& /*options*/) {
    const Report& report = document.report;
    const std::string whole = "backlash " + report.command;
    TestSuite suite;
    for (const TimedPass& timed : timed_passes(report)) suite.at(timed.id, timed.pass).ms = timed.ms;
    for (const CaseReport& entry : report.cases) {
        if (entry.error) suite.mark(entry.id, "case", "error", *entry.error);
        if (entry.skipped) suite.mark(entry.id, "case", "skipped", *entry.skipped);
    }
    if (report.training && report.training->error) {
        suite.mark(whole, "worker", "error", *report.training->error);
    }
    for (const Finding& finding : report.findings) {
        if (finding.kind == FindingKind::improvement || finding.kind == FindingKind::environment) continue;
        suite.mark(finding.case_.value_or(whole), finding.pass.value_or(name_of(finding.kind)), "failure",
                   finding.summary);
    }
    for (const Doubt& doubt : report.unresolved) {
        suite.mark(doubt.case_.empty() ? whole : doubt.case_, doubt.pass, "skipped",
                   "could not tell: " + doubt.summary);
    }
    // Dashboards refuse a file without tests.
    if (report.cases.empty() && !report.history) suite.at(whole, "report");
    return suite.to_xml(whole);
}

}  // namespace backlash::reports
