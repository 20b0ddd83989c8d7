#include "readers/progress/streams.hpp"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "base/text.hpp"
#include "readers/progress/groups.hpp"

namespace backlash::readers {
namespace {

bool has_column(const Stream& stream, bool (*holds)(Quantity)) {
    return std::ranges::any_of(stream.columns,
                               [&](const DraftColumn& one) { return holds(one.meaning.quantity); });
}

bool is_timed(const Stream& stream) {
    return has_column(stream, [](Quantity quantity) { return quantity <= Quantity::clock; });
}

bool has_memory(const Stream& stream) {
    return has_column(stream, [](Quantity quantity) { return quantity == Quantity::memory; });
}

/// Whether the times of its lines can stand in for a timing. Those of a file that is played back cannot.
bool is_stamped(const Stream& stream) {
    constexpr double least_seconds = 0.1;
    const std::vector<double>& times = stream.stamps.empty() ? stream.arrivals : stream.stamps;
    const auto moves = [](const std::vector<double>& count) {
        return std::ranges::adjacent_find(count, std::not_equal_to()) != count.end();
    };
    return stream.wording.is_progress && std::ranges::any_of(stream.counts, moves) &&
           std::ranges::any_of(times,
                               [&](double time) { return std::abs(time - times.front()) > least_seconds; });
}

/// "generator" of the line that says "generator step", where another says "critic step".
std::string what_sets_apart(const Stream& own, const Stream& other) {
    const auto words_of = [](const Stream& stream) {
        return name_words(stream.wording.subject + " " +
                          stream.wording.kind.substr(0, stream.wording.kind.find('\n')));
    };
    std::vector<std::string> own_words = words_of(own);
    std::erase_if(own_words,
                  [&, others = words_of(other)](const std::string& word) { return is_one_of(word, others); });
    return own_words.empty() ? "" : " (" + own_words.front() + ")";
}

void tell_names_apart(const std::vector<Stream*>& streams) {
    std::vector<std::pair<std::string*, std::string>> additions;
    for (Stream* own : streams) {
        for (DraftColumn& column : own->columns) {
            const auto other = std::ranges::find_if(streams, [&](const Stream* one) {
                return one != own && std::ranges::count(one->columns, column.name, &DraftColumn::name) > 0;
            });
            if (other != streams.end()) additions.emplace_back(&column.name, what_sets_apart(*own, **other));
        }
    }
    for (const auto& [name, addition] : additions) *name += addition;
}

/// Takes the other's columns if the two take turns, line by line.
bool absorb(SeriesDraft& draft, const Stream& own, Stream& other) {
    const auto is_nearly = [&](std::size_t rows) {
        return rows + std::max<std::size_t>(own.rows() / 10, 1) >= own.rows();
    };
    if (other.wording.role != own.wording.role && is_timed(other)) return false;
    if (!is_nearly(other.rows()) || other.rows() > own.rows() + 1 + own.rows() / 10) return false;
    const bool leads = other.lines.front() < own.lines.front();
    std::vector<std::uint32_t> owners(other.rows(), no_row);
    const std::vector<std::uint32_t> beside = rows_beside(own, other);
    for (std::uint32_t row = 0; row < beside.size(); ++row) {
        if (beside[row] != no_row && (!leads || owners[beside[row]] == no_row)) owners[beside[row]] = row;
    }
    const std::size_t pairs = owners.size() - static_cast<std::size_t>(std::ranges::count(owners, no_row));
    if (pairs < 2 || !is_nearly(pairs)) return false;
    for (DraftColumn& column : std::exchange(other.columns, {})) {
        const std::vector<double> values = std::exchange(column.values, std::vector(own.rows(), missing));
        for (std::size_t row = 0; row < values.size(); ++row) {
            if (owners[row] != no_row) column.values[owners[row]] = values[row];
        }
        draft.columns.push_back(std::move(column));
    }
    return true;
}

/// The parts of each tag that not all of them have.
std::map<std::uint32_t, std::string> names_of_tags(const Stream& stream,
                                                   const std::vector<std::string>& tags) {
    std::map<std::uint32_t, std::string> names;
    std::map<std::string, std::size_t> uses;
    for (const std::uint32_t tag : stream.tags) {
        if (!names.try_emplace(tag).second) continue;
        for (const std::string& part : words(tags[tag], ";")) ++uses[part];
    }
    for (auto& [tag, name] : names) {
        for (const std::string& part : words(tags[tag], ";")) {
            if (uses[part] < names.size()) name += (name.empty() ? "" : ", ") + trimmed(part);
        }
    }
    return names;
}

/// Lines that repeat a step with other figures are copies of a job, whatever labels them. With the same
/// figures they were printed twice, and where the step goes on, a metric has come or gone.
Groups groups_in(const SeriesDraft& draft, const Stream& stream, const std::vector<std::string>& tags) {
    if (!stream.has_tags()) return {};
    const bool has_steps = !std::isnan(draft.places.front().step);
    std::size_t turns = 0;
    std::size_t advances = 0;
    std::size_t repeats = 0;
    std::size_t echoes = 0;
    for (std::size_t row = 1; row < stream.rows(); ++row) {
        if (stream.tags[row] == stream.tags[row - 1]) continue;
        const Place& now = draft.places[row];
        const Place& before = draft.places[row - 1];
        const auto is_echo = [&](const DraftColumn& column) {
            return row < column.values.size() && column.values[row] == column.values[row - 1];
        };
        const bool is_repeat = has_steps ? now.step == before.step : now.epoch == before.epoch;
        ++turns;
        advances += now.step > before.step || now.epoch > before.epoch ? 1 : 0;
        repeats += is_repeat ? 1 : 0;
        echoes += is_repeat && std::ranges::all_of(draft.columns, is_echo) ? 1 : 0;
    }
    const bool are_copies = 3 * repeats >= stream.rows();
    const bool is_one_job = are_copies ? echoes == repeats : advances == turns && 2 * turns < stream.rows();
    if (is_one_job && !stream.wording.has_replicas) return {};
    Groups groups = are_copies || stream.wording.has_replicas ? Groups::of_any_number() : Groups();
    const std::map<std::uint32_t, std::string> names = names_of_tags(stream, tags);
    for (const std::uint32_t tag : stream.tags) groups.add(names.at(tag));
    return groups;
}

class Assembler {
public:
    Assembler(std::vector<Stream>& streams, const std::vector<std::string>& tags) : tags_(tags) {
        // A box has a stream for each row. Beyond these, they are messages.
        constexpr std::size_t most_streams = 32;
        std::ranges::stable_sort(streams, std::greater(), &Stream::rows);
        for (Stream& stream : streams) {
            const bool is_heading = !is_timed(stream) && !has_memory(stream);
            if ((!stream.counts.empty() || is_heading) && counting_.size() < most_streams) {
                counting_.push_back(&stream);
            }
            if (stream.wording.role == Wording::Role::training && is_stamped(stream)) {
                stamped_rows_ = std::max(stamped_rows_, stream.rows());
            }
            const bool is_of_use = stream.rows() > 1 && (!stream.columns.empty() || is_stamped(stream));
            if (is_of_use && telling_.size() < most_streams) telling_.push_back(&stream);
        }
        for (const Stream* stream : telling_) merits_[stream] = merit_of(*stream);
        std::ranges::stable_sort(telling_, std::greater(),
                                 [&](const Stream* stream) { return merits_.at(stream); });
    }

