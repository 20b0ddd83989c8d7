// What was read from a user's file, or from a job's output.

#include <fmt/core.h>

#include "base/figures.hpp"
#include "reports/charts/charts.hpp"
#include "reports/sections/sections.hpp"

namespace backlash::reports {
namespace {

std::string accounted_for(const TraceReport& trace) {
    const std::string sums =
        fmt::format("Execution takes {}, of which reorders {}; {}.", duration(trace.execution_ms),
                    duration(trace.reorder_ms),
                    trace.creation_ms > 0 ? "creation takes " + duration(trace.creation_ms)
                                          : "creation is not in the log");
    if (!trace.wall_share) {
        return sums +
               " Without timestamps, the log cannot show drift, or time that bypasses oneDNN; set "
               "ONEDNN_VERBOSE_TIMESTAMP=1.";
    }
    return fmt::format("{} That accounts for {} of the {} of wall time{}.", sums, percent(*trace.wall_share),
                       duration(*trace.log.wall_ms),
                       *trace.wall_share > 1.02 ? ", since several primitives ran at once"
                                                : "; the rest was spent outside oneDNN");
}

}  // namespace

void add_trace(const TraceReport& trace, Blocks& blocks) {
    Table table{
        "",
        {{"primitive"}, {"pass"}, {"executions", true}, {"ms", true}, {"share", true}, {"creation ms", true}},
        {{}}};
    for (const TimeShare& part : trace.by_primitive) {
        table.groups.front().rows.push_back(
            {{part.primitive, part.pass, std::to_string(part.executions), figure(part.ms),
              percent(part.share), part.create_ms > 0 ? figure(part.create_ms) : "-"}});
    }
    blocks.emplace_back(Heading{"Where the time went"});
    add_chart(chart_of_trace(trace), blocks);
    blocks.emplace_back(table);
    blocks.emplace_back(Paragraph{accounted_for(trace)});
}

void add_source(const LogResult& log, Blocks& blocks) {
    if (!log.input) return;
    const Source& source = *log.input;
    std::vector<Fact> facts;
    for (const std::string& reading : source.readings) facts.push_back({facts.empty() ? "as" : "", reading});
    if (facts.empty()) facts.push_back({"as", "no line gives a step or a timing; --pattern can name one"});
    if (log.trace && log.trace->log.graph_lines > 0) {
        facts.push_back({"graph", counted(log.trace->log.graph_lines, "execution") +
                                      " left out, since their primitives are counted"});
    }
    facts.push_back({"lines", fmt::format("{}, of which {} skipped", source.lines,
                                          source.skipped == 0 ? "none" : std::to_string(source.skipped))});
    if (const auto& first = source.first_skipped) {
        facts.back().text += fmt::format("; the first is line {}:", first->number);
        facts.push_back({"", first->text, Style::verbatim});
    }
    blocks.emplace_back(Heading{"How " + source.name + " was read"});
    blocks.emplace_back(Facts{facts});
}

}  // namespace backlash::reports
