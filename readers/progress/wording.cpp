#include "readers/progress/wording.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "cases/case.hpp"
#include "readers/text/stamps.hpp"

namespace backlash::readers {
namespace {

using Field = Wording::Field;

bool has_word(std::string_view text, const std::vector<std::string>& choices) {
    return std::ranges::any_of(name_words(text),
                               [&](const std::string& word) { return is_one_of(word, choices); });
}

/// Without the names of files and of a logger's levels.
std::string subject_in(const std::string& loose) {
    std::vector<std::string> parts = words(loose, " \t,;:=|{}()[]<>\"'*#");
    std::erase_if(parts, [](const std::string& part) {
        return std::ranges::none_of(part, is_letter) || contains(part, "/") || contains(part, ".py") ||
               contains(part, ".c") ||
               is_one_of(lowered(part), {"info", "debug", "warning", "root", "am", "pm"});
    });
    return join(parts, " ");
}

class WordingReader {
public:
    WordingReader(const CutLine& line, std::string_view text) : line_(line), phrases_(phrases_in(line)) {
        find_date_stamp(text);
        for (at_ = 0; at_ < phrases_.size(); ++at_) read_phrase(phrases_[at_]);
        drop_means();
        complete_units();
        find_layer();
        classify();
    }

    Wording wording;

private:
    enum class Part { nothing, stamp, count, total, replica, field };

    std::string_view number_of(const Phrase& phrase) const { return line_.numbers[phrase.number]; }

    /// 1,000 and 1.000 may be a thousand.
    bool is_whole(const Phrase& phrase) const {
        const double value = read_numeral(number_of(phrase)).as_count();
        return std::ranges::all_of(number_of(phrase), is_digit) ||
               (value >= 1000 && value == std::floor(value) && !contains(number_of(phrase), ":"));
    }

    void find_date_stamp(std::string_view text) {
        const auto stamp = find_stamp(text);
        for (std::size_t number = 0; stamp && number < line_.numbers.size(); ++number) {
            if (line_.numbers[number].data() != stamp->time.data()) continue;
            const auto before = stamp->date.empty() ? 0 : stamp->time.data() - stamp->date.data();
            wording.stamp = {number, static_cast<std::size_t>(before), stamp->date.size()};
            in_stamp_ = {stamp->time.data() - before, static_cast<std::size_t>(before) + 1};
        }
    }

    void read_phrase(Phrase& phrase) {
        const char* const start = number_of(phrase).data();
        const Part last = std::exchange(part_, Part::nothing);
        const std::string tie = trimmed(phrase.gap);
        if ((!in_stamp_.empty() && start >= in_stamp_.data() && start <= &in_stamp_.back()) ||
            take_unix_time(phrase)) {
            part_ = Part::stamp;
        } else if (at_ > 0 && (tie == "/" || tie == "of" || tie == "+/-" || tie == "\u00b1")) {
            part_ = Part::total;
        } else if (last == Part::count && phrase.gap == "-") {  // the end of a range
            wording.counts.back().number = phrase.number;
            part_ = Part::count;
        } else {
            carry_name(phrase, last);
            if (!phrase.name.empty() && !names_a_replica(phrase.name)) said_ += phrase.name + ",";
            loose_ += phrase.loose + " ";
            part_ = take_replica(phrase) ? Part::replica
                    : take_count(phrase) ? Part::count
                    : take_field(phrase) ? Part::field
                                         : Part::nothing;
            has_metric_ =
                has_metric_ || (part_ == Part::nothing && !phrase.name.empty() && !is_whole(phrase));
        }
        // A layer's name may have whole numbers in it.
        const bool is_other = part_ != Part::nothing || !is_whole(phrase) || is_never_timing(phrase.name);
        if (part_ == Part::field) layer_starts_.emplace_back(phrase.number, layer_start_);
        if (is_other) layer_start_ = phrase.number + 1;
    }

    bool take_unix_time(const Phrase& phrase) {
        const double value = to_number(number_of(phrase)).value_or(0);
        const bool is_named_so =
            phrase.name.empty()
                ? at_ == 0
                : has_word(phrase.name, {"time", "timestamp", "ts", "t", "walltime", "created"});
        if (wording.stamp || !is_named_so || !(is_unix_time(value) || is_unix_time(value / 1000)))
            return false;
        wording.stamp = {phrase.number};
        return true;
    }

