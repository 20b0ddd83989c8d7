#include "readers/progress/streams.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "readers/progress/groups.hpp"

namespace backlash::readers {
namespace {

using Role = Wording::Role;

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

/// Training before all else, then enough points, then a timing before stamps.
auto merit_of(const Stream& stream) {
    const bool is_training = stream.wording.role >= Role::beside_evaluation;
    return std::tuple(is_timed(stream) || is_stamped(stream),
                      is_training ? Role::training : stream.wording.role, stream.rows() >= enough_points,
                      is_timed(stream));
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

class Assembler {
public:
    Assembler(std::vector<Stream>& streams, const std::vector<std::string>& tags) : tags_(tags) {
        // A box has a stream for each row. Beyond these, they are messages.
        constexpr std::size_t most_streams = 32;
        std::ranges::stable_sort(streams, std::greater(), &Stream::rows);
        for (Stream& stream : streams) {
            if (!stream.counts.empty() && counting_.size() < most_streams) counting_.push_back(&stream);
            const bool is_of_use = stream.rows() > 1 && (!stream.columns.empty() || is_stamped(stream));
            if (is_of_use && telling_.size() < most_streams) telling_.push_back(&stream);
        }
        std::ranges::stable_sort(telling_, std::greater(),
                                 [](const Stream* stream) { return merit_of(*stream); });
    }

    std::vector<SeriesDraft> assemble() {
        constexpr std::size_t most_series = 6;
        std::vector<Stream*> chosen = best_streams();
        tell_names_apart(chosen);
        std::size_t series = 0;
        for (Stream* stream : chosen) {
            // Its columns may have gone to an earlier one. A second clock of stamps would say nothing new.
            if (series == 0 || (series < most_series && is_timed(*stream)))
                series += add_series(*stream) ? 1 : 0;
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
    std::vector<Stream*> best_streams() const {
        if (telling_.empty() || !std::get<0>(merit_of(*telling_.front()))) return {};
        std::vector<Stream*> best;
        for (Stream* stream : telling_) {
            if (merit_of(*stream) == merit_of(*telling_.front())) best.push_back(stream);
        }
        // A line with the results of validation may time that too, so a finer one is trusted instead.
        const auto plain =
            std::ranges::find(best, Role::training, [](const Stream* one) { return one->wording.role; });
        const std::size_t rows = plain != best.end() ? (*plain)->rows() : 0;
        std::erase_if(best, [&](const Stream* one) {
            return one->wording.role == Role::beside_evaluation && one->rows() <= rows;
        });
        return best;
    }

    bool add_series(Stream& stream) {
        SeriesDraft draft{"lines such as '" + stream.example + "'"};
        draft.is_evaluation = stream.wording.role == Role::evaluation;
        draft.columns = std::exchange(stream.columns, {});
        for (Stream* other : telling_) {
            if (!other->columns.empty()) absorb(draft, stream, *other);
        }
        place_rows(draft, stream, counting_);
        // Two lines that nothing counts are more likely messages.
        const bool has_count =
            !std::isnan(draft.places.front().step) || !std::isnan(draft.places.front().epoch);
        if (stream.rows() < 3 && !has_count && draft.columns.size() < 2) return false;

        Groups groups = stream.wording.replicas.empty() ? Groups() : Groups::of_any_number();
        if (stream.has_tags()) {
            for (const std::uint32_t tag : stream.tags) groups.add(tags_[tag]);
        }
        for (SeriesDraft& part : groups.part(std::move(draft))) drafts_.push_back(std::move(part));
        return true;
    }

    const std::vector<std::string>& tags_;
    std::vector<const Stream*> counting_;
    std::vector<Stream*> telling_;
    std::vector<SeriesDraft> drafts_;
};

}  // namespace

std::vector<SeriesDraft> drafts_of(std::vector<Stream> streams, const std::vector<std::string>& tags) {
    return Assembler(streams, tags).assemble();
}

}  // namespace backlash::readers
