// How series and signals went over time.

#include <fmt/core.h>

#include "base/text.hpp"
#include "reports/sections/sections.hpp"

namespace backlash::reports {
namespace {

std::string shape_in_words(const SeriesReport& series) {
    if (series.shape == SeriesShape::too_short) return "too short";
    if (series.period) {
        return fmt::format("periodic, every {:.{}f} {}s", *series.period, *series.period < 2 ? 2 : 0,
                           series.axis);
    }
    if (series.shape == SeriesShape::warmup) {
        return fmt::format("warm-up until {} {:.0f}", series.axis, *series.end);
    }
    if (series.stages) {
        return fmt::format("{} stages from {} {:.0f} to {:.0f}", *series.stages, series.axis, *series.onset,
                           *series.end);
    }
    if (series.shape == SeriesShape::step) {
        return fmt::format("a step at {} {:.0f}", series.axis, *series.onset);
    }
    if (!series.onset) return name_of(series.shape);
    return fmt::format("{} from {} {:.0f} to {:.0f}", name_of(series.shape), series.axis, *series.onset,
                       *series.end);
}

Table table_of_series(const std::vector<SeriesReport>& all) {
    Table table{"", {{"series"}, {"shape"}, {"late over early time", true}}, {{}}};
    for (const SeriesReport& series : all) {
        table.groups.front().rows.push_back(
            {{series.name, shape_in_words(series), series.ratio ? with_bounds(series.size()) : "-"},
             series.shape == SeriesShape::steady ? Tone::quiet : Tone::plain,
             series.track});
    }
    return table;
}

}  // namespace

void add_series(const std::vector<SeriesReport>& all, Blocks& blocks) {
    if (all.empty()) return;
    blocks.emplace_back(Heading{"Over time"});
    blocks.emplace_back(table_of_series(all));
    Named<std::vector<std::string>> by_divisor;
    for (const SeriesReport& series : all) {
        std::vector<std::string> factors;
        for (const auto& [control, power] : series.against.value_or(Named<double>{})) {
            factors.push_back(fmt::format("{} to the power {:.2f}", control, power));
        }
        if (!factors.empty()) by_divisor[listed(factors)].push_back("'" + series.name + "'");
    }
    for (const auto& [divisor, names] : by_divisor) {
        blocks.emplace_back(
            Paragraph{fmt::format("To take the machine out, {} {} divided by {}, as one regression gives.",
                                  listed(names), names.size() == 1 ? "is" : "are", divisor)});
    }
}

void add_signals(const Named<Shift>& signals, Blocks& blocks) {
    Table table{"", {{"signal"}, {"early", true}, {"late", true}}, {{}}};
    for (const auto& [name, shift] : signals) {
        if (shift.early == 0 && shift.late == 0) continue;
        const bool is_share = contains(name, "denormal") || name.ends_with("pressure") ||
                              is_one_of(name, {"waiting", "steal", "throttled", "creation_share"});
        Unit unit = is_share ? Unit::share : Unit::number;
        if (name.ends_with("bytes")) unit = Unit::bytes;
        table.groups.front().rows.push_back({{spaced(name) + (name.ends_with("faults") ? " a second" : ""),
                                              in_unit(shift.early, unit), in_unit(shift.late, unit)}});
    }
    if (table.groups.front().rows.empty()) return;
    blocks.emplace_back(Heading{"Signals that were not zero"});
    blocks.emplace_back(table);
}

std::string growth_in_words(Growth growth) {
    constexpr std::array phrases{"flat", "it grew and levelled off, as a cache does", "still growing",
                                 "it grew unevenly; a longer run would tell why"};
    return phrases.at(static_cast<std::size_t>(growth));
}

}  // namespace backlash::reports
