#include "reports/formats/history_csv.hpp"

#include <fmt/core.h>

#include "base/text.hpp"

namespace backlash::reports {
namespace {

/// A spreadsheet would run text that starts as a formula does, even in quotes.
std::string csv_cell(const std::string& text) {
    std::string shown = printable(text);
    if (const std::string start = trimmed(shown).substr(0, 1); !start.empty() && contains("=+-@", start)) {
        shown.insert(0, "'");
    }
    if (shown.find_first_of(",;\"") == std::string::npos) return shown;
    return '"' + join(split(shown, '"'), "\"\"") + '"';
}

}  // namespace

std::string render_history_csv(const std::vector<Commit>& commits, const std::vector<HistorySeries>& all) {
    std::vector<std::string> starts;
    starts.reserve(commits.size());
    for (const Commit& commit : commits) {
        starts.push_back(csv_cell(commit.id) + "," + csv_cell(commit.subject));
    }
    std::vector<std::string> rows(commits.size());
    for (const HistorySeries& series : all) {
        const std::string name =
            join({csv_cell(series.machine), csv_cell(series.case_), csv_cell(series.pass)}, ",");
        for (std::size_t i = 0; i < series.ms.size(); ++i) {
            const std::string link = series.links.empty() ? ","
                                                          : fmt::format("{},{}", series.links[i].ratio,
                                                                        csv_cell(series.links[i].base));
            rows[series.commits[i]] +=
                fmt::format("{},{},{},{},{}\n", starts[series.commits[i]], name, series.ms[i],
                            csv_cell(series.impl_names[series.impls[i]]), link);
        }
    }
    return "commit,subject,machine,case,pass,ms,impl,ratio,base\n" + join(rows, "");
}

}  // namespace backlash::reports
