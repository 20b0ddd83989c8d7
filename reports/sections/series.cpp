// How series and signals went over time.

#include <fmt/core.h>

#include "base/text.hpp"
#include "reports/sections/sections.hpp"

namespace backlash::reports {
namespace {

std::string shape_after_warmup(const SeriesReport& series) {
    if (series.shape == SeriesShape::too_short) return "too short";
    if (series.period) {
        return fmt::format("periodic, by {} every {} {}s", times(*series.ratio), label_text(*series.period),
                           series.axis);
    }
    if (series.shape == SeriesShape::warmup || !series.onset) return "steady";
    const std::string onset = series.axis + " " + label_text(*series.onset);
    if (series.shape == SeriesShape::step && !series.stages) return "a step at " + onset;
    return fmt::format("{} from {} to {}",
                       series.stages ? counted(*series.stages, "stage") : name_of(series.shape), onset,
                       label_text(*series.end));
}

std::string shape_in_words(const SeriesReport& series) {
    std::string shape = shape_after_warmup(series);
    if (!series.warmup_end) return shape;
    const std::string warmup =
        fmt::format("warm-up until {} {}", series.axis, label_text(*series.warmup_end));
    return series.shape == SeriesShape::warmup ? warmup + ", from " + times(1 / *series.ratio)
                                               : warmup + ", then " + shape;
}

std::string verdict_in_words(const SeriesReport& series) {
    switch (series.verdict) {
        case SeriesVerdict::none: return bound_in_words(series.none_above.value());
        case SeriesVerdict::slower: return "yes";
        case SeriesVerdict::workload: return "no: more work";
        case SeriesVerdict::minor: return "no: too little of the step";
        case SeriesVerdict::machine: return "no: the machine";
        case SeriesVerdict::unsure: break;
    }
    return "could not tell";
}

Track course_of(const SeriesReport& series) {
    Track course = series.track;
    if (series.is_rate) {
        std::ranges::transform(course.y, course.y.begin(), [](double time) { return 1 / time; });
    }
    return course;
}

/// Of a thousand ranks, those that have nothing to show are left to the JSON.
void add_table_of_series(const std::vector<SeriesReport>& all, Blocks& blocks) {
    constexpr std::size_t most_quiet = 40;
    Table table{"", {{"series"}, {"shape"}, {"late over early time", true}, {"drift"}}, {{}}};
    std::size_t quiet = 0;
    for (const SeriesReport& series : all) {
        const bool is_quiet = series.verdict == SeriesVerdict::none;
        if (is_quiet && ++quiet > most_quiet) continue;
        table.groups.front().rows.push_back(
            {{series.name, shape_in_words(series),
              series.ratio && series.shape != SeriesShape::warmup && !series.period
                  ? with_bounds(series.size())
                  : "-",
              verdict_in_words(series)},
             is_quiet ? Tone::quiet : Tone::plain,
             course_of(series)});
    }
    blocks.emplace_back(table);
    if (quiet <= most_quiet) return;
    blocks.emplace_back(
        Paragraph{fmt::format("--format json has {} more series without drift.", quiet - most_quiet)});
}

}  // namespace

void add_series(const std::vector<SeriesReport>& judged, Blocks& blocks) {
    constexpr double least_power = 0.05;
    constexpr std::size_t most_with_stalls = 3;
    // One column over another says nothing new unless it has slowed.
    std::vector<SeriesReport> all = judged;
    std::erase_if(all, [](const SeriesReport& series) {
        return series.against && !series.speaks_for_the_job && !series.is_slowdown() &&
               !series.possible_ratio;
    });
    if (all.empty()) return;
    blocks.emplace_back(Heading{"Over time"});
    add_table_of_series(all, blocks);
    std::size_t with_stalls = 0;
    for (const SeriesReport& series : all) {
        if (!series.stalls || ++with_stalls > most_with_stalls) continue;
        blocks.emplace_back(Paragraph{fmt::format("In '{}', {}.", series.name, remarks_on(series).front())});
    }
    Named<std::vector<std::string>> by_divisor;
    for (const SeriesReport& series : all) {
        std::vector<std::string> factors;
        for (const auto& [control, power] : series.against.value_or(Named<double>{})) {
            if (power >= least_power) {
                factors.push_back(fmt::format("{} to the power {:.2f}", control, power));
            }
        }
        if (!factors.empty()) by_divisor[listed(factors)].push_back("'" + series.name + "'");
    }
    for (const auto& [divisor, names] : by_divisor) {
        blocks.emplace_back(
            Paragraph{fmt::format("To take the machine out, {} {} divided by {}, as one regression gives.",
                                  listed(names), names.size() == 1 ? "is" : "are", divisor)});
    }
}

std::array<std::string, 3> cells_of_signal(const std::string& name, const Shift& shift) {
    const bool is_share = contains(name, "denormal") || name.ends_with("pressure") ||
                          is_one_of(name, {"waiting", "steal", "throttled", "creation_share", "gc_share"});
    Unit unit = is_share ? Unit::share : Unit::number;
    if (name.ends_with("bytes")) unit = Unit::bytes;
    return {spaced(name) + (name.ends_with("faults") ? " a second" : ""), in_unit(shift.early, unit),
            in_unit(shift.late, unit)};
}

void add_signals(const Named<Shift>& signals, Blocks& blocks) {
    Table table{"", {{"signal"}, {"early", true}, {"late", true}}, {{}}};
    for (const auto& [name, shift] : signals) {
        if (shift.early == 0 && shift.late == 0) continue;
        const auto cells = cells_of_signal(name, shift);
        table.groups.front().rows.push_back({{cells.begin(), cells.end()}});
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