    /// "Time for epoch 3 is 80" and "Time taken for 1 epoch: 80" name the timing before another number.
    void carry_name(Phrase& phrase, Part last) const {
        if (phrase.name.starts_with("AM ") || phrase.name.starts_with("PM ")) phrase.name.erase(0, 3);
        const bool is_filler = is_one_of(lowered(phrase.name), {"", "is", "was", "in", "at", "am", "pm"});
        if (is_filler) phrase.name.clear();
        if (at_ == 0 || (last != Part::count && !is_in_a_name(at_ - 1))) return;
        const Phrase& count = phrases_[at_ - 1];
        if (!has_word(count.name, {"time", "duration", "took"})) return;
        if (is_filler) {
            phrase.name = count.name;
        } else if (lowered(phrase.name) == count.noun) {
            phrase.name = join({count.name, std::string(number_of(count)), phrase.name}, " ");
        }
    }

    /// The 3 of "time of layer 3: 1.2 ms" or of "time of 3x3: 1.2 ms".
    bool is_in_a_name(std::size_t at) const {
        return at + 1 < phrases_.size() && phrases_[at].suffix.empty() && is_whole(phrases_[at]) &&
               is_one_of(trimmed(phrases_[at + 1].gap), {":", "=", "is", "x"});
    }

    bool take_replica(const Phrase& phrase) {
        if (!names_a_replica(phrase.name) || phrase.unit || !is_whole(phrase)) return false;
        const std::vector<std::string> parts = name_words(phrase.name);
        const std::string& word = parts.back() == "id" ? parts.end()[-2] : parts.back();
        wording.replicas.emplace_back(phrase.number, word == "default" ? "rank" : word);
        return true;
    }

    bool has_count(Axis axis) const {
        return std::ranges::count(wording.counts, axis, &Wording::Count::axis) > 0;
    }

    bool is_fraction(std::size_t at) const {
        return at + 1 < phrases_.size() && trimmed(phrases_[at + 1].gap) == "/" && is_whole(phrases_[at]);
    }

    /// By its place alone: 30/500, the 3 of "Train: 3 [30/500]", or what leads a line as in "[30]" and "30:".
    std::optional<Axis> axis_by_place(const Phrase& phrase) const {
        const std::size_t next = at_ + (is_fraction(at_) ? 2 : 1);
        if (!has_count(Axis::epoch) && is_fraction(next) && phrases_[next].name.empty() &&
            contains(phrases_[next].gap, "[")) {
            return Axis::epoch;
        }
        const std::string_view after = line_.gaps[phrase.number + 1];
        const bool leads = said_.empty() && (after.starts_with(':') || after.starts_with('\t') ||
                                             (after.starts_with(']') && phrase.gap.ends_with('[')));
        return is_fraction(at_) || leads ? std::optional(Axis::step) : std::nullopt;
    }

    bool take_count(const Phrase& phrase) {
        // In "step: 12 ms" the word names a time.
        if ((phrase.unit && phrase.unit->quantity != Quantity::rate) || contains(number_of(phrase), ":"))
            return false;
        const std::string name = lowered(phrase.name);
        const bool is_batch = has_word(name + " " + phrase.noun, {"batch", "batches", "minibatch"});
        std::optional<Axis> axis = axis_named(name);
        if (!axis && !meaning_of_name(name) && name.ends_with("batch")) axis = Axis::step;
        if (name == "update" || name == "episode") axis = Axis::step;
        const bool is_named = axis.has_value();
        if (!axis && !phrase.noun.empty())
            axis = phrase.noun == "batches" ? Axis::step : axis_named(phrase.noun);
        if (!axis && !phrase.unit && is_whole(phrase) && !meaning_of_name(name) && !is_never_timing(name)) {
            axis = axis_by_place(phrase);
        }
        if (!axis || (axis == Axis::step && !is_whole(phrase))) return false;
        // Slurm puts "3: " before the lines of task 3.
        if (is_named && wording.counts.size() == 1 && wording.counts[0].number == 0 &&
            line_.gaps[1].starts_with(": ")) {
            wording.counts.clear();
            wording.replicas.emplace_back(0, "task");
        }
        wording.counts.push_back({phrase.number, *axis, is_named, is_batch});
        return true;
    }