    std::vector<SeriesDraft> assemble() {
        constexpr std::size_t most_series = 6;
        std::vector<Stream*> chosen = best_streams();
        tell_names_apart(chosen);
        std::size_t series = 0;
        for (Stream* stream : chosen) {
            // Its columns may have gone to an earlier one. A second clock of stamps would say nothing new.
            if (series == 0 || (series < most_series && is_timed(*stream))) {
                series += add_series(*stream) ? 1 : 0;
            }
        }
        const auto memory = std::ranges::find_if(
            telling_, [](const Stream* one) { return has_memory(*one) && !is_timed(*one); });
        if (memory != telling_.end()) {
            (*memory)->stamps.clear();
            (*memory)->arrivals.clear();
            add_series(**memory);
        }
        return std::move(drafts_);
    }

private:
    using Merit = std::tuple<bool, Wording::Role, bool, int>;

    /// Training before all else, then enough points, then a timing before stamps. A rare timing without a
    /// count, as of loading a file, comes after stamps.
    Merit merit_of(const Stream& stream) const {
        const bool is_training = stream.wording.role >= Wording::Role::beside_evaluation;
        const bool is_aside = stream.counts.empty() && 3 * stream.rows() <= stamped_rows_;
        return {is_timed(stream) || is_stamped(stream),
                is_training ? Wording::Role::training : stream.wording.role, stream.rows() >= enough_points,
                !is_timed(stream) ? 0
                : is_aside        ? -1
                                  : 1};
    }

    std::vector<Stream*> best_streams() const {
        if (telling_.empty() || !std::get<0>(merits_.at(telling_.front()))) return {};
        std::vector<Stream*> best;
        for (Stream* stream : telling_) {
            if (merits_.at(stream) == merits_.at(telling_.front())) best.push_back(stream);
        }
        // A line with the results of validation may time that too, so a finer one is trusted instead.
        const auto plain = std::ranges::find(best, Wording::Role::training,
                                             [](const Stream* one) { return one->wording.role; });
        const std::size_t rows = plain != best.end() ? (*plain)->rows() : 0;
        std::erase_if(best, [&](const Stream* one) {
            return one->wording.role == Wording::Role::beside_evaluation && one->rows() <= rows;
        });
        return best;
    }

    bool add_series(Stream& stream) {
        SeriesDraft draft{"lines such as '" + stream.example + "'"};
        draft.is_evaluation = stream.wording.role == Wording::Role::evaluation;
        draft.columns = std::exchange(stream.columns, {});
        for (Stream* other : telling_) {
            if (!other->columns.empty()) absorb(draft, stream, *other);
        }
        place_rows(draft, stream, counting_);
        // Two lines that nothing counts are more likely messages.
        const bool has_count =
            !std::isnan(draft.places.front().step) || !std::isnan(draft.places.front().epoch);
        if (stream.rows() < 3 && !has_count && draft.columns.size() < 2) return false;

        const Groups groups = groups_in(draft, stream, tags_);
        for (SeriesDraft& part : groups.part(std::move(draft))) drafts_.push_back(std::move(part));
        return true;
    }

    const std::vector<std::string>& tags_;
    std::vector<const Stream*> counting_;
    std::vector<Stream*> telling_;
    std::map<const Stream*, Merit> merits_;
    std::size_t stamped_rows_ = 0;
    std::vector<SeriesDraft> drafts_;
};

}  // namespace

std::vector<SeriesDraft> drafts_of(std::vector<Stream> streams, const std::vector<std::string>& tags) {
    return Assembler(streams, tags).assemble();
}

}  // namespace backlash::readers
