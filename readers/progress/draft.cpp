#include "readers/progress/draft.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/figures.hpp"
#include "base/text.hpp"
#include "readers/progress/clock_or_duration.hpp"
#include "readers/progress/columns.hpp"

namespace backlash::readers {
namespace {

using Values = std::vector<double>;

/// The analysis looks at medians of a long series and at its last points, so the record needs no more.
void thin(LoggedSeries& series) {
    constexpr std::size_t kept_whole = 4096;
    constexpr std::size_t most_groups = 8192;
    if (series.labels.size() <= kept_whole + most_groups) return;
    const auto older = static_cast<std::ptrdiff_t>(series.labels.size() - kept_whole);
    const auto width = older / static_cast<std::ptrdiff_t>(most_groups) + 1;
    const auto thinned = [&](const Values& values, const auto& of_group) {
        if (values.empty()) return values;
        Values groups;
        for (std::ptrdiff_t from = 0; from < older; from += width) {
            Values group(values.begin() + from, values.begin() + std::min(from + width, older));
            std::erase_if(group, [](double value) { return std::isnan(value); });
            groups.push_back(group.empty() ? missing : of_group(std::move(group)));
        }
        groups.insert(groups.end(), values.begin() + older, values.end());
        return groups;
    };
    series.labels = thinned(series.labels, std::ranges::min);
    series.seconds = thinned(series.seconds, std::ranges::min);
    for (LoggedColumn& column : series.columns) {
        if (column.is_timing()) {
            column.means = thinned(column.values, stats::mean);
            column.peaks = thinned(column.values, std::ranges::max);
        }
        column.values = thinned(column.values, stats::median);
    }
    if (series.epoch_starts.size() > most_groups) series.epoch_starts.clear();
}

/// A run that has every row takes them, since a long log's are worth no copy.
template <class Value>
std::vector<Value> take_rows(std::vector<Value>& all, const std::vector<std::size_t>& rows) {
    if (rows.size() == all.size() && rows.front() == 0) return std::exchange(all, {});
    std::vector<Value> some;
    some.reserve(rows.size());
    for (const std::size_t row : rows) some.push_back(all[row]);
    return some;
}

std::optional<ReadSeries> finish_run(SeriesDraft run, Course course, const ReadOptions& options) {
    ReadSeries read{{.axis = course.axis, .is_evaluation = run.is_evaluation}, "", run.layout, run.part};
    LoggedSeries& series = read.series;
    if (!std::isnan(run.places.front().seconds)) {
        for (const Place& place : run.places) series.seconds.push_back(place.seconds);
    }
    const std::vector<std::string> remarks = std::move(run.remarks);
    auto [columns, phrases] = read_columns(std::move(run), course, options);
    bool is_timed = false;
    bool is_training = false;
    for (const LoggedColumn& column : columns) {
        if (!column.is_timing() && (column.quantity != Quantity::memory || course.axis == "row")) continue;
        is_timed = is_timed || column.is_timing();
        is_training = is_training || (column.is_timing() && !is_about_evaluation(column.name));
        const auto known =
            std::ranges::count_if(column.values, [](double value) { return !std::isnan(value); });
        read.points = std::max(read.points, static_cast<std::size_t>(known));
    }
    if (read.points == 0) return std::nullopt;
    series.is_evaluation = is_timed && (series.is_evaluation || !is_training);
    series.columns = std::move(columns);
    series.labels = std::move(course.labels);
    series.epoch_starts = std::move(course.epoch_starts);
    thin(series);

    if (series.is_evaluation) phrases.emplace_back("this times evaluation, and not training");
    phrases.insert(phrases.end(), remarks.begin(), remarks.end());
    phrases.insert(phrases.end(), course.remarks.begin(), course.remarks.end());
    read.reading = fmt::format("{}, with {} by {}: {}", read.layout, counted(read.points, "point"),
                               series.axis, join(phrases, "; "));
    return read;
}

struct Run {
    SeriesDraft draft;
    Course course;
    std::size_t of_draft = 0;
};

void add_runs(std::vector<Run>& runs, SeriesDraft draft, std::size_t of_draft) {
    if (draft.places.empty()) return;
    std::vector<Place> places = std::exchange(draft.places, {});
    std::vector<Values> values;
    for (DraftColumn& column : draft.columns) {
        values.emplace_back(std::exchange(column.values, {})).resize(places.size(), missing);
    }
    std::vector<Course> courses = runs_in(places, draft.laps);
    for (std::size_t number = 1; number <= courses.size(); ++number) {
        Run& run = runs.emplace_back(Run{draft, std::move(courses[number - 1]), of_draft});
        run.draft.places = take_rows(places, run.course.rows);
        for (std::size_t i = 0; i < values.size(); ++i) {
            run.draft.columns[i].values = take_rows(values[i], run.course.rows);
        }
        if (courses.size() > 1) run.draft.name_part(fmt::format("run {}", number));
    }
}

/// One kind of line is a clock in every run or in none. Runs are much alike, so their evidence grows only as
/// the root of their number.
void weigh_together(std::vector<Run>& runs) {
    if (runs.size() < 2) return;
    std::map<std::pair<std::string, std::size_t>, std::pair<double, std::vector<DraftColumn*>>> kinds;
    for (Run& run : runs) {
        for (std::size_t i = 0; i < run.draft.columns.size(); ++i) {
            DraftColumn& column = run.draft.columns[i];
            if (column.meaning.quantity != Quantity::duration) continue;
            auto& [weight, columns] = kinds[{run.draft.layout, i}];
            weight += weigh_clock(column, run.course.steps, {}).weight;
            columns.push_back(&column);
        }
    }
    for (const auto& [kind, all] : kinds) {
        for (DraftColumn* column : all.second) {
            column->weight_in_all_runs = all.first / std::sqrt(all.second.size());
        }
    }
}

}  // namespace

double DraftColumn::resolution_at(double value) const {
    const auto finest =
        std::ranges::find_if(largest_by_resolution, [&](const Figure& one) { return one.value >= value; });
    return finest != largest_by_resolution.end() ? finest->resolution : resolution;
}

void SeriesDraft::name_part(const std::string& name) {
    part += (part.empty() ? "" : ", ") + name;
    for (DraftColumn& column : columns) column.name += " (" + name + ")";
}

std::vector<ReadSeries> finish_series(std::vector<SeriesDraft> drafts, const ReadOptions& options) {
    std::vector<Run> runs;
    for (std::size_t i = 0; i < drafts.size(); ++i) add_runs(runs, std::move(drafts[i]), i);
    weigh_together(runs);
    std::vector<ReadSeries> all;
    std::optional<std::size_t> last_draft;
    for (Run& run : runs) {
        auto read = finish_run(std::move(run.draft), std::move(run.course), options);
        if (!read) continue;
        const bool is_later = std::exchange(last_draft, run.of_draft) == run.of_draft;
        (is_later ? all.back().later_runs : all).push_back(std::move(*read));
    }
    return all;
}

std::optional<ReadSeries> finish_series(SeriesDraft draft, const ReadOptions& options) {
    std::vector<SeriesDraft> drafts;
    drafts.push_back(std::move(draft));
    std::vector<ReadSeries> read = finish_series(std::move(drafts), options);
    return read.empty() ? std::nullopt : std::optional(std::move(read.front()));
}

}  // namespace backlash::readers
