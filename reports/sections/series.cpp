// How series and signals went over time.

#include <fmt/core.h>

#include "base/figures.hpp"
#include "base/text.hpp"
#include "reports/charts/charts.hpp"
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
            {{series.name, shape_in_words(series),
              series.ratio ? with_bounds({*series.ratio, series.low, series.high}) : "-"},
             series.shape == SeriesShape::steady ? Tone::quiet : Tone::plain,
             series.track});
    }
    return table;
}

}  // namespace

void add_course(const Report& report, std::vector<Block>& blocks) {
    if (!report.series.empty() && (report.input || report.series.front().shape != SeriesShape::too_short)) {
        blocks.emplace_back(Heading{report.training
                                        ? "Over time; the step and its phases are judged against the controls"
                                        : "Over time"});
        blocks.emplace_back(table_of_series(report.training ? series_of_whole(report) : report.series));
    }
    add_chart(chart_of_timeline(report), blocks);
    for (Chart& chart : charts_of_series(report)) blocks.emplace_back(std::move(chart));
}

void add_signals(const Named<Shift>& signals, std::vector<Block>& blocks) {
    Table table{"", {{"signal"}, {"early", true}, {"late", true}}, {{}}};
    for (const auto& [name, shift] : signals) {
        if (shift.early == 0 && shift.late == 0) continue;
        const bool is_share = contains(name, "denormal") || name.ends_with("pressure") ||
                              is_one_of(name, {"waiting", "steal", "throttled", "creation_share"});
        auto* show = is_share ? percent : figure;
        if (name.ends_with("bytes")) show = byte_size;
        table.groups.front().rows.push_back({{spaced(name), show(shift.early), show(shift.late)}});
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
