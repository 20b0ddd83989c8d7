#include "readers/progress/columns.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "base/figures.hpp"
#include "readers/progress/clock_or_duration.hpp"
#include "readers/progress/clocks.hpp"
#include "stats/descriptive.hpp"

namespace backlash::readers {
namespace {

/// How far the values are from being proportional to `by`, as a share; NaN if no row has both.
double misfit(const Series& values, const Series& by) {
    Series logs;
    for (std::size_t row = 0; row < values.size(); ++row) {
        if (values[row] > 0 && by[row] > 0) logs.push_back(std::log(values[row] / by[row]));
    }
    if (logs.empty()) return missing;
    const double middle = stats::median(logs);
    for (double& one : logs) one = std::abs(one - middle);
    return stats::mean(logs);
}

/// More than noise and rounding make.
constexpr double clear_misfit = 0.1;

/// Whether a duration covers all the steps since the row before, which shows where their number varies.
bool spans_steps(const Series& values, const Series& steps) {
    if (steps.size() < 4 ||
        std::adjacent_find(steps.begin() + 1, steps.end(), std::not_equal_to()) == steps.end()) {
        return false;
    }
    const double unevenness = misfit(steps, Series(steps.size(), 1));
    return unevenness > clear_misfit && misfit(values, steps) < unevenness / 2;
}

/// Work that stays the same explains nothing, and what always rises is a tally.
bool is_telling(const DraftColumn& work) {
    Series known = work.values;
    std::erase_if(known, [](double value) { return std::isnan(value); });
    if (std::ranges::adjacent_find(known, std::not_equal_to()) == known.end()) return false;
    std::size_t rises = 0;
    for (std::size_t i = 1; i < known.size(); ++i) rises += known[i] > known[i - 1] ? 1 : 0;
    return work.meaning.cumulative == Cumulative::never || 4 * rises < 3 * (known.size() - 1);
}

class ColumnReader {
public:
    ColumnReader(SeriesDraft run, const Course& course, const ReadOptions& options)
        : course_(course), options_(options) {
        std::erase_if(run.columns, [](const DraftColumn& column) {
            return column.meaning.quantity == Quantity::work && !is_telling(column);
        });
        const auto has = [&](auto holds) {
            return std::ranges::any_of(run.columns,
                                       [&](const DraftColumn& one) { return holds(one.meaning.quantity); });
        };
        is_work_even_ = !has([](Quantity quantity) { return quantity == Quantity::work; });
        if (auto wall = wall_clock(run);
            wall && has([](Quantity quantity) { return quantity <= Quantity::clock; })) {
            LoggedColumn column;
            fill_from_clock(column, *wall, course.steps);
            witnesses_.push_back({"the time between the lines", std::move(column.values), true});
        } else if (wall && course.axis != "row") {
            if (!run.part.empty()) wall->name += " (" + run.part + ")";
            run.columns.insert(run.columns.begin(), std::move(*wall));
        }
        run.places = std::vector<Place>();
        for (DraftColumn& column : run.columns) {
            if (options.quantity) most_doubt_ = std::max(most_doubt_, doubt_about(column));
            entries_.push_back({std::move(column)});
        }
    }

    ReadColumns read() {
        // The surest first, since they are witnesses for the rest.
        std::vector<Entry*> order;
        for (Entry& entry : entries_) order.push_back(&entry);
        std::ranges::stable_sort(order, std::greater(), [](const Entry* entry) {
            return std::pair(entry->draft.meaning.quantity, entry->draft.meaning.cumulative);
        });
        for (Entry* entry : order) finish(*entry);

        ReadColumns read;
        for (Entry& entry : entries_) {
            if (std::ranges::all_of(entry.column.values, [](double value) { return std::isnan(value); })) {
                continue;
            }
            if (is_running_mean(entry.column)) {
                read.phrases.push_back(
                    fmt::format("'{}' is a mean since the start, and was left out", entry.column.name));
                continue;
            }
            read.phrases.push_back(in_words(entry));
            read.columns.push_back(entry.column.quantity == Quantity::clock ? entry.column
                                                                            : std::move(entry.column));
        }
        return read;
    }

private:
    struct Entry {
        DraftColumn draft;
        LoggedColumn column;
        std::string remark;
    };

