// Charts of how a job went.

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "base/figures.hpp"
#include "base/text.hpp"
#include "reports/charts/charts.hpp"
#include "reports/wording/wording.hpp"

namespace backlash::reports {
namespace {

constexpr std::size_t spans_of_time = 1200;

/// The signals that share a panel. A name that ends in `*` stands for all that start so.
struct SignalPanel {
    const char* title;
    std::vector<std::string> signals;
    double factor = 1;
};

std::vector<SignalPanel> signal_panels() {
    return {{"phases of a step, ms", {"forward", "backward", "update", "creation", "data", "other"}},
            {"control kernels, ms", {"arithmetic_control_ms", "memory_control_ms"}},
            {"memory, MiB", {"resident_bytes", "held_bytes", "in_use_bytes"}, 0x1p-20},
            {"denormals, % of values or of looks", {"denormal_*", "met_denormals"}, 100},
            {"time without a CPU or memory, %", {"waiting", "steal", "throttled", "memory_pressure"}, 100},
            {"page faults a second", {"minor_faults", "major_faults"}},
            {"instructions for each cycle", {"ipc"}},
            {"clock, MHz", {"megahertz"}},
            {"the CPU that each thread is on", {"thread_*"}},
            {"threads and CPUs", {"busy_threads", "allowed_cpus", "cpus_in_use"}}};
}

Panel panel_of_signals(const SignalPanel& wanted, const Named<Track>& signals, double per_second,
                       std::size_t most_curves = 6) {
    Panel panel{{wanted.title}};
    for (const std::string& pattern : wanted.signals) {
        for (const auto& [name, track] : signals) {
            const bool matches = pattern.ends_with('*')
                                     ? name.starts_with(pattern.substr(0, pattern.size() - 1))
                                     : name == pattern;
            // The first thread may well stay on CPU 0.
            const bool says_something =
                name.starts_with("thread_") || std::ranges::any_of(track.y, [](double y) { return y > 0; });
            if (!matches || !says_something || panel.curves.size() == most_curves) continue;
            std::vector<std::string> parts = split(name, '_');
            if (is_one_of(parts.back(), {"ms", "bytes"})) parts.pop_back();
            panel.curves.push_back(
                {join(parts, " "), scaled_by(thinned(track, spans_of_time), per_second, wanted.factor)});
        }
    }
    return panel;
}

/// With its fitted shape and its onset. `place` turns a step into the chart's x, and `height` a time into y.
Panel panel_of_series(const SeriesReport& series, const std::string& title,
                      const std::function<double(double)>& place,
                      const std::function<double(double)>& height) {
    const auto drawn = [&](Track track) {
        std::ranges::transform(track.x, track.x.begin(), place);
        std::ranges::transform(track.y, track.y.begin(), height);
        return thinned(track, spans_of_time);
    };
    Panel panel{{title}, {{"measured", drawn(series.track)}}};
    const bool has_slowed = series.is_slowdown() || series.is_slow_spell();
    const Tone tone = series.verdict == SeriesVerdict::slower ? Tone::bad : Tone::plain;
    if (!series.fit.x.empty()) {
        // With the table's figure, since the axis shows a speed and not a time.
        const std::string size =
            has_slowed ? fmt::format(", '{}' {} slower", series.name, times(*series.ratio)) : "";
        const std::string shape = series.stages ? counted(*series.stages, "stage") : name_of(series.shape);
        panel.curves.push_back({"fitted: " + shape + size, drawn(series.fit), Stroke::guide, tone});
    }
    if (series.onset && series.shape != SeriesShape::warmup) {
        panel.markers.push_back(
            {place(*series.onset), fmt::format("from {} {}", series.axis, label_text(*series.onset)), tone});
    }
    if (const auto& stalls = series.stalls) {
        const std::string length =
            stalls->longest_ms ? duration(*stalls->longest_ms) : times(stalls->longest_ratio);
        panel.markers.push_back({place(stalls->longest_at), "stall of " + length, Tone::warning});
    }
    return panel;
}

double starting_time(const SeriesReport& series) {
    if (series.fit.y.empty()) return series.track.y.front();
    return series.shape == SeriesShape::warmup ? series.fit.y.back() : series.fit.y.front();
}

/// There is room for a few, and the one that drifts may be the last of many ranks.
std::vector<std::reference_wrapper<const SeriesReport>> slower_first(const std::vector<SeriesReport>& all) {
    std::vector<std::reference_wrapper<const SeriesReport>> sorted(all.begin(), all.end());
    std::stable_partition(sorted.begin(), sorted.end(),
                          [](const SeriesReport& series) { return series.verdict == SeriesVerdict::slower; });
    return sorted;
}

Panel panel_of_speed(const SeriesReport& series, const TrainingReport* training, double per_second) {
    const auto place = [&](double label) {
        const auto point = std::ranges::lower_bound(series.track.x, label) - series.track.x.begin();
        return per_second *
               series.seconds.at(static_cast<std::size_t>(std::min(point, std::ssize(series.seconds) - 1)));
    };
    if (training != nullptr && series.unit == "ms") {
        const bool has_samples = training->samples_per_second.has_value();
        const double each = has_samples ? static_cast<double>(training->job.batch) : 1;
        Panel panel = panel_of_series(
            series, has_samples ? "throughput, samples a second" : "throughput, steps a second", place,
            [&](double ms) { return each * 1000 / ms; });
        panel.is_tall = true;
        return panel;
    }
    const std::string name = training != nullptr ? "the step against the controls" : series.name;
    return panel_of_series(series, fmt::format("speed of {}, % of the start", name), place,
                           [&](double time) { return 100 * starting_time(series) / time; });
}

/// Its name, and how many of it a second is.
std::pair<const char*, double> unit_of_time(double seconds) {
    if (seconds <= 600) return {"seconds", 1};
    return seconds > 3 * 3600 ? std::pair{"hours", 1.0 / 3600} : std::pair{"minutes", 1.0 / 60};
}

/// Each signal of the base, and then the same of the new side.
Panel panel_of_both(const SignalPanel& wanted, const PairedSoakReport& soak, double per_second) {
    constexpr std::size_t most_of_a_side = 3;
    Panel both{{wanted.title}};
    for (const auto& [side, tracks] :
         {std::pair("base", &soak.base.tracks), std::pair("new", &soak.new_.tracks)}) {
        for (Curve& curve : panel_of_signals(wanted, *tracks, per_second, most_of_a_side).curves) {
            curve.name = fmt::format("{} {}", side, curve.name);
            both.curves.push_back(std::move(curve));
        }
    }
    return both;
}

}  // namespace

std::optional<Chart> chart_of_paired_soak(const PairedSoakReport& soak) {
    if (soak.ratio.x.size() < 2) return std::nullopt;
    const auto [unit, per_second] = unit_of_time(soak.seconds);
    Panel ratio{{"the step, new against base", Spacing::change},
                {{"measured", scaled_by(thinned(soak.ratio, spans_of_time), per_second, 1)}},
                {},
                true};
    if (!soak.fit.x.empty()) {
        ratio.curves.push_back({"fitted", scaled_by(soak.fit, per_second, 1), Stroke::guide});
    }
    Plots plots{{unit}, {ratio}, true};
    std::vector<SignalPanel> panels = signal_panels();
    panels.insert(panels.begin(), {"the step, ms", {"wall"}});
    for (const SignalPanel& wanted : panels) {
        if (Panel panel = panel_of_both(wanted, soak, per_second); !panel.curves.empty()) {
            plots.panels.push_back(std::move(panel));
        }
    }
    return Chart{"Both sides of " + soak.case_ + " over time; a signal that stayed at zero is left out",
                 plots};
}

std::optional<Chart> chart_of_timeline(const std::vector<SeriesReport>& all, const Named<Track>& signals,
                                       const TrainingReport* training) {
    constexpr std::size_t most_series = 8;
    double seconds = 0;
    for (const auto& [name, track] : signals) {
        seconds = std::max(seconds, track.x.empty() ? 0 : track.x.back());
    }
    const auto unit = unit_of_time(seconds);
    Plots plots{{unit.first}, {}, true};
    for (const SeriesReport& series : slower_first(all)) {
        if (series.seconds.size() < 2 || plots.panels.size() == most_series) continue;
        plots.panels.push_back(panel_of_speed(series, training, unit.second));
        if (plots.panels.size() > 1 || series.axis == "second") continue;
        plots.steps = scaled_by(thinned({series.seconds, series.track.x}, spans_of_time / 4), unit.second, 1);
        plots.step_name = series.axis;
    }
    std::stable_partition(plots.panels.begin(), plots.panels.end(),
                          [](const Panel& panel) { return panel.is_tall; });
    if (!plots.panels.empty()) plots.panels.front().is_tall = true;
    for (const SignalPanel& wanted : signal_panels()) {
        Panel panel = panel_of_signals(wanted, signals, unit.second);
        if (!panel.curves.empty() && panel.curves.front().track.x.size() > 1) {
            plots.panels.push_back(std::move(panel));
        }
    }
    if (plots.panels.empty()) return std::nullopt;
    return Chart{"Speed and signals over time; a signal that stayed at zero is left out", plots};
}

std::vector<Chart> charts_of_series(const std::vector<SeriesReport>& all) {
    constexpr std::size_t most_panels = 12;
    Named<Plots> by_axis;
    for (const SeriesReport& series : slower_first(all)) {
        if (series.track.x.size() < 2 || !series.seconds.empty()) continue;
        Plots& plots = by_axis[series.axis];
        if (plots.panels.size() == most_panels) continue;
        const double unit = series.unit.empty() ? starting_time(series) : 1;
        const std::string of_times = series.unit.empty() ? "time as a multiple of the start" : series.unit;
        plots.panels.push_back(panel_of_series(
            series, series.name + ", " + (series.is_rate ? "% of the start" : of_times), std::identity(),
            [&](double time) { return series.is_rate ? 100 * starting_time(series) / time : time / unit; }));
        plots.panels.front().is_tall = true;
    }
    std::vector<Chart> charts;
    for (const auto& [axis, plots] : by_axis) {
        charts.push_back({"The series, by " + axis, Plots{{axis}, plots.panels, true}});
    }
    return charts;
}

}  // namespace backlash::reports
