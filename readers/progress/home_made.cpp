// Iterations:7/30, 1502.40M connections processed per second
// step 25 | forward 2.3 ms | backward_ms=3.1 | loss 0.71
// The words between a line's numbers tell what each is. They are worked out once for all lines that share
// them.

#include <algorithm>
#include <tuple>
#include <unordered_map>

#include "base/text.hpp"
#include "readers/progress/groups.hpp"
#include "readers/progress/layouts.hpp"
#include "readers/progress/value_column.hpp"

namespace backlash::readers {
namespace {

/// There is a gap before each number, and one after the last.
struct CutLine {
    std::vector<std::string_view> numbers;
    std::vector<std::string_view> gaps;

    void cut(std::string_view text) {
        constexpr std::size_t most_numbers = 64;
        numbers.clear();
        gaps.clear();
        std::size_t gap_start = 0;
        for (std::size_t i = 0; i < text.size() && numbers.size() < most_numbers; ++i) {
            if (!is_digit(text[i])) continue;
            const std::size_t length = numeral_length(text.substr(i));
            // The digits of conv1 and fp32 are part of a word, but not those of 1m20s or rank0.
            const bool stands_apart =
                (!numbers.empty() && i == gap_start + 1) || text.substr(0, i).ends_with("rank");
            if (i == 0 || stands_apart || (!is_letter(text[i - 1]) && text[i - 1] != '_')) {
                gaps.push_back(text.substr(gap_start, i - gap_start));
                numbers.push_back(text.substr(i, length));
                gap_start = i + length;
            }
            i += length - 1;
        }
        gaps.push_back(text.substr(gap_start));
    }
};

struct Field {
    std::size_t number = 0;
    std::string name;
    std::optional<Meaning> meaning;
    std::vector<std::pair<std::size_t, double>> larger_units;  // the 1 of 1m 20s, and its milliseconds
    bool has_unit = true;  // else the word after it is the next number's name
};

/// What the numbers of a line are.
struct Wording {
    std::optional<std::size_t> step;
    std::optional<std::size_t> epoch;
    std::optional<std::size_t> rank;
    std::vector<Field> fields;
    std::string kind;  // equal for lines of one series
    std::size_t stream = 0;
};

/// The words since the last separator, without the signs that tie them to their number.
std::string name_before(std::string_view gap) {
    gap = gap.substr(0, gap.find_last_not_of(" \t:=[(#'\"") + 1);
    gap.remove_prefix(gap.find_last_of(",;:|{]\t") + 1);
    if (const std::size_t dash = gap.rfind(" - "); dash != std::string_view::npos) {
        gap.remove_prefix(dash + 3);
    }
    std::vector<std::string> parts = words(gap, " '\"");
    constexpr std::ptrdiff_t most_words = 5;
    if (std::ssize(parts) > most_words) parts.erase(parts.begin(), parts.end() - most_words);
    return join(parts, " ");
}

/// The milliseconds in the unit of time that a gap starts with.
std::optional<double> unit_of_time(const std::vector<std::string>& gap) {
    static const Named<double> letters{{"m", 60e3}, {"h", 3600e3}, {"d", 86400e3}};
    if (gap.empty()) return std::nullopt;
    return letters.contains(gap.front()) ? letters.at(gap.front()) : milliseconds_in(gap.front());
}

/// The gap without the unit of the number before it.
std::string_view after_unit(std::string_view gap) {
    take_multiplier(gap);
    gap.remove_prefix(std::min(gap.find_first_not_of(' '), gap.size()));
    return gap.substr(std::min(gap.find_first_of(" \t,;|"), gap.size()));
}

class WordingReader {
public:
    explicit WordingReader(const CutLine& line) : line_(line) {
        for (next_ = 0; next_ < line.numbers.size(); ++next_) read_number();
        if (wording.fields.empty() && (wording.step || wording.epoch)) wording.kind = said_;
    }

