#include "readers/tables/builds.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/figures.hpp"
#include "base/text.hpp"
#include "readers/tables/row_labels.hpp"
#include "readers/text/pattern.hpp"

namespace backlash::readers {
namespace {

bool has_word(const std::string& title, const std::vector<std::string>& choices) {
    return std::ranges::any_of(name_words(title),
                               [&](const std::string& word) { return is_one_of(word, choices); });
}

bool names_a_base(const std::string& title) {
    return has_word(title, {"old", "before", "base", "baseline", "stock", "original", "main", "master"});
}

bool names_a_build(const std::string& title) {
    static Pattern version(R"(\d\.\d|\b[vV]\d)");
    return names_a_base(title) || has_word(title, {"new", "after", "patched", "patch", "nightly", "pr"}) ||
           version.find_in(title);
}

/// A column that was worked out from the others, or from the same run.
bool is_derived(const std::string& title) {
    return contains(title, "%") ||
           has_word(title, {"ratio", "speedup", "slowdown", "change", "diff", "difference", "delta", "gain",
                            "improvement", "min", "max", "p50", "p90", "p95", "p99", "median", "total",
                            "count", "calls"});
}

std::optional<Meaning> timing_named(const std::string& title) {
    const auto meaning = meaning_of_name(title);
    return meaning && meaning->quantity <= Quantity::rate ? meaning : std::nullopt;
}

/// The columns with names, and those with figures that could be a build's.
Builds sort_columns(const std::vector<std::string>& titles, const Cells& first_row) {
    Builds builds;
    for (std::size_t column = 0; column < titles.size(); ++column) {
        const std::string& title = titles[column];
        const Amount amount = amount_in(first_row[column]);
        const bool is_word = amount.number.empty();
        const bool is_figure =
            !is_word && (amount.after.empty() || meaning_of_unit(amount.after)) && !names_a_size(title);
        // A build may have no figure for the first row.
        if (is_figure || (!builds.names.empty() && names_a_build(title))) {
            if (!is_derived(title) && !is_never_timing(title)) builds.columns.push_back(column);
        } else if ((!first_row[column].empty() || names_rows(title)) &&
                   (builds.columns.empty() || (builds.names.empty() && is_word))) {
            builds.names.push_back(column);
            if (!builds.meaning && is_word) builds.meaning = timing_named(title);
        }
    }
    std::ranges::stable_sort(builds.columns, std::greater(),
                             [&](std::size_t column) { return names_a_base(titles[column]); });
    return builds;
}

}  // namespace

std::optional<Builds> builds_in(const std::vector<std::string>& titles, bool is_ruled,
                                const Cells& first_row) {
    if (std::ranges::any_of(
            titles, [](const std::string& title) { return axis_named(title) || pass_named(title); })) {
        return std::nullopt;
    }
    Builds builds = sort_columns(titles, first_row);
    const bool has_units = std::ranges::any_of(builds.columns, [&](std::size_t column) {
        const auto unit = meaning_of_unit(amount_in(first_row[column]).after);
        return unit && unit->quantity <= Quantity::rate;
    });
    const auto is_build = [&](std::size_t column) { return names_a_build(titles[column]); };
    const auto is_timing = [&](std::size_t column) { return timing_named(titles[column]).has_value(); };
    if (builds.names.empty() || builds.columns.size() < 2) return std::nullopt;
    if (std::ranges::count_if(builds.columns, is_build) > 1) {
        // Titles such as "old ms" and "new loss" can stand in one table.
        const bool has_own_units = std::ranges::any_of(builds.columns, is_timing);
        std::erase_if(builds.columns, [&](std::size_t column) {
            return !is_build(column) || (has_own_units && !is_timing(column));
        });
        const bool are_timings = builds.meaning || has_units || has_own_units;
        return are_timings && builds.columns.size() > 1 ? std::optional(builds) : std::nullopt;
    }
    // Titles that name timings, such as "load ms" and "compute ms", are of different work.
    const auto lacks_unit = [&](std::size_t column) { return amount_in(first_row[column]).after.empty(); };
    if (!builds.meaning && std::ranges::any_of(builds.columns, lacks_unit)) return std::nullopt;
    const bool are_timings = is_ruled ? builds.meaning || has_units : builds.meaning && builds.meaning->unit;
    return are_timings && std::ranges::none_of(builds.columns, is_timing) ? std::optional(builds)
                                                                          : std::nullopt;
}

void add_builds(const std::vector<ShapeRow>& rows, std::vector<DraftColumn> builds, Reading& reading) {
    std::vector<std::string> titles;
    for (DraftColumn& build : builds) {
        titles.push_back(build.name);
        build.values.resize(rows.size(), missing);
        if (build.meaning.quantity != Quantity::rate) continue;
        for (double& value : build.values) value = 1 / value;
    }
    SavedResults base;
    SavedResults others;
    for (std::size_t row = 0; row < rows.size(); ++row) {
        for (std::size_t i = 1; i < builds.size(); ++i) {
            const std::string id =
                builds.size() > 2 ? fmt::format("{} ({})", rows[row].id, titles[i]) : rows[row].id;
            base.add_sample(id, "time", builds.front().values[row], "");
            others.add_sample(id, "time", builds[i].values[row], "");
        }
    }

    ComparePlan plan{.base = {titles.front(), SideKind::saved},
                     .new_ = {listed({titles.begin() + 1, titles.end()}), SideKind::saved}};
    std::vector<Pair> pairs;
    for (const std::string& id : base.ids()) {
        const Samples& before = base.find(id)->side;
        const Samples& after = others.find(id)->side;
        if (before.turns.empty() != after.turns.empty()) {
            (after.turns.empty() ? plan.only_in_base : plan.only_in_new).push_back(id);
        }
        if (before.turns.empty() || after.turns.empty()) continue;
        pairs.push_back({.index = plan.cases.size(), .base = {before}, .new_ = {after}});
        plan.cases.push_back({.id = id});
        reading.cases.push_back({.id = id,
                                 .passes = {{plan.base.label, {.ms = before.turns.at("time").ms}},
                                            {plan.new_.label, {.ms = after.turns.at("time").ms}}}});
    }
    plan.passes = pairs.size();
    const Meaning& meaning = builds.front().meaning;
    reading.source.readings.push_back(fmt::format(
        "a table of the builds {} side by side, in {}{}{}", listed(titles), counted(rows.size(), "row"),
        meaning.quantity == Quantity::rate ? "; its rates were turned into times" : "",
        meaning.unit ? "" : "; its times are taken to be in ms"));
    if (pairs.empty()) return;

    Recorder recorder("/dev/null", "compare");
    recorder.add(plan);
    recorder.add(Source{.name = reading.source.name, .readings = {reading.source.readings.back()}});
    for (const Pair& pair : pairs) recorder.add(pair);
    recorder.add(End{});
    reading.record = recorder.record();
}

}  // namespace backlash::readers
