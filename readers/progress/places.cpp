// Which of a line's counts are its step and its epoch.

#include <algorithm>
#include <unordered_map>

#include "readers/progress/streams.hpp"

namespace backlash::readers {
namespace {

struct Candidate {
    Wording::Count count;
    std::vector<double> values;
    std::size_t rises = 0;
    std::size_t falls = 0;
    std::size_t ties = 0;

    bool is_on_every_row() const { return rises > 0 && ties <= rises / 10; }
};

/// Nothing if it does not count: a constant, or a step with a fraction.
std::optional<Candidate> candidate_from(const Wording::Count& count, std::vector<double> values,
                                        const Stream& stream) {
    Candidate candidate{count, std::move(values)};
    const bool is_by_rank = stream.wording.has_replicas;
    std::unordered_map<std::uint32_t, double> last_of_rank;
    double last_of_all = missing;
    for (std::size_t row = 0; row < stream.rows(); ++row) {
        const double value = candidate.values[row];
        if (std::isnan(value) || (count.axis == Axis::step && value != std::floor(value))) {
            return std::nullopt;
        }
        double& last =
            is_by_rank ? last_of_rank.try_emplace(stream.tags[row], missing).first->second : last_of_all;
        if (!std::isnan(last)) {
            ++(value > last ? candidate.rises : value < last ? candidate.falls : candidate.ties);
        }
        last = value;
    }
    const bool is_orderly = count.is_named || candidate.falls <= (candidate.rises + 1) / 2;
    return candidate.rises + candidate.falls > 0 && is_orderly ? std::optional(std::move(candidate))
                                                               : std::nullopt;
}

const Candidate* best_of(const std::vector<Candidate>& candidates, Axis axis) {
    const auto merit = [&](const Candidate& one) {
        return std::tuple(one.count.axis == axis, one.count.is_named, one.rises, !one.count.is_batch);
    };
    const auto best = std::ranges::max_element(candidates, {}, merit);
    return best != candidates.end() && best->count.axis == axis ? &*best : nullptr;
}

/// A slower count under another name, which moves on where the step starts again: "Iter[3] Batch [40]".
const Candidate* outer_count(const std::vector<Candidate>& candidates, const Candidate& step) {
    const auto outer = std::ranges::find_if(candidates, [&](const Candidate& one) {
        return step.falls > 0 && one.rises == step.falls && one.rises < step.rises;
    });
    return outer != candidates.end() ? &*outer : nullptr;
}

std::vector<Candidate> borrowed_from(const std::vector<const Stream*>& others, const Stream& own) {
    std::vector<Candidate> candidates;
    for (const Stream* other : others) {
        if (other == &own || other->counts.empty()) continue;
        const std::vector<std::uint32_t> beside = rows_beside(own, *other);
        for (std::size_t i = 0; i < other->counts.size(); ++i) {
            const Wording::Count& count = other->wording.counts[i];
            const std::vector<double>& theirs = other->counts[i];
            // The last rows may lack the line that would have ended their epoch.
            const double beyond = theirs.back() + (theirs.size() > 1 ? theirs.back() - theirs.end()[-2] : 1);
            std::vector<double> values;
            values.reserve(beside.size());
            for (const std::uint32_t row : beside) values.push_back(row != no_row ? theirs[row] : beyond);
            auto candidate = candidate_from(count, std::move(values), own);
            const bool is_epoch = count.axis == Axis::epoch;
            if (candidate && other->wording.is_progress &&
                (is_epoch ? count.is_named : candidate->is_on_every_row())) {
                candidates.push_back(std::move(*candidate));
            }
        }
    }
    return candidates;
}

/// A heading such as "Fold 2" or "batch size 64" before each lap makes it a run.
Laps laps_of(const Candidate& step, const Stream& own, const std::vector<const Stream*>& others) {
    const bool has_headings = std::ranges::any_of(others, [&](const Stream* other) {
        return other->counts.empty() && other->rows() == step.falls + 1 &&
               other->lines.front() < own.lines.front();
    });
    return has_headings ? Laps::runs : step.count.is_batch ? Laps::epochs : Laps::unknown;
}

}  // namespace

bool Stream::has_tags() const {
    return std::ranges::adjacent_find(tags, std::not_equal_to()) != tags.end();
}

std::vector<std::uint32_t> rows_beside(const Stream& own, const Stream& other) {
    const bool is_by_tag = own.has_tags() && other.has_tags() &&
                           std::ranges::find(other.tags, own.tags.front()) != other.tags.end();
    const bool leads = other.lines.front() < own.lines.front();
    // Counts the rows from the end, if the other's lines come after.
    const auto row_of = [&](const Stream& stream, std::size_t turn) {
        return static_cast<std::uint32_t>(leads ? turn : stream.rows() - 1 - turn);
    };
    std::vector<std::uint32_t> beside(own.rows(), no_row);
    std::unordered_map<std::uint32_t, std::uint32_t> nearest;
    for (std::size_t turn = 0, passed = 0; turn < own.rows(); ++turn) {
        const std::uint32_t row = row_of(own, turn);
        for (; passed < other.rows() && (other.lines[row_of(other, passed)] < own.lines[row]) == leads;
             ++passed) {
            nearest[is_by_tag ? other.tags[row_of(other, passed)] : 0] = row_of(other, passed);
        }
        if (const auto found = nearest.find(is_by_tag ? own.tags[row] : 0); found != nearest.end()) {
            beside[row] = found->second;
        }
    }
    return beside;
}

void place_rows(SeriesDraft& draft, const Stream& own, const std::vector<const Stream*>& others) {
    std::vector<Candidate> candidates;
    for (std::size_t i = 0; i < own.counts.size(); ++i) {
        if (auto one = candidate_from(own.wording.counts[i], own.counts[i], own)) {
            candidates.push_back(std::move(*one));
        }
    }
    const Candidate* step = best_of(candidates, Axis::step);
    const Candidate* epoch = best_of(candidates, Axis::epoch);
    if (epoch == nullptr && step != nullptr) epoch = outer_count(candidates, *step);

    const auto lacks_step = [&] {
        return step == nullptr && (epoch == nullptr || !epoch->is_on_every_row());
    };
    const bool lacks_epoch = epoch == nullptr && (step == nullptr || step->falls > 0);
    const std::vector<Candidate> borrowed =
        lacks_epoch || lacks_step() ? borrowed_from(others, own) : std::vector<Candidate>{};
    if (lacks_epoch) epoch = best_of(borrowed, Axis::epoch);
    if (lacks_step()) step = best_of(borrowed, Axis::step);

    const auto at = [](const std::vector<double>& values, std::size_t row) {
        return row < values.size() ? values[row] : missing;
    };
    draft.places.reserve(own.rows());
    for (std::size_t row = 0; row < own.rows(); ++row) {
        draft.places.push_back({epoch != nullptr ? epoch->values[row] : missing,
                                step != nullptr ? step->values[row] : missing, at(own.arrivals, row),
                                at(own.stamps, row)});
    }
    if (step != nullptr) draft.laps = laps_of(*step, own, others);
    draft.stamp_resolution = own.clock.resolution();
}

}  // namespace backlash::readers