    Wording wording;

private:
    void read_number() {
        const std::string_view gap =
            std::exchange(has_unit_, false) ? after_unit(line_.gaps[next_]) : line_.gaps[next_];
        const std::string name = name_before(gap);
        if (!name.empty()) said_ += (said_.empty() ? "" : ", ") + name;
        const bool is_total = name == "/" || name == "of";
        if (names_a_replica(name)) wording.rank = wording.rank.value_or(next_);
        if (is_total || wording.rank == next_ || take_as_count(name)) return;

        Field field{.name = name};
        for (; const auto ms = larger_unit(); ++next_) field.larger_units.emplace_back(next_, *ms);
        if (is_never_timing(name)) return;
        field.number = next_;
        field.has_unit = !yields_its_unit(name);
        std::string_view after = field.has_unit ? line_.gaps[next_ + 1] : "";
        take_multiplier(after);

        const auto unit = meaning_of_unit(unit_text_in(after));
        has_unit_ = unit.has_value();
        field.meaning = meaning_of_name(name);
        const bool is_memory = unit && unit->quantity == Quantity::memory;
        if (is_memory) field.meaning = meaning_of_name(name + " " + trimmed(unit_text_in(after)));
        if (!field.meaning && (!unit || is_memory)) return;
        const bool is_in_steps = !is_followed_by_name(next_) && is_counted_thing(unit_text_in(after));
        if (is_in_steps && field.meaning && field.meaning->quantity == Quantity::duration) return;
        if (unit && unit->quantity == Quantity::rate && !field.meaning) {
            field.name = trimmed(unit_text_in(after));
        }
        add(std::move(field));
    }

    /// The unit of the 1 in "1m 20s" or "1 minute and 20 seconds".
    std::optional<double> larger_unit() const {
        if (next_ + 1 >= line_.numbers.size()) return std::nullopt;
        std::vector<std::string> gap = words(line_.gaps[next_ + 1], " ,");
        std::erase(gap, "and");
        const auto own = unit_of_time(gap);
        const auto next = unit_of_time(words(line_.gaps[next_ + 2], " ,.;|)]"));
        return gap.size() == 1 && own >= 60e3 && next && next < own ? own : std::nullopt;
    }

    /// Whether one word lies between this number and the next, which has no unit of its own: "7.9 tok/s
    /// 4117".
    bool is_followed_by_name(std::size_t number) const {
        const std::string_view gap = line_.gaps[number + 1];
        if (number + 1 == line_.numbers.size() || !gap.starts_with(' ') || words(gap).size() != 1 ||
            gap.find_first_of(",;|([") != std::string_view::npos) {
            return false;
        }
        return gap.find_first_of(":=") != std::string_view::npos ||
               !meaning_of_unit(unit_text_in(line_.gaps[number + 2])) || is_followed_by_name(number + 1);
    }

    /// A number keeps such a word if it has no other, or if its name asks for that kind of unit.
    bool yields_its_unit(const std::string& name) const {
        if (name.empty() || !is_followed_by_name(next_)) return false;
        const auto named = meaning_of_name(name);
        const auto unit = meaning_of_unit(line_.gaps[next_ + 1]);
        return !named || named->unit || (unit && unit->quantity != named->quantity);
    }

    bool take_as_count(const std::string& name) {
        const bool counts_updates = is_one_of(lowered(name), {"update", "updates"}) && !wording.step &&
                                    std::ranges::all_of(line_.numbers[next_], is_digit);
        const std::optional<Axis> axis = counts_updates ? Axis::step : axis_named(name);
        // In "step: 12 ms" the word names a time. In "step 12 ms 3.1" the unit is the next number's name.
        const auto meaning = meaning_of_unit(unit_text_in(line_.gaps[next_ + 1]));
        if (meaning && meaning->quantity == Quantity::duration && !is_followed_by_name(next_)) return false;
        const bool is_batch = lowered(name).ends_with("batch") && !wording.step;
        if (!axis && !is_batch) return false;
        std::optional<std::size_t>& count = axis == Axis::epoch ? wording.epoch : wording.step;
        if (!count || (axis == Axis::step && std::exchange(step_is_batch_, false))) count = next_;
        step_is_batch_ = step_is_batch_ || is_batch;
        return true;
    }

    /// A second figure without a name, or with a mean's, only smooths the first.
    void add(Field field) {
        const std::vector<std::string> parts = name_words(field.name);
        const bool is_mean = parts.empty() || is_one_of(parts.front(), {"avg", "average", "mean", "running"});
        if (!wording.fields.empty() && is_mean) return;
        if (field.name.empty()) field.name = "time";
        if (std::ranges::count(wording.fields, field.name, &Field::name) > 0) return;
        wording.fields.push_back(std::move(field));
        wording.kind = said_ + " " + std::to_string(wording.fields.size());
    }

    const CutLine& line_;
    std::size_t next_ = 0;
    bool has_unit_ = false;
    bool step_is_batch_ = false;
    std::string said_;
};

struct Stream {
    std::string example;
    bool is_evaluation = false;
    std::vector<Place> places;
    std::vector<ValueColumn> columns;
    Groups ranks;
};

class HomeMadeLayout : public LogLayout {
public:
    explicit HomeMadeLayout(const ReadOptions& options) : decimal_(options.decimal) {}