    /// Of "time (ms) | forward: 2.1 | backward: 4.3".
    std::optional<double> unit_in_heading() const {
        const auto heading = contains(loose_, ")") ? meaning_of_name(loose_) : std::nullopt;
        return heading && heading->quantity == Quantity::duration ? heading->unit : std::nullopt;
    }

    std::optional<Meaning> meaning_of(const Phrase& phrase) const {
        const std::string& name = phrase.name;
        const bool is_memory = phrase.unit && phrase.unit->quantity == Quantity::memory;
        if (is_memory) return meaning_of_name(name + " " + std::string(phrase.suffix));
        if (!phrase.noun.empty()) return work_named(phrase.noun);
        if (const auto named = meaning_of_name(name)) return named;
        if (phrase.unit) return phrase.unit;
        if (const auto work = work_named(name)) return work;
        // The wait for data, as PyTorch's meters print it after the time; a layer's pass; or a part of a
        // time.
        const std::vector<std::string> parts = name_words(name);
        const bool is_wait = parts == std::vector<std::string>{"data"} && !wording.fields.empty();
        const bool is_pass =
            !parts.empty() && is_one_of(pass_named(parts.back()).value_or(""), {pass::fwd, pass::bwd});
        if (is_whole(phrase) || parts.empty() || (!is_wait && !is_pass && !unit_in_heading()))
            return std::nullopt;
        return Meaning{Quantity::duration, std::nullopt, Cumulative::unlikely};
    }

    bool take_field(const Phrase& phrase) {
        const std::string_view after = line_.gaps[phrase.number + 1];
        if (is_never_timing(phrase.name) || phrase.is_forecast || after.starts_with('%') || is_in_a_name(at_))
            return false;
        const auto meaning = meaning_of(phrase);
        if (!meaning) return false;
        Field field{phrase.number,           phrase.name,          *meaning,
                    pass_named(phrase.name), phrase.suffix.size(), phrase.gap.ends_with('-'),
                    phrase.larger_units};
        if (field.name.empty()) {
            // A second figure is a running mean, and Caffe's "40s/100 iters" says its rate again.
            const bool is_rate = meaning->quantity == Quantity::rate;
            const auto is_alike = [&](const Field& other) {
                return other.meaning.quantity == meaning->quantity;
            };
            if (std::ranges::any_of(wording.fields, is_alike) ||
                (after.ends_with('/') && !wording.fields.empty()))
                return false;
            std::string_view unit = phrase.suffix;
            take_multiplier(unit);
            field.name = is_rate ? trimmed(unit) : phrase.noun.empty() ? "time" : phrase.noun;
            if (field.name.starts_with('/')) field.name = "rate";
        }
        if (std::ranges::count(wording.fields, field.name, &Field::name) > 0) return false;
        wording.fields.push_back(std::move(field));
        said_before_last_field_ = said_;
        return true;
    }

    /// A mean only smooths the figure beside it.
    void drop_means() {
        std::vector<Field>& fields = wording.fields;
        const auto is_mean = [](const Field& field) {
            const std::vector<std::string> parts = name_words(field.name);
            return !parts.empty() && is_one_of(parts.front(), {"avg", "average", "mean", "running"});
        };
        for (std::size_t i = fields.size(); i-- > 0;) {
            const auto is_smoothed = [&](const Field& other) {
                return !is_mean(other) && other.meaning.quantity == fields[i].meaning.quantity &&
                       other.pass == fields[i].pass && other.meaning.cumulative < Cumulative::likely;
            };
            if (is_mean(fields[i]) && (i > 0 || has_word(fields[i].name, {"running"})) &&
                std::ranges::any_of(fields, is_smoothed)) {
                fields.erase(fields.begin() + static_cast<std::ptrdiff_t>(i));
            }
        }
        // Alone, "update" is more often a count than the optimiser's time.
        if (std::ranges::count(fields, pass::fwd, &Field::pass) == 0) {
            std::erase_if(fields, [](const Field& field) {
                return lowered(field.name) == "update" && field.suffix_length == 0;
            });
        }
    }