    void finish(Entry& entry) {
        DraftColumn& draft = entry.draft;
        LoggedColumn& column = entry.column = {draft.name, draft.meaning.quantity, pass_named(draft.name)};
        if (!column.is_timing()) {
            column.values = std::move(draft.values);
            return;
        }
        if (is_overruled(draft)) {
            column.quantity = *options_.quantity;
        } else if (column.quantity == Quantity::duration) {
            const ClockVerdict verdict = weigh_clock(draft, course_.steps, witnesses_);
            if (verdict.is_clock) column.quantity = Quantity::clock;
            column.growth_if_duration = verdict.growth_if_duration;
            if (!verdict.witness.empty()) entry.remark = fmt::format(" (it agrees with {})", verdict.witness);
        }
        // A rate's time is for one of whatever it counts, which need not be a step.
        column.is_in_ms = draft.meaning.unit && column.quantity != Quantity::rate;

        if (column.quantity != Quantity::clock) {
            take_times(entry);
        } else if (const std::size_t pauses = fill_from_clock(column, draft, course_.steps); pauses > 0) {
            entry.remark += ", without " + counted(pauses, "pause");
        }
        for (double& value : column.values) value = std::isnormal(value) ? value : missing;
        if (!std::isfinite(column.rounding)) column.rounding = 0;
        if (entries_.size() > 1) add_witness(entry);
    }

    /// --as is meant for the columns that are in doubt, and for the others only if there are none such.
    bool is_overruled(const DraftColumn& draft) const {
        return options_.quantity && draft.meaning.quantity != Quantity::clock &&
               doubt_about(draft) == most_doubt_;
    }

    int doubt_about(const DraftColumn& draft) const {
        if (draft.meaning.quantity != Quantity::duration) return 0;
        return can_be_clock(draft, course_.steps) ? 2 : 1;
    }

    void take_times(Entry& entry) const {
        LoggedColumn& column = entry.column;
        column.values = std::move(entry.draft.values);
        const double low = known_quantile(column.values, 0.1);
        // Caffe's first rate comes from a timer that has not run.
        const double least = column.quantity == Quantity::rate ? std::max(low * 1e-9, 0.0) : 0;
        for (double& value : column.values) value = value > least ? value : missing;
        column.rounding = entry.draft.resolution / (low > 0 ? low : known_quantile(column.values, 0.1));
        if (column.quantity == Quantity::rate) {
            for (double& value : column.values) value = 1 / value;
        } else if (spans_steps(column.values, course_.steps)) {
            std::ranges::transform(column.values, course_.steps, column.values.begin(), std::divides());
            column.values.front() = missing;
            entry.remark += " of all the steps since the line before";
        }
    }

    void add_witness(const Entry& entry) {
        const LoggedColumn& column = entry.column;
        const std::string name = "'" + column.name + "'";
        if (column.quantity == Quantity::rate && is_work_even_) witnesses_.push_back({name, column.values});
        if (column.quantity == Quantity::clock && !column.growth_if_duration &&
            entry.draft.meaning.cumulative >= Cumulative::likely) {
            witnesses_.insert(witnesses_.begin(), {name, column.values, column.is_in_ms});
        }
    }

    /// Such a figure follows a slowdown late, and never all the way.
    bool is_running_mean(const LoggedColumn& column) const {
        return column.quantity < Quantity::clock && std::ranges::any_of(entries_, [&](const Entry& clock) {
                   if (clock.column.quantity != Quantity::clock) return false;
                   Series means(course_.steps.size());
                   std::partial_sum(course_.steps.begin(), course_.steps.end(), means.begin());
                   std::ranges::transform(clock.draft.values, means, means.begin(), std::divides());
                   const double as_current = misfit(column.values, clock.column.values);
                   return as_current > clear_misfit / 2 && misfit(column.values, means) < as_current / 3;
               });
    }

    static std::string in_words(const Entry& entry) {
        constexpr std::array phrases{"a duration",
                                     "a rate, so lower is slower",
                                     "a cumulative clock, so its differences are judged",
                                     "an amount of denormals",
                                     "an amount of memory",
                                     "an amount of work"};
        return fmt::format("'{}' {} {}{}", entry.column.name,
                           entry.column.growth_if_duration ? "may be" : "is",
                           phrases.at(static_cast<std::size_t>(entry.column.quantity)), entry.remark);
    }

    const Course& course_;
    const ReadOptions& options_;
    bool is_work_even_ = true;
    int most_doubt_ = 0;
    std::vector<Entry> entries_;
    std::vector<Witness> witnesses_;
};

}  // namespace

ReadColumns read_columns(SeriesDraft run, const Course& course, const ReadOptions& options) {
    return ColumnReader(std::move(run), course, options).read();
}

double known_quantile(std::vector<double> values, double share) {
    std::erase_if(values, [](double value) { return std::isnan(value); });
    return values.empty() ? missing : stats::quantile(std::move(values), share);
}

}  // namespace backlash::readers
