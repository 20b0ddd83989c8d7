// What Google Benchmark prints on the console, and its CSV.

#include <algorithm>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "readers/benchmarks/gbench_file.hpp"
#include "readers/tables/cells.hpp"
#include "readers/text/numbers.hpp"
#include "readers/text/pattern.hpp"
#include "readers/text/vocabulary.hpp"

namespace backlash::readers {
namespace {

Pattern& console_header() {
    static Pattern header(R"((?m)^\h*+Benchmark\h++Time(?:\((\w++)\))?\h++CPU(?:\(\w++\))?\h++Iterations\b)");
    return header;
}

Pattern& csv_header() {
    static Pattern header(
        R"((?m)^(?=.*\breal.?time\b)(?=.*\bcpu.?time\b)(?=.*\btime.?unit\b)(?=.*\bname\b)[^{:\n]*[,;\t])",
        Pattern::Letters::in_any_case);
    return header;
}

/// The lines above the results, which may be those of several runs.
void read_context(const std::string& line, BenchmarkContext& context) {
    static Pattern processors(R"(^Run on \((\d++) X )");
    static Pattern cache(R"(^\s*+L\d \w++ (\d++) ?K)");
    static Pattern own(R"(^(onednn_version|onednn_isa|openmp_threads): (.*))");
    if (processors.find_in(line)) {
        context.num_cpus = to_integer(processors.group(1));
        context.caches.clear();
    } else if (cache.find_in(line)) {
        context.caches.push_back({1024 * to_number(cache.group(1)).value_or(0)});
    } else if (own.find_in(line)) {
        if (own.group(1) == "onednn_version") context.onednn_version = own.group(2);
        if (own.group(1) == "onednn_isa") context.onednn_isa = own.group(2);
        if (own.group(1) == "openmp_threads") context.openmp_threads = own.group(2);
    }
}

}  // namespace

bool is_gbench_console(std::string_view text) {
    // A paste may lack the header. Then the names must be as the library makes them.
    static Pattern row(
        R"((?m)^ *(?:BM_|[A-Za-z_][^\s/]*+/)\S*+ ++[\d.]++ ([num]?s) ++[\d.]++ \1 ++\d++(?: |$))");
    return console_header().find_in(text) || row.find_in(text);
}

bool is_gbench_csv(std::string_view text) {
    return csv_header().find_in(text);
}

SavedResults parse_gbench_console(std::string_view text, const std::string& source) {
    static Pattern timed(
        R"(^\s*+(\S.{0,999}?)\s++([\d.,]++(?:e[-+]?\d++)?)(?: ([num]?s|%))?\s++([\d.,]++(?:e[-+]?\d++)?)(?: (?:[num]?s|%))?\s++(\d++)(?:$|\s.*?(\S*+)$))");
    static Pattern failed(R"(^\s*+(\S.{0,999}?)\s++(ERROR OCCURRED|SKIPPED): '(.*)')");
    BenchmarkFile file{.benchmarks = std::vector<BenchmarkRow>{}};
    std::string unit_of_all;  // before 1.1, the header had it
    for (const std::string& line : split(text, '\n')) {
        if (console_header().find_in(line)) {
            unit_of_all = console_header().group(1);
        } else if (timed.find_in(line) && !(timed.group(3).empty() && unit_of_all.empty())) {
            const Numeral time = read_numeral(timed.group(2));
            file.benchmarks->push_back(
                {.name = std::string(timed.group(1)),
                 .iterations = to_number(timed.group(5)),
                 .real_time =
                     std::isnan(time.with_point.value) ? time.with_comma.value : time.with_point.value,
                 .cpu_time = to_number(timed.group(4)),
                 .time_unit = timed.group(3).empty() ? unit_of_all : std::string(timed.group(3)),
                 .label = contains(timed.group(6), "=") ? "" : std::string(timed.group(6)),
                 .skipped = timed.group(3) == "%"});
        } else if (failed.find_in(line)) {
            file.benchmarks->push_back({.name = std::string(failed.group(1)),
                                        .error_occurred = failed.group(2) != "SKIPPED",
                                        .error_message = std::string(failed.group(3)),
                                        .skipped = failed.group(2) == "SKIPPED"});
        } else {
            read_context(line, file.context);
        }
    }
    return results_of(file, source);
}

SavedResults parse_gbench_csv(std::string_view text, const std::string& source) {
    BenchmarkFile file{.benchmarks = std::vector<BenchmarkRow>{}};
    RowSplitter splitter;
    Cells cells;
    char separator = ',';
    Named<std::size_t> columns;
    for (const std::string& line : split(text, '\n')) {
        if (csv_header().find_in(line)) {
            separator = splitter.separator_in(line);
            splitter.split(line, separator, cells);
            columns = {};
            for (std::size_t column = 0; column < cells.size(); ++column) {
                columns[join(name_words(cells[column]), "")] = column;
            }
            continue;
        }
        const auto cell = [&](const char* title) {
            const std::size_t column = columns.value_or(title, cells.size());
            return std::string(column < cells.size() ? cells[column] : "");
        };
        // Only a message can go on in the next line, and all else stands before it.
        splitter.split(line, separator, cells);
        if (cell("timeunit").empty() && cell("erroroccurred").empty()) {
            read_context(line, file.context);
            continue;
        }
        const Numeral time = read_numeral(cell("realtime"));
        const bool has_comma = separator == ';'
                                   ? contains(cell("realtime"), ",") && !std::isnan(time.with_comma.value)
                                   : std::isnan(time.with_point.value);
        file.benchmarks->push_back(
            {.name = cell("name"),
             .iterations = to_number(cell("iterations")),
             .real_time = (has_comma ? time.with_comma : time.with_point).value,
             .cpu_time = to_number(cell("cputime")),
             .time_unit = cell("timeunit"),
             .label = cell("label"),
             .error_occurred = lowered(cell("erroroccurred")) == "true",
             .error_message = cell("errormessage"),
             .skipped = cell("timeunit").empty() && lowered(cell("erroroccurred")) != "true"});
    }
    return results_of(file, source);
}

}  // namespace backlash::readers
