// What benchdnn prints with --mode=P, under its default template or one that has %prb% and a time.

#include <algorithm>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "cases/case.hpp"
#include "readers/benchmarks/saved_results.hpp"

namespace backlash::readers {
namespace {

constexpr std::string_view template_marker = "Output template: ";
constexpr const char* default_template =
    "perf,%engine%,%impl%,%name%,%prb%,%Gops%,%+ctime%,%-time%,%-Gflops%,%0time%,%0Gflops%";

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
            options += "," + token.substr(2);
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

class Columns {
public:
    explicit Columns(std::string_view pattern) : names_(split(trimmed(pattern), ',')) {}

    bool suffice() const { return position("%prb%") && time_position(); }

    /// Adds the line's sample if it has the template's form.
    void read(const std::string& line, SavedResults& results) const {
        const std::size_t start = names_.front().starts_with('%') ? 0 : line.find(names_.front() + ",");
        if (start == std::string::npos) return;
        const std::vector<std::string> cells = split(trimmed(line.substr(start)), ',');
        if (cells.size() < names_.size()) return;
        // A problem's name can hold commas. It stands in %name% and again in %prb%, so those two grow alike.
        const std::size_t problem = *position("%prb%");
        const std::size_t extra = cells.size() - names_.size();
        const std::size_t before = position("%name%").value_or(problem) < problem ? extra / 2 : 0;
        const auto cell = [&](std::size_t column) {
            return cells[column > problem ? column + extra : column];
        };
        const auto first = cells.begin() + static_cast<std::ptrdiff_t>(problem + before);
        const auto ms = to_number(cell(*time_position()));
        if (!ms) return;
        const CaseAndPass name =
            read_problem(join({first, first + static_cast<std::ptrdiff_t>(extra - before + 1)}, ","));
        results.add_sample(name.id, name.pass, *ms, position("%impl%") ? cell(*position("%impl%")) : "");
    }

private:
    std::optional<std::size_t> position(const char* name) const {
        const auto found = std::ranges::find(names_, name);
        return found != names_.end() ? std::optional(static_cast<std::size_t>(found - names_.begin()))
                                     : std::nullopt;
    }

    std::optional<std::size_t> time_position() const {
        for (const char* name : {"%-time%", "%time%", "%0time%"}) {
            if (const auto found = position(name)) return found;
        }
        return std::nullopt;
    }

    std::vector<std::string> names_;
};

}  // namespace

SavedResults parse_benchdnn_output(std::string_view text, const std::string& source) {
    SavedResults results;
    Columns columns(default_template);
    for (const std::string& line : split(text, '\n')) {
        const std::size_t marker = line.find(template_marker);
        if (marker == std::string::npos) {
            columns.read(line, results);
            continue;
        }
        columns = Columns(line.substr(marker + template_marker.size()));
        if (!columns.suffice()) {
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