    /// From a heading, or from the habit of PyTorch's meters of time and data.
    void complete_units() {
        const bool is_meter = std::ranges::any_of(wording.fields, [](const Field& field) {
            return is_one_of(lowered(field.name), {"data", "data_time"});
        });
        for (Field& field : wording.fields) {
            if (field.meaning.quantity != Quantity::duration) continue;
            if (!field.meaning.unit && field.suffix_length == 0) field.meaning.unit = unit_in_heading();
            if (!is_meter || field.meaning.cumulative > Cumulative::maybe) continue;
            field.meaning.cumulative = Cumulative::never;
            if (!field.meaning.unit && field.suffix_length == 0) field.meaning.unit = 1000;
        }
    }

    void find_layer() {
        const auto is_duration = [](const Field& field) {
            return field.meaning.quantity == Quantity::duration;
        };
        const auto first = std::ranges::find_if(wording.fields, is_duration);
        if (first == wording.fields.end()) return;
        const std::size_t from =
            std::ranges::find(layer_starts_, first->number, &std::pair<std::size_t, std::size_t>::first)
                ->second;
        std::string text;
        for (std::size_t gap = from; gap <= first->number; ++gap)
            (text += line_.gaps[gap]) += gap < first->number ? "0" : "";
        // The pass may stand apart from the number: "[forward] conv1: 2 ms".
        if (!first->pass && std::ranges::count_if(wording.fields, is_duration) == 1)
            first->pass = pass_named(text);
        const std::string layer = first->pass && first->pass != "update" ? layer_named(text) : "";
        if (layer.empty()) return;
        wording.layer = {from, first->number};
        if (first->pass == pass_named("backward " + layer)) first->pass = pass::bwd;  // a layer called "data"
    }

    void classify() {
        if (wording.fields.empty() && wording.counts.empty()) return;
        wording.subject = subject_in(loose_);
        wording.is_progress = has_metric_ || std::ranges::any_of(wording.counts, &Wording::Count::is_named);
        const std::string said = wording.fields.empty() ? said_ + subject_in(std::string(line_.gaps.back()))
                                                        : said_before_last_field_;

        const auto timings = std::ranges::count_if(wording.fields, &Field::is_timing);
        const auto of_evaluation = std::ranges::count_if(wording.fields, [](const Field& field) {
            return field.is_timing() && is_about_evaluation(field.name);
        });
        const std::string opening = wording.subject + " " + said.substr(0, said.find(','));
        if (is_about_evaluation(opening) || (timings > 0 && of_evaluation == timings)) {
            wording.role = Wording::Role::evaluation;
        } else if (timings <= 1 &&
                   has_word(wording.subject + " " + said,
                            {"checkpoint", "ckpt", "save", "saved", "saving", "downloaded"})) {
            wording.role = Wording::Role::chore;
        } else if (std::ranges::any_of(split(said, ','), is_about_evaluation)) {
            wording.role = Wording::Role::beside_evaluation;
        }
        wording.kind = said + "\n" + std::to_string(static_cast<int>(wording.role));
        for (const Field& field : wording.fields)
            wording.kind += "," + field.name + " " + field.pass.value_or("");
        for (const Wording::Count& count : wording.counts)
            wording.kind += count.axis == Axis::step ? ",step" : ",epoch";
    }

    const CutLine& line_;
    std::vector<Phrase> phrases_;
    std::size_t at_ = 0;
    Part part_ = Part::nothing;
    std::string_view in_stamp_;
    std::string said_;  // the names so far
    std::string said_before_last_field_;
    std::string loose_;
    bool has_metric_ = false;
    std::size_t layer_start_ = 0;
    std::vector<std::pair<std::size_t, std::size_t>> layer_starts_;  // for each field's number
};

}  // namespace

Wording wording_of(const CutLine& line, std::string_view text) {
    return WordingReader(line, text).wording;
}

}  // namespace backlash::readers
