#include "readers/profiles/profiler_table.hpp"

#include <fmt/core.h>

#include "base/figures.hpp"
#include "base/text.hpp"
#include "readers/tables/cells.hpp"
#include "readers/text/pattern.hpp"

namespace backlash::readers {
namespace {

std::optional<double> profiled_ms(std::string_view text) {
    const Amount amount = amount_in(text);
    const auto number = to_number(amount.number);
    const auto unit = milliseconds_in(std::string(amount.after));
    return number && unit ? std::optional(*number * *unit) : std::nullopt;
}

}  // namespace

bool ProfilerTables::read(const Line& line) {
    const std::string_view text =
        line.text.substr(std::min(line.text.find_first_not_of(" \t"), line.text.size()));
    constexpr std::string_view footer = "Self CPU time total: ";
    if (text.starts_with("Name") && contains(text, "Self CPU") && contains(text, "CPU time avg")) {
        end_table(std::nullopt);
        is_open_ = true;
    } else if (is_open_ && text.starts_with(footer)) {
        end_table(profiled_ms(text.substr(footer.size())));
    } else if (!is_open_ || !(is_rule(text) || read_row(text))) {
        return false;
    }
    ++lines_;
    return true;
}

bool ProfilerTables::read_row(std::string_view text) {
    // After the CPU's five columns may come a GPU's, then memory, and after the calls the shapes.
    static Pattern row(
        R"(^(\S.{0,200}?)\s++\S++(?<=%|NaN|\d)\s++([\d.]++[mu]?s)\s++\S++\s++([\d.]++[mu]?s)\s++[\d.]++[mu]?s)"
        R"(((?:\s++(?:[\d.]++[mu]?s|\S+%|NaN))*+)(?:\s++-?[\d.]++ [KMG]?[Bb]\b)*+\s++(\d++)[^[]*+(.*))");
    if (!row.find_in(text)) return false;
    rows_.push_back({std::string(row.group(1)), std::string(row.group(6)),
                     static_cast<double>(to_integer(row.group(5)).value_or(0)),
                     profiled_ms(row.group(3)).value_or(0), profiled_ms(row.group(2)).value_or(0)});
    is_of_device_ = is_of_device_ || row.group(4).find_first_of("123456789") != std::string_view::npos;
    return true;
}

void ProfilerTables::end_table(std::optional<double> whole_ms) {
    is_open_ = false;
    if (rows_.empty()) return;
    ++tables_;
    double listed_ms = 0;
    for (const OperatorTotal& row : rows_) {
        listed_ms += row.self_ms;
        if (!std::isnormal(row.self_ms / row.calls)) continue;
        LoggedPass& own = self_times_[trimmed(row.name + " " + row.shapes)];
        own.ms.push_back(row.self_ms / row.calls);
        own.executions += static_cast<std::int64_t>(row.calls);
        own.total_ms += row.self_ms;
    }
    pairs_.add_profile(std::exchange(rows_, {}), whole_ms.value_or(listed_ms));
}

void ProfilerTables::finish(Reading& reading) {
    end_table(std::nullopt);
    reading.source.lines += lines_;
    if (tables_ == 0) return;
    if (is_of_device_) {
        if (reading.lack) {
            reading.lack = "is the profile of a job on a GPU, in which the CPU only starts the work";
        }
        return;
    }
    const std::size_t before = reading.cases.size();
    std::vector<std::string> phrases = pairs_.finish(reading);
    if (reading.cases.size() == before) {
        for (const auto& [name, own] : self_times_) {
            reading.cases.push_back({.id = name, .passes = {{"time", own}}});
        }
        phrases.emplace_back(
            "no pair of a forward and a backward operator stands out, so the cases are self times; "
            "row_limit=-1 prints all rows");
    }
    reading.source.readings.push_back(
        fmt::format("{} of torch.profiler: {}", counted(tables_, "table"), join(phrases, "; ")));
    if (!reading.cases.empty()) reading.lack.reset();
}

}  // namespace backlash::readers
