// step 25 | forward 2.3 ms | backward_ms=3.1 | loss 0.71
// {"epoch": 1, "num_updates": "100", "wps": "1260.2"}
// conv1 backward: 92.5 ms

#include <algorithm>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "base/errors.hpp"
#include "base/figures.hpp"
#include "base/masking.hpp"
#include "base/text.hpp"
#include "readers/progress/layouts.hpp"
#include "readers/progress/passes.hpp"
#include "readers/progress/streams.hpp"
#include "readers/tables/shape_times.hpp"

namespace backlash::readers {
namespace {

/// Gives each text a number, so that a row need not keep it.
class Numbering {
public:
    std::uint32_t of(const std::string& text) {
        const auto [place, is_new] = numbers_.try_emplace(text, static_cast<std::uint32_t>(texts.size()));
        if (is_new) texts.push_back(text);
        return place->second;
    }

    std::vector<std::string> texts{""};

private:
    std::unordered_map<std::string, std::uint32_t> numbers_{{"", 0}};
};

template <class Value>
void set_last(std::vector<Value>& values, std::size_t rows, Value value, Value blank) {
    values.resize(rows - 1, blank);
    values.push_back(value);
}

/// Drops the words with three digits or more, such as the names of files and hashes.
void blank_ids(std::string& text) {
    std::size_t kept = 0;
    std::size_t word = 0;
    int digits = 0;
    for (const char character : text) {
        if (is_digit(character)) {
            ++digits;
        } else if (!is_letter(character)) {
            if (std::exchange(digits, 0) >= 3) kept = word;
            word = kept + 1;
        }
        text[kept++] = character;
    }
    text.resize(kept);
}

/// Lines that count no steps, and try one size after another without coming back to any, are no series.
bool is_a_sweep(const Stream& stream) {
    const Wording& wording = stream.wording;
    if (!wording.names_a_size || wording.is_progress || !wording.counts.empty() || stream.columns.empty() ||
        std::ranges::none_of(wording.fields, &Field::is_timing)) {
        return false;
    }
    std::unordered_set<std::uint32_t> tried;
    for (std::size_t row = 0; row < stream.rows(); ++row) {
        if (!tried.insert(stream.tags[row]).second && stream.tags[row] != stream.tags[row - 1]) return false;
    }
    return tried.size() > 1;
}

class NamedValuesLayout : public LogLayout {
public:
    explicit NamedValuesLayout(const ReadOptions& options) : decimal_(options.decimal) {}

    bool read(const Line& line) override {
        constexpr std::size_t longest_line = 4096;
        if (line.text.size() > longest_line) return false;
        line_.cut(line.text);
        if (line_.numbers.empty()) return false;
        const Known& known = look_up(line.text);
        if (known.wording.kind.empty()) return false;
        Stream& stream = streams_[known.stream];
        if (!add_fields(stream, known.wording)) return false;
        add_row(stream, known, line);
        // Counts time nothing, unless the line has a time, or is a heading for others such as "Epoch 3/10".
        const bool is_heading = known.wording.is_progress && line_.numbers.size() <= 2 &&
                                line_.gaps.back().empty() && line_.gaps[1].size() <= 1;
        if (known.wording.fields.empty() && known.wording.counts.empty()) return false;
        return !known.wording.fields.empty() || known.wording.stamp || line.stamp || line.seconds ||
               is_heading;
    }

    std::vector<SeriesDraft> take_drafts() override {
        std::erase_if(streams_, [](const Stream& stream) { return stream.rows() == 0; });
        for (Stream& stream : streams_) {
            for (ValueColumn& field : stream.fields) {
                stream.columns.push_back(std::move(field).resolve(decimal_));
            }
        }
        take_layers();
        const auto sweeps = std::stable_partition(streams_.begin(), streams_.end(), std::not_fn(is_a_sweep));
        sweeps_.assign(std::move_iterator(sweeps), std::move_iterator(streams_.end()));
        streams_.erase(sweeps, streams_.end());
        return drafts_of(std::move(streams_), tags_.texts);
    }