    bool read(const Line& line) override {
        line_.cut(line.text);
        const Wording& wording = wording_of(line.text);
        // Without a timing, a count is of use only where the line's arrival is a clock.
        if (wording.kind.empty() || (wording.fields.empty() && !line.seconds)) return false;

        Stream& stream = streams_[wording.stream];
        bool has_value = wording.fields.empty();
        for (std::size_t i = 0; i < wording.fields.size(); ++i) {
            const Field& field = wording.fields[i];
            double more_ms = 0;
            for (const auto& [number, ms] : field.larger_units) more_ms += count_at(number) * ms;
            const std::string_view after = field.has_unit ? line_.gaps[field.number + 1] : "";
            has_value =
                stream.columns.at(i).add(stream.places.size(), line_.numbers[field.number], after, more_ms) ||
                has_value;
        }
        if (has_value) {
            stream.places.push_back(
                {count_at(wording.epoch), count_at(wording.step), line.seconds.value_or(missing)});
            if (wording.rank) stream.ranks.add("rank " + std::string(line_.numbers[*wording.rank]));
        }
        return has_value;
    }

    std::vector<SeriesDraft> take_drafts() override {
        constexpr std::size_t most_series = 6;
        std::erase_if(streams_, [](const Stream& stream) { return stream.places.size() < 3; });
        const auto rank = [](const Stream& stream) {
            return std::tuple(stream.places.size() >= 8, !stream.is_evaluation, !stream.columns.empty());
        };
        std::ranges::stable_sort(streams_, std::greater(), [&](const Stream& stream) {
            return std::pair(rank(stream), stream.places.size());
        });
        std::vector<SeriesDraft> drafts;
        const auto best = streams_.empty() ? decltype(rank(streams_[0])){} : rank(streams_.front());
        for (Stream& stream : streams_) {
            if (drafts.size() >= most_series || rank(stream) != best) break;
            SeriesDraft draft{"lines such as '" + stream.example + "'", std::move(stream.places)};
            for (ValueColumn& column : stream.columns) {
                draft.columns.push_back(std::move(column).resolve(decimal_));
            }
            for (SeriesDraft& part : stream.ranks.part(std::move(draft))) drafts.push_back(std::move(part));
        }
        return drafts;
    }

private:
    double count_at(std::optional<std::size_t> number) const {
        return number ? read_numeral(line_.numbers[*number]).as_count() : missing;
    }

    const Wording& wording_of(std::string_view text) {
        // Paths and hashes make lines differ without end.
        constexpr std::size_t most_wordings = 4096;
        constexpr std::size_t longest_wording = 2048;
        static const Wording nothing;
        if (line_.numbers.empty() || text.size() > longest_wording) return nothing;
        key_.clear();
        for (const std::string_view gap : line_.gaps) (key_ += gap) += '\n';
        if (const auto known = wordings_.find(key_); known != wordings_.end()) return known->second;

        Wording wording = WordingReader(line_).wording;
        if (!wording.kind.empty() && !join_stream(wording, text)) wording = {};
        if (wordings_.size() == most_wordings) wordings_.clear();
        return wordings_[key_] = std::move(wording);
    }

    bool join_stream(Wording& wording, std::string_view text) {
        constexpr std::size_t most_streams = 10'000;
        constexpr std::size_t longest_example = 70;
        if (const auto known = stream_of_kind_.find(wording.kind); known != stream_of_kind_.end()) {
            wording.stream = known->second;
            return streams_[wording.stream].columns.size() == wording.fields.size();
        }
        if (streams_.size() == most_streams) return false;
        wording.stream = stream_of_kind_[wording.kind] = streams_.size();
        Stream& stream = streams_.emplace_back();
        stream.example = shortened(trimmed(text), longest_example);
        stream.is_evaluation = is_about_evaluation(line_.gaps.front()) ||
                               (!wording.fields.empty() && is_about_evaluation(wording.fields.front().name));
        for (const Field& field : wording.fields) stream.columns.emplace_back(field.name, field.meaning);
        return true;
    }

    std::optional<DecimalMark> decimal_;
    CutLine line_;
    std::string key_;
    std::unordered_map<std::string, Wording> wordings_;
    std::unordered_map<std::string, std::size_t> stream_of_kind_;
    std::vector<Stream> streams_;
};

}  // namespace

std::unique_ptr<LogLayout> home_made_layout(const ReadOptions& options) {
    return std::make_unique<HomeMadeLayout>(options);
}

}  // namespace backlash::readers
