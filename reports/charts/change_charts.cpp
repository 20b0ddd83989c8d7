// Charts of how times differ between commits.

#include <fmt/core.h>

#include <algorithm>

#include "base/figures.hpp"
#include "base/text.hpp"
#include "reports/charts/charts.hpp"
#include "reports/sections/sections.hpp"

namespace backlash::reports {
namespace {

Tone tone_of(Verdict verdict) {
    constexpr std::array tones{Tone::bad, Tone::plain, Tone::quiet, Tone::warning};
    return tones.at(static_cast<std::size_t>(verdict));
}

Bar bar_of(const PassChange& change) {
    return {change.pass, change_with_verdict(change), change.ratio,    change.low,
            change.high, tone_of(change.verdict),     change.threshold};
}

Scale scale_of(const SeriesHistory& series) {
    switch (series.metric) {
        case Metric::drift: return {"drift, late over early time", Spacing::change};
        case Metric::memory: return {"memory, bytes kept a step"};
        case Metric::peak: return {"peak memory, MiB"};
        case Metric::time: break;
    }
    return {series.pass + (series.paired ? ", ms by chained ratios" : ", ms")};
}

double place_in(const HistoryReport& history, const std::string& commit) {
    return static_cast<double>(std::ranges::find(history.commits, commit, &Commit::id) -
                               history.commits.begin());
}

}  // namespace

std::optional<Chart> chart_of_changes(const CompareResult& compared) {
    Bars bars{{"change in time", Spacing::change}};
    constexpr std::size_t most_cases = 200;
    const std::vector<ChangesOfCase> cases = changes_by_weight(compared);
    for (const ChangesOfCase& one : std::span(cases).first(std::min(cases.size(), most_cases))) {
        BarGroup& group = bars.groups.emplace_back(BarGroup{title_of(*one.entry)});
        for (const PassChange& change : one.changes) group.bars.push_back(bar_of(change));
        if (const PassChange* drift = row_of_case(compared.drifts, one.entry->id);
            drift != nullptr && drift->low) {
            group.bars.push_back(bar_of(*drift));
        }
    }
    if (bars.groups.empty()) return std::nullopt;
    return Chart{
        "Each change and its interval" +
            (cases.size() > most_cases ? fmt::format(", for the {} cases that changed most", most_cases)
                                       : "") +
            "; the band is the threshold",
        bars};
}

std::optional<Chart> chart_of_pairs(std::span<const PassChange> changes) {
    Plots plots{{"pair of processes"}};
    for (const PassChange& change : changes) {
        Track pairs{{}, change.pair_ratios};
        while (pairs.x.size() < pairs.y.size()) pairs.x.push_back(static_cast<double>(pairs.x.size() + 1));
        if (pairs.x.empty()) continue;
        plots.panels.push_back(
            {{change.pass + ", change in time", Spacing::change},
             {{"a pair", thinned(pairs, 50), Stroke::dots},
              {"median", {{1, pairs.x.back()}, {change.ratio, change.ratio}}, Stroke::guide}}});
    }
    if (plots.panels.empty()) return std::nullopt;
    return Chart{"The paired samples", plots};
}

std::optional<Chart> chart_of_bisection(const BisectReport& bisect) {
    Bars bars{{bisect.metric == Metric::drift ? "drift" : "change in time", Spacing::change}};
    for (const BisectStep& step : bisect.steps) {
        if (!step.ratio) continue;
        const bool is_blamed = step.verdict == Placing::bad || step.verdict == Placing::confirmed;
        bars.groups.push_back(
            {commit_title({step.commit, step.subject}),
             {{"vs " + short_id(step.base),
               with_interval({*step.ratio, step.low, step.high}) + " " + spaced(name_of(step.verdict)),
               *step.ratio, step.low, step.high, is_blamed ? Tone::bad : Tone::plain}}});
    }
    if (bars.groups.empty()) return std::nullopt;
    return Chart{"In the order in which they were tried", bars};
}

std::optional<Chart> chart_of_history(const std::vector<const SeriesHistory*>& passes,
                                      const HistoryReport& history) {
    constexpr std::size_t spans_on_a_page = 50'000;
    const std::size_t spans = std::clamp<std::size_t>(spans_on_a_page / history.series.size(), 25, 1000);
    Plots plots{{"commit", Spacing::commits}, {}, true};
    for (const SeriesHistory* series : passes) {
        constexpr std::size_t most_dots = 80;
        Panel& panel = plots.panels.emplace_back(Panel{
            scale_of(*series),
            {{"",
              thinned(series->metric == Metric::peak ? scaled_by(series->track, 1, 0x1p-20) : series->track,
                      spans),
              series->commits <= most_dots ? Stroke::joined_dots : Stroke::line}}});
        for (const HistoryChange& change : series->changes) {
            const Tone tone = change.status == Standing::open ? Tone::bad : Tone::plain;
            const bool is_creep = change.shape == ChangeShape::creep;
            panel.markers.push_back({place_in(history, is_creep ? change.first : change.commit),
                                     change_with_standing(change), tone});
        }
    }
    return Chart{"Over the commits", plots};
}

}  // namespace backlash::reports