    void add_cases(Reading& reading) override {
        add_passes_to(reading);
        for (Stream& sweep : sweeps_) {
            std::vector<ShapeRow> rows;
            for (const std::uint32_t tag : sweep.tags) {
                rows.push_back({join(words(tags_.texts[tag], "; "), " ")});
            }
            add_shapes(rows, std::move(sweep.columns), reading);
        }
    }

private:
    void add_passes_to(Reading& reading) {
        // Without a list, these are the passes that were printed once, or that no series could pair.
        if (!is_list_ && !reading.cases.empty()) return;
        std::string words = "a list of forward and backward times";
        std::vector<LoggedCase> cases = is_list_ ? passes_.take_cases(words) : passes_.take_pairs(words);
        if (cases.empty()) return;
        reading.source.readings.push_back(counted(cases.size(), is_list_ ? "layer" : "case") + " in " +
                                          words);
        for (LoggedCase& layer : cases) reading.cases.push_back(std::move(layer));
    }

    struct Known {
        Wording wording;
        std::size_t stream = 0;
        std::uint32_t subject = 0;
    };

    const Known& look_up(std::string_view text) {
        constexpr std::size_t most_wordings = 4096;
        key_.clear();
        for (const std::string_view gap : line_.gaps) (key_ += gap) += '\n';
        if (has_ids_) blank_ids(key_);
        if (last_ != nullptr && last_->first == key_) return last_->second;
        if (known_.size() > most_wordings) {
            known_.clear();
            has_ids_ = true;
        }
        const auto [place, is_new] = known_.try_emplace(key_);
        last_ = &*place;
        if (is_new) place->second = learn(text);
        return place->second;
    }

    Known learn(std::string_view text) {
        constexpr std::size_t most_streams = 20'000;
        constexpr std::size_t longest_example = 70;
        Wording wording = wording_of(line_, text);
        if (wording.kind.empty() ||
            (streams_.size() == most_streams && !stream_of_kind_.contains(wording.kind))) {
            return {};
        }
        const auto [place, is_new] = stream_of_kind_.try_emplace(wording.kind, streams_.size());
        if (is_new) {
            Stream& stream = streams_.emplace_back(
                Stream{wording, shortened(join(words(masked(text)), " "), longest_example)});
            for (const Field& field : wording.fields) stream.fields.emplace_back(field.name, field.meaning);
            stream.counts.resize(wording.counts.size());
        }
        const Stream& stream = streams_[place->second];
        if (stream.fields.size() != wording.fields.size() || stream.counts.size() != wording.counts.size()) {
            return {};
        }
        const std::uint32_t subject = tags_.of(wording.subject);
        return {std::move(wording), place->second, subject};
    }

    double count_at(std::size_t number, Axis axis = Axis::step) const {
        const Numeral numeral = read_numeral(line_.numbers[number]);
        return axis == Axis::step ? numeral.as_count()
                                  : std::fmin(numeral.with_point.value, numeral.with_comma.value);
    }

    bool add_fields(Stream& stream, const Wording& wording) const {
        bool has_value = wording.fields.empty();
        for (std::size_t i = 0; i < wording.fields.size(); ++i) {
            const Field& field = wording.fields[i];
            if (field.is_negative) continue;
            double more_ms = 0;
            for (const auto& [number, ms] : field.larger_units) more_ms += count_at(number) * ms;
            const std::string_view suffix = line_.gaps[field.suffix_gap].substr(0, field.suffix_length);
            has_value = stream.fields[i].add(stream.rows(), line_.numbers[field.number], suffix, more_ms) ||
                        has_value;
        }
        return has_value;
    }

    void add_row(Stream& stream, const Known& known, const Line& line) {
        const Wording& wording = known.wording;
        stream.lines.push_back(rows_++);
        for (std::size_t i = 0; i < wording.counts.size(); ++i) {
            stream.counts[i].push_back(count_at(wording.counts[i].number, wording.counts[i].axis));
        }
        std::uint32_t tag = known.subject;
        if (wording.layer) set_last(stream.layers, stream.rows(), tag = layer_in(*wording.layer), 0U);
        if (wording.has_replicas || (!wording.layer && !wording.labels.empty())) {
            label_ = wording.has_replicas ? "" : wording.subject;
            for (const auto& [number, name] : wording.labels) {
                (((label_ += ';') += name) += ' ') += line_.numbers[number];
            }
            tag = tags_.of(label_);
        }
        stream.tags.push_back(tag);
        if (line.seconds) set_last(stream.arrivals, stream.rows(), *line.seconds, missing);
        if (const auto stamp = wording.stamp ? stamp_in(line.text, *wording.stamp) : line.stamp) {
            set_last(stream.stamps, stream.rows(), stream.clock.seconds_at(*stamp), missing);
        }
    }

