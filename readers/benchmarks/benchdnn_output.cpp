// What benchdnn prints with --mode=P: under a template that names the problem and a time, or under none, as
// old versions and pastes do.

#include <algorithm>
#include <cmath>

#include "base/errors.hpp"
#include "base/series.hpp"
#include "base/text.hpp"
#include "cases/case.hpp"
#include "readers/benchmarks/saved_results.hpp"
#include "readers/text/pattern.hpp"

namespace backlash::readers {
namespace {

/// Nothing for another line.
std::optional<std::string> template_in(const std::string& line) {
    for (const std::string_view marker : {"Template entries: ", "Output template: "}) {
        if (const std::size_t start = line.find(marker); start != std::string::npos) {
            return line.substr(start + marker.size());
        }
    }
    return std::nullopt;
}

/// A case is the problem without its direction, which is the pass, and without what only steers benchdnn.
CaseAndPass read_problem(const std::string& problem) {
    static const Named<std::string> passes{{"BWD_D", pass::bwd_data},
                                           {"BWD_W", pass::bwd_weights},
                                           {"BWD_WB", pass::bwd_weights},
                                           {"BWD_DW", pass::bwd}};
    std::string driver;
    std::string direction;
    std::string descriptor;
    std::string options;
    for (const std::string& token : words(problem)) {
        const std::string flag = token.substr(0, token.find('='));
        if (!token.starts_with("--")) {
            descriptor += token;
        } else if (flag == token) {
            driver = token.substr(2) + ":";
        } else if (flag == "--dir" || flag == "--prop") {
            direction = token.substr(flag.size() + 1);
        } else if (!is_one_of(flag, {"--mode", "--mode-modifier", "--max-ms-per-prb", "--fix-times-per-prb",
                                     "--engine"})) {
            options += "," + (flag == "--bia_dt" ? "bia-dt" + token.substr(flag.size()) : token.substr(2));
        }
    }
    const std::string* backward = passes.find(direction);
    // Directions that share a pass are different work.
    if (direction == "BWD_W" || direction == "FWD_I" ||
        (direction == "FWD_D" && is_one_of(driver, {"conv:", "deconv:", "ip:"}))) {
        options += ",dir=" + direction;
    }
    return {driver + descriptor + options, backward != nullptr ? *backward : pass::fwd};
}

/// What every version says of a problem in some syntax: its name, and its sizes in their order. Versions
/// leave out the sizes that repeat another or are the default, so those do not count.
std::string likeness_of(const std::string& name, const std::vector<std::string>& cells) {
    static const Pattern no_size(R"(--\S*+|n"[^"]*+"|n[\w:*]*+:\S*+$|\d++\.\d++|\d++e-\d++|mb2(?!\d))");
    std::vector<std::string> sizes;
    for (const std::string& cell : cells) {
        // Among bare cells, only numbers and descriptors are sizes, and not types or layouts.
        static Pattern has_sizes(R"(^\d|--|(?:mb|ic|ih|oc)\d)");
        if (cell == name || !has_sizes.find_in(cell)) continue;
        static const Pattern no_digit(R"(\D++)");
        for (const std::string& size : words(no_digit.replaced_in(no_size.replaced_in(cell, " "), " "))) {
            if (size != "0" && size != "1" && !is_one_of(size, sizes)) sizes.push_back(size);
        }
    }
    return sizes.empty() ? "" : join(words(name, "\""), "") + " " + join(sizes, " ");
}

struct PerfLine {
    std::string name;
    std::vector<std::string> problem;  // the cells that describe it
    std::string impl;
    std::optional<double> ms;
    std::optional<double> average_ms;  // if `ms` is the minimum
    std::optional<double> creation_ms;
};

bool is_direction(const std::string& cell) {
    return is_one_of(cell, {"FWD_B", "FWD_D", "FWD_I", "BWD_D", "BWD_W", "BWD_WB", "BWD_DW"});
}

/// Problems began to name their driver in 1.0, and lines their implementation later.
int dialect_of(const PerfLine& line) {
    static Pattern driver(R"((?:^| )--\w++(?: |$))");
    return (driver.find_in(line.problem.front()) ? 1 : 0) + (line.impl.empty() ? 0 : 1);
}

void add_line(const PerfLine& line, SavedResults& results) {
    if (!line.ms || line.problem.empty()) return;
    const std::string problem = join(line.problem, ",");
    CaseAndPass name = read_problem(problem);
    // The oldest versions give each part of a problem a cell, the direction among them.
    if (const auto direction = std::ranges::find_if(line.problem, is_direction);
        direction != line.problem.end()) {
        std::vector<std::string> rest(line.problem.begin(), direction);
        rest.insert(rest.end(), direction + 1, line.problem.end());
        name = read_problem("--dir=" + *direction + " " + join(rest, ","));
    }
    results.add_sample(name.id, name.pass, *line.ms, line.impl);
    SavedCase& saved = results[name.id];
    saved.likeness = likeness_of(line.name, line.problem);
    if (line.creation_ms > 0) saved.creation_ms[name.pass].push_back(*line.creation_ms);
    if (line.average_ms > 0) saved.average_ms[name.pass] = *line.average_ms;
}

class Columns {
public:
    explicit Columns(std::string_view pattern) : names_(split(trimmed(pattern), ',')) {}

    bool suffice() const { return problem_position() && position({"%-time%", "%time%", "%0time%"}); }

    /// Without a time unless it has the template's form.
    PerfLine read(const std::string& line) const {
        const std::size_t start = names_.front().starts_with('%') ? 0 : line.find(names_.front() + ",");
        if (start == std::string::npos) return {};
        const std::vector<std::string> cells = split(trimmed(line.substr(start)), ',');
        if (cells.size() < names_.size()) return {};
        // A problem's name can hold commas. It stands in %name% and again in %prb%, so those two grow alike.
        const std::size_t problem = *problem_position();
        const std::size_t extra = cells.size() - names_.size();
        const std::size_t before = position({"%name%"}).value_or(problem) < problem ? extra / 2 : 0;
        const auto cell = [&](const std::vector<std::string>& choices) {
            const auto column = position(choices);
            return column ? cells[*column > problem ? *column + extra : *column] : "";
        };
        const auto first = cells.begin() + static_cast<std::ptrdiff_t>(problem + before);
        return {cell({"%name%"}),
                {first, first + static_cast<std::ptrdiff_t>(extra - before + 1)},
                cell({"%impl%"}),
                to_number(cell({"%-time%", "%time%", "%0time%"})),
                to_number(cell({"%0time%"})),
                to_number(cell({"%-ctime%", "%ctime%", "%0ctime%", "%+ctime%"}))};
    }

private:
    /// Before %prb%, the default template had the whole problem in %desc%.
    std::optional<std::size_t> problem_position() const {
        const bool is_old = position({"%engine%"}) && !position({"%impl%", "%dir%", "%prop%"});
        return position({"%prb%", is_old ? "%desc%" : "%prb%"});
    }

    std::optional<std::size_t> position(const std::vector<std::string>& choices) const {
        for (const std::string& name : choices) {
            const auto found = std::ranges::find(names_, name);
            if (found != names_.end()) return found - names_.begin();
        }
        return std::nullopt;
    }

    std::vector<std::string> names_;
};

/// From the cells before `end`, where the figures begin.
void take_problem(const std::vector<std::string>& cells, std::vector<std::string>::const_iterator end,
                  bool has_rates, PerfLine& read) {
    const auto first = cells.begin() + (is_one_of(cells[1], {"cpu", "gpu"}) ? 2 : 1);
    const auto command =
        std::find_if(first, end, [](const std::string& cell) { return contains(cell, "--"); });
    if (command != end) {
        // The name stands before it, and in later versions the implementation before that.
        read.problem = {command, end};
        if (command > first) read.name = command[-1];
        if (command > first + 1 && first > cells.begin() + 1 && !first->starts_with('"')) read.impl = *first;
    } else if (first < end) {
        // Bare sizes run on into the figures; a descriptor ends before them.
        const bool has_descriptor = has_rates || cells.end() - end <= 2;
        read.problem = {first, has_descriptor ? end : cells.end() - 2};
        if (!is_direction(*first)) read.name = *first;
    }
}

/// Every default template ends in the least and the mean time, each with its rate if the driver counts work.
PerfLine read_without_template(const std::string& line) {
    static Pattern start(R"((?:^|[\s\]])(perf,.*))");
    if (!start.find_in(line)) return {};
    std::vector<std::string> cells = split(trimmed(start.group(1)), ',');
    while (!cells.empty() && !to_number(cells.back())) cells.pop_back();
    Series figures;  // from the end
    auto end = cells.end();
    for (; end != cells.begin() && (end[-1].empty() || to_number(end[-1])); --end) {
        if (!end[-1].empty()) figures.push_back(*to_number(end[-1]));
    }
    if (figures.size() < 2) return {};
    constexpr double rounding = 0.01;
    const bool has_rates =
        figures.size() > 3 && figures[3] <= figures[1] &&
        std::abs(figures[3] * figures[2] - figures[1] * figures[0]) <= rounding * figures[1] * figures[0];
    PerfLine read{.ms = figures[has_rates ? 3 : 1], .average_ms = figures[has_rates ? 1 : 0]};
    if (read.ms > read.average_ms) return {};

    take_problem(cells, end, has_rates, read);
    return read;
}

}  // namespace

bool is_benchdnn_output(std::string_view text) {
    static Pattern sign(
        R"((?m)(?:Output template|Template entries): \S*%|(?:^|[\s\]])perf,[cg]pu,.*,[\d.]|^total perf: min\(ms\):|^perf,.*(?:[FB]WD_|ic\d).*,[\d.])");
    return (contains(text, "perf") || contains(text, "emplate")) && sign.find_in(text);
}

SavedResults parse_benchdnn_output(std::string_view text, const std::string& source) {
    SavedResults results;
    std::optional<Columns> columns;
    for (const std::string& line : split(text, '\n')) {
        const std::optional<std::string> pattern = template_in(line);
        if (!pattern) {
            const PerfLine read = columns ? columns->read(line) : read_without_template(line);
            add_line(read, results);
            if (read.ms && !read.problem.empty()) results.dialect = dialect_of(read);
            continue;
        }
        columns = Columns(*pattern);
        if (!columns->suffice()) {
            throw InputError(source +
                             ": benchdnn's template needs %prb% and a time such as %-time%; run it without "
                             "--perf-template");
        }
    }
    if (results.ids().empty()) {
        throw InputError("{} has no line of benchdnn's timings; keep all that it prints with --mode=P",
                         source);
    }
    return results;
}

}  // namespace backlash::readers
