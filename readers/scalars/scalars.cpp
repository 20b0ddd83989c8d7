#include "readers/scalars/scalars.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "readers/text/stamps.hpp"
#include "stats/descriptive.hpp"

namespace backlash::readers {
namespace {

constexpr const char* clock_tag = "wall_time";

struct TaggedDraft {
    SeriesDraft draft;
    bool is_evaluation = false;
};

bool is_named(const std::string& tag, const std::string& wanted) {
    return name_words(tag) == name_words(wanted);
}

bool is_at_same_step(const Place& one, const Place& other) {
    const auto are_equal = [](double left, double right) { return !(left < right) && !(left > right); };
    return are_equal(one.step, other.step) && are_equal(one.epoch, other.epoch);
}

/// Tags that were logged at the same steps are columns of one series. A running job's last step may lack
/// some.
void add_tag(const std::vector<Place>& places, DraftColumn column, bool is_evaluation,
             std::vector<TaggedDraft>& drafts) {
    auto found = std::ranges::find_if(drafts, [&](const TaggedDraft& other) {
        const auto [own, theirs] = std::ranges::mismatch(places, other.draft.places, is_at_same_step);
        return other.is_evaluation == is_evaluation &&
               (places.end() - own) + (other.draft.places.end() - theirs) <= 1;
    });
    if (found == drafts.end()) found = drafts.insert(found, {{}, is_evaluation});
    if (places.size() > found->draft.places.size()) found->draft.places = places;
    found->draft.columns.push_back(std::move(column));
}

DraftColumn column_of_tag(const std::string& tag, const Meaning& meaning, std::vector<double> values) {
    const double unit = meaning.unit.value_or(1);
    const double factor = meaning.quantity == Quantity::rate ? 1 / unit : unit;
    const bool are_whole =
        std::ranges::none_of(values, [](double value) { return value > std::floor(value); });
    for (double& value : values) value = std::isfinite(value) ? value * factor : missing;
    DraftColumn column{tag, meaning, std::move(values), are_whole ? factor : 0};
    read_as_unix_time(column);
    return column;
}

bool has_whole_seconds(const std::vector<double>& unix_ms) {
    return std::ranges::all_of(unix_ms, [](double ms) { return std::fmod(ms, 1000) == 0; });
}

/// Logging one step takes a tenth of this, so faster lines were written after the fact and time nothing.
bool were_logged_at_once(const std::vector<double>& unix_ms) {
    constexpr double least_ms = 1;
    Series gaps;
    for (std::size_t i = 1; i < unix_ms.size(); ++i) gaps.push_back(std::abs(unix_ms[i] - unix_ms[i - 1]));
    // A coarse clock stands still between most lines.
    return stats::median(gaps) < least_ms && (stats::mean(gaps) < least_ms || !has_whole_seconds(unix_ms));
}

std::vector<TaggedDraft> drafts_of_run(const Named<Scalars::Points>& tags, const ReadOptions& options,
                                       Source& source) {
    const auto is_asked_for = [&](const std::string& tag) {
        return std::ranges::any_of(options.columns,
                                   [&](const std::string& wanted) { return is_named(tag, wanted); });
    };
    std::vector<TaggedDraft> drafts;
    const Scalars::Points* densest = nullptr;
    std::pair<bool, std::size_t> best_rank;  // training before evaluation
    for (const auto& [tag, points] : tags) {
        // One figure, such as the whole run's time, has no course.
        if (points.places.size() < 2) continue;
        const bool is_evaluation = is_about_evaluation(tag);
        auto meaning = meaning_of_tag(tag);
        if (!meaning && options.columns.empty()) meaning = work_named(tag.substr(tag.rfind('/') + 1));
        if (options.columns.empty() ? meaning.has_value() : is_asked_for(tag)) {
            add_tag(points.places, column_of_tag(tag, meaning.value_or(Meaning{}), points.values),
                    is_evaluation, drafts);
        }
        const std::pair rank(!is_evaluation, points.places.size());
        if (rank > best_rank && !is_at_same_step(points.places.front(), points.places.back()) &&
            std::ranges::all_of(points.unix_ms, [](double ms) { return std::isfinite(ms); })) {
            best_rank = rank;
            densest = &points;
        }
    }
    if (densest == nullptr || !(options.columns.empty() || is_asked_for(clock_tag))) return drafts;
    if (options.columns.empty() && were_logged_at_once(densest->unix_ms)) {
        const std::string remark =
            "the steps were logged less than 1 ms apart, so their wall time is left out";
        if (!is_one_of(remark, source.readings)) source.readings.push_back(remark);
        return drafts;
    }
    DraftColumn clock{clock_tag, {Quantity::clock, 1000, Cumulative::surely}, densest->unix_ms};
    const double start = std::ranges::min(clock.values);
    for (double& ms : clock.values) ms -= start;
    if (has_whole_seconds(clock.values)) clock.resolution = 1000;
    add_tag(densest->places, std::move(clock), false, drafts);
    return drafts;
}

}  // namespace

std::optional<Meaning> meaning_of_tag(std::string_view tag) {
    // A slash mostly ends a group, as in train/seconds, but in tokens/s it makes a rate.
    const std::size_t slash = tag.rfind('/');
    if (slash == std::string_view::npos) return meaning_of_name(tag);
    const std::string_view leaf = tag.substr(slash + 1);
    const std::vector<std::string> group = name_words(tag.substr(0, slash));
    const std::vector<std::string> own = name_words(leaf);
    if (group.empty() || own.empty()) return std::nullopt;
    const bool is_of_times =
        is_one_of(group.back(), {"time", "times", "timing", "timings", "timer", "timers"});
    const bool is_group = is_of_times || is_about_evaluation(group.back()) ||
                          is_one_of(group.back(), {"train", "training", "perf", "epoch", "step"});
    if (own.size() == 1 && milliseconds_in(own.front()) && !is_group) {
        const std::size_t before = slash > 0 ? tag.rfind('/', slash - 1) : std::string_view::npos;
        return meaning_of_name(tag.substr(before + 1));
    }
    if (const auto meaning = meaning_of_name(leaf)) return meaning;
    if (own.back().ends_with('s') && (is_counted_thing(own.back()) || own.back() == "episodes")) {
        return std::nullopt;
    }
    return meaning_of_name(fmt::format("{} {}", is_of_times ? "time" : group.back(), leaf));
}

bool read_as_unix_time(DraftColumn& column) {
    double first = HUGE_VAL;
    for (const double value : column.values) first = std::fmin(first, value);
    const double unit = is_unix_time(first) ? 1000 : 1;
    if (column.meaning.quantity != Quantity::duration || column.meaning.unit ||
        !is_unix_time(first * unit / 1000)) {
        return false;
    }
    for (double& value : column.values) value = (value - first) * unit;
    column.resolution *= unit;
    column.largest_by_resolution.clear();
    column.meaning = {Quantity::clock, unit, Cumulative::surely};
    return true;
}

void Scalars::add(std::string_view run, std::string_view tag, const Place& place, double value,
                  double unix_ms) {
    Points& points = runs_[run][tag];
    points.places.push_back(place);
    points.values.push_back(value);
    points.unix_ms.push_back(unix_ms);
}

std::vector<std::string> Scalars::tags() const {
    constexpr std::size_t most = 12;
    std::vector<std::string> names;
    for (const auto& [run, tags] : runs_) {
        for (const auto& [tag, points] : tags) {
            if (names.size() < most && !is_one_of(tag, names)) names.push_back(tag);
        }
    }
    return names;
}

void Scalars::finish(const std::string& layout, const ReadOptions& options, Reading& reading) const {
    for (const std::string& wanted : options.columns) {
        const auto has_it = [&](const auto& run) {
            return std::ranges::any_of(run.second,
                                       [&](const auto& tag) { return is_named(tag.first, wanted); });
        };
        if (is_named(clock_tag, wanted) || std::ranges::any_of(runs_, has_it)) continue;
        throw InputError("there is no tag '{}'; there are {}", wanted, listed(tags()));
    }
    for (const auto& [run, tags] : runs_) {
        for (TaggedDraft& tagged : drafts_of_run(tags, options, reading.source)) {
            tagged.draft.layout = layout;
            for (DraftColumn& column : tagged.draft.columns) {
                if (runs_.size() > 1) column.name += " (" + run + ")";
            }
            auto read = finish_series(std::move(tagged.draft), options);
            if (read && (tagged.is_evaluation || is_about_evaluation(run))) read->series.is_evaluation = true;
            reading.add(std::move(read));
        }
    }
}

}  // namespace backlash::readers