    std::optional<Stamp> stamp_in(std::string_view text, const Wording::DateStamp& stamp) const {
        const auto time = static_cast<std::size_t>(line_.numbers[stamp.number].data() - text.data());
        return Stamp{text.substr(time - std::min(time, stamp.date_before), stamp.date_length),
                     text.substr(time)};
    }

    std::uint32_t layer_in(std::pair<std::size_t, std::size_t> gaps) {
        const auto [place, is_new] =
            layer_of_text_.try_emplace({line_.gaps[gaps.first].data(), line_.numbers[gaps.second].data()});
        if (is_new) place->second = tags_.of(layer_named(place->first));
        return place->second;
    }

    /// Whether a step moves on with every line, so that what differs between them is no layer.
    static bool goes_by_steps(const Stream& stream) {
        for (std::size_t i = 0; i < stream.counts.size() && stream.rows() > 1; ++i) {
            const std::vector<double>& count = stream.counts[i];
            if (stream.wording.counts[i].is_named &&
                std::ranges::adjacent_find(count, std::greater_equal()) == count.end()) {
                return true;
            }
        }
        return false;
    }

    /// Lines that name several layers are cases, and no series; but two models that take turns are series.
    void take_layers() {
        constexpr std::size_t most_layers = 250'000;
        std::unordered_set<std::uint32_t> layers;
        std::size_t rows = 0;
        for (Stream& stream : streams_) {
            const bool is_list = stream.wording.role >= Wording::Role::beside_evaluation &&
                                 !(stream.has_tags() && goes_by_steps(stream));
            if (!is_list) stream.layers.clear();
            layers.insert(stream.layers.begin(), stream.layers.end());
            rows = std::max(rows, stream.layers.size());
        }
        layers.erase(0);
        if (layers.size() > most_layers) {
            throw InputError("the log names more than {} layers; split it", most_layers);
        }
        is_list_ = layers.size() > 2 || (layers.size() == 2 && rows < enough_points);
        for (Stream& stream : streams_) {
            if (stream.layers.empty() && (is_list_ || stream.rows() > 2)) continue;
            stream.layers.resize(stream.rows());
            for (std::size_t i = 0; i < stream.columns.size(); ++i) add_passes(stream, i);
            if (is_list_) stream.columns.clear();
        }
    }

    void add_passes(const Stream& stream, std::size_t field) {
        const DraftColumn& column = stream.columns[field];
        const std::optional<std::string>& pass = stream.wording.fields[field].pass;
        if (!pass || column.meaning.quantity != Quantity::duration) return;
        for (std::size_t row = 0; row < column.values.size(); ++row) {
            passes_.add(tags_.texts[stream.layers[row]], *pass, {column.values[row]},
                        column.meaning.unit.has_value());
        }
    }

    std::optional<DecimalMark> decimal_;
    CutLine line_;
    std::string key_;
    bool has_ids_ = false;  // its lines differ without end
    std::string label_;
    std::unordered_map<std::string, Known> known_;
    const std::pair<const std::string, Known>* last_ = nullptr;
    std::unordered_map<std::string, std::size_t> stream_of_kind_;
    std::unordered_map<std::string, std::uint32_t> layer_of_text_;
    std::vector<Stream> streams_;
    std::vector<Stream> sweeps_;
    std::uint32_t rows_ = 0;
    Numbering tags_;
    PassTimes passes_;
    bool is_list_ = false;
};

}  // namespace

std::unique_ptr<LogLayout> named_values_layout(const ReadOptions& options) {
    return std::make_unique<NamedValuesLayout>(options);
}

}  // namespace backlash::readers
