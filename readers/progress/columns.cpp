#include "readers/progress/columns.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "base/figures.hpp"
#include "readers/progress/clock_or_duration.hpp"
#include "readers/progress/clocks.hpp"
#include "readers/progress/running_means.hpp"
#include "stats/descriptive.hpp"

namespace backlash::readers {
namespace {

/// How far the values are from being proportional to `by`, as a share; NaN if no row has both.
double misfit(const Series& values, const Series& by) {
    constexpr std::size_t enough_rows = 8192;
    Series ratios;
    for (std::size_t row = 0; row < values.size(); ++row) {
        if (values[row] > 0 && by[row] > 0) ratios.push_back(values[row] / by[row]);
    }
    Series logs;
    const std::size_t stride = (ratios.size() / enough_rows) | 1U;  // odd, as few periods are
    for (std::size_t i = 0; i < ratios.size(); i += stride) logs.push_back(std::log(ratios[i]));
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
        if (auto wall = wall_clock(run)) {
            if (!run.part.empty()) wall->name += " (" + run.part + ")";
            wall_ = Entry{std::move(*wall)};
            wall_->column = {wall_->draft.name, Quantity::clock};
            finish_clock(*wall_);
            wall_->column.is_in_ms = true;
            witnesses_.push_back({"the time between the lines", wall_->column.values, true});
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

        std::erase_if(entries_, has_no_values);
        for (Entry& entry : entries_) entry.flaw = flaw_of(entry);
        // The stamps stand in for a timing that the lines lack, or that is of no use.
        const auto is_clock = [](const Entry& entry) { return entry.column.quantity == Quantity::clock; };
        const bool is_timed =
            std::ranges::any_of(entries_, [](const Entry& entry) { return entry.column.is_timing(); });
        const bool has_flaws =
            std::ranges::any_of(entries_, [](const Entry& entry) { return !entry.flaw.empty(); });
        if (wall_ && !has_no_values(*wall_) && std::ranges::none_of(entries_, is_clock) &&
            (has_flaws || (!is_timed && course_.axis != "row"))) {
            entries_.insert(entries_.begin(), std::move(*wall_));
        }

        ReadColumns read;
        for (Entry& entry : entries_) {
            if (!entry.flaw.empty()) {
                read.phrases.push_back(
                    fmt::format("'{}' {}, and was left out", entry.column.name, entry.flaw));
                continue;
            }
            if (entry.column.quantity < Quantity::clock && !entry.is_overruled &&
                undo_running_mean(entry.column, entry.draft.resolution, course_.steps)) {
                entry.remark += ", as a mean since the start, so what each line adds to it is judged";
            }
            read.phrases.push_back(in_words(entry));
            read.columns.push_back(std::move(entry.column));
        }
        return read;
    }

private:
    struct Entry {
        DraftColumn draft;
        LoggedColumn column;
        std::string remark;
        std::string flaw;  // why it is left out
        bool is_overruled = false;
    };

    static bool has_no_values(const Entry& entry) {
        return std::ranges::all_of(entry.column.values, [](double value) { return std::isnan(value); });
    }

    void finish_clock(Entry& entry) const {
        const std::size_t pauses = fill_from_clock(entry.column, entry.draft, course_.steps);
        if (pauses > 0) entry.remark += ", without " + counted(pauses, "pause");
        keep_times(entry.column);
    }

    static void keep_times(LoggedColumn& column) {
        for (double& value : column.values) value = std::isnormal(value) ? value : missing;
        if (!std::isfinite(column.rounding)) column.rounding = 0;
    }

    void finish(Entry& entry) {
        DraftColumn& draft = entry.draft;
        LoggedColumn& column = entry.column = {draft.name, draft.meaning.quantity, pass_named(draft.name)};
        if (!column.is_timing()) {
            column.values = std::move(draft.values);
            return;
        }
        entry.is_overruled = is_overruled(draft);
        if (entry.is_overruled) {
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
            keep_times(column);
        } else {
            finish_clock(entry);
        }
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

    /// What the other timings show to be wrong with it.
    std::string flaw_of(const Entry& entry) const {
        const LoggedColumn& column = entry.column;
        if (column.quantity >= Quantity::clock) return "";
        const Entry* whole = wall_ ? &*wall_ : nullptr;
        bool is_mean = wall_ && is_mean_of(column, *wall_);
        for (const Entry& other : entries_) {
            const bool is_clock = other.column.quantity == Quantity::clock;
            is_mean = is_mean || (is_clock && is_mean_of(column, other));
            const bool is_surer = is_clock ? !other.column.growth_if_duration
                                           : whole == nullptr && names_a_step_time(other.column.name);
            if (is_surer && other.column.is_in_ms) whole = &other;
        }
        if (is_mean) return "is a mean since the start";
        if (whole == nullptr || !column.is_in_ms || !may_be_a_metric(column.name)) return "";
        Series shares(column.values.size());
        for (std::size_t row = 0; row < shares.size(); ++row) {
            shares[row] = column.values[row] / (whole->column.values[row] * course_.steps[row]);
        }
        // A step time may leave out some of the job's work, and a clock cannot.
        const double most = whole->column.quantity == Quantity::clock ? 1.5 : 5;
        const bool is_foreign =
            known_quantile(shares, 0.5) > most && misfit(column.values, whole->column.values) > clear_misfit;
        return is_foreign ? fmt::format("is too long to be the job's time, by '{}'", whole->column.name) : "";
    }

    bool is_mean_of(const LoggedColumn& column, const Entry& clock) const {
        const double as_current = misfit(column.values, clock.column.values);
        if (!(as_current > clear_misfit / 2)) return false;
        // Stamps do not tell when the job began.
        const bool is_wall = wall_ && &clock == &*wall_;
        const double start = is_wall ? clock.draft.values.front() : 0;
        Series means(course_.steps.size());
        std::partial_sum(course_.steps.begin() + (is_wall ? 1 : 0), course_.steps.end(),
                         means.begin() + (is_wall ? 1 : 0));
        for (std::size_t row = 0; row < means.size(); ++row) {
            means[row] = (clock.draft.values[row] - start) / means[row];
        }
        // A steady part of a step fits the mean as well as it fits anything level.
        const double as_level = is_wall ? misfit(column.values, Series(means.size(), 1)) : HUGE_VAL;
        return misfit(column.values, means) < std::min(as_current, as_level) / 3;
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
    std::optional<Entry> wall_;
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
