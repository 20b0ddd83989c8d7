// One test for each pass that was measured, and one for each finding that is about no pass.

#include <fmt/core.h>
#include <pugixml.hpp>

#include <map>
#include <sstream>

#include "base/text.hpp"
#include "reports/formats/formats.hpp"
#include "reports/wording/wording.hpp"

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
        pugi::xml_document document;
        pugi::xml_node suite = document.append_child("testsuites").append_child("testsuite");
        std::map<std::string, std::size_t> counts;
        for (const auto& [key, test] : tests_) {
            ++counts[test.outcome];
            pugi::xml_node node = suite.append_child("testcase");
            node.append_attribute("classname") = printable(key.first).c_str();
            node.append_attribute("name") = printable(key.second).c_str();
            node.append_attribute("time") = fmt::format("{:.9f}", test.ms / 1000).c_str();
            if (test.outcome.empty()) continue;
            pugi::xml_node outcome = node.append_child(test.outcome.c_str());
            outcome.append_attribute("message") = printable(test.message).c_str();
            outcome.text() = printable(test.message).c_str();
        }
        suite.append_attribute("name") = printable(name).c_str();
        suite.append_attribute("tests") = tests_.size();
        suite.append_attribute("failures") = counts["failure"];
        suite.append_attribute("errors") = counts["error"];
        suite.append_attribute("skipped") = counts["skipped"];
        std::ostringstream xml;
        document.save(xml, "  ", pugi::format_indent | pugi::format_no_declaration);
        return "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n" + xml.str();
    }

private:
    using Key = std::pair<std::string, std::string>;

    std::map<Key, std::size_t> places_;
    std::vector<std::pair<Key, TestCase>> tests_;
};

void mark_unjudged(const Unjudged& one, const std::string& whole, TestSuite& suite) {
    const char* part = one.case_ ? "case" : (one.error ? "worker" : "report");
    // A pass that was not confirmed is a failure as well, so that error is the whole command's.
    const bool is_of_pass = one.reason == Unjudged::Reason::probably_slower;
    suite.mark(one.case_.value_or(whole), is_of_pass ? one.pass.value_or(part) : part, "error",
               (one.reason == Unjudged::Reason::failed ? "" : "could not judge: ") + in_words(one));
}

}  // namespace

std::string render_junit(const Document& document, const RenderOptions& /*options*/) {
    const Report& report = document.report;
    const std::string whole = "backlash " + report.command;
    TestSuite suite;
    for (const TimedPass& timed : timed_passes(report)) suite.at(timed.id, timed.pass).ms = timed.ms;
    if (const auto* compared = report.as<CompareResult>()) {
        for (const PairedSoakReport& soak : compared->soaks) {
            for (const Metric metric : {Metric::drift, Metric::memory}) suite.at(soak.case_, name_of(metric));
        }
    }
    for (const CaseReport& entry : cases_in(report)) {
        if (entry.skipped) suite.mark(entry.id, "case", "skipped", *entry.skipped);
    }
    for (const Unjudged& one : report.unjudged) mark_unjudged(one, whole, suite);
    for (const Finding& finding : report.findings) {
        if (finding.kind == FindingKind::improvement || finding.kind == FindingKind::environment ||
            finding.is_shared()) {
            continue;
        }
        // Between two sides, backward may lose ground only because forward has gained.
        if (find_in<seen::Widened>(finding.summary) != nullptr) continue;
        suite.mark(finding.case_.value_or(whole), finding.pass.value_or(name_of(finding.kind)), "failure",
                   in_words(finding.summary));
    }
    for (const Doubt& doubt : report.unresolved) {
        suite.mark(doubt.case_.empty() ? whole : doubt.case_, doubt.pass, "skipped",
                   "could not tell: " + in_words(doubt.summary));
    }
    // Dashboards refuse a file without tests.
    if (cases_in(report).empty() && report.as<HistoryResult>() == nullptr) suite.at(whole, "report");
    return suite.to_xml(whole);
}

}  // namespace backlash::reports
