#include "readers/progress/wording.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "cases/case.hpp"
#include "readers/text/pattern.hpp"
#include "readers/text/stamps.hpp"

namespace backlash::readers {
namespace {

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

/// People call a run or a logger "test", as in "INFO:test:", "mi-test" and "test_run1"; but not "test_loss".
std::string without_test_names(const std::string& text) {
    static const Pattern name(
        R"((?<=INFO:|DEBUG:)test(?=:)|test(?= - (?:INFO|DEBUG))|(?<=[a-z\d][_.-])test(?=[]:_.\d -])(?!.(?:loss|acc|time)))"
        R"(|test(?=\d|[_.-](?!set|data|epoch|step|iter|batch|loop|loss|acc|time)\w+[^\w]))",
        Pattern::Letters::in_any_case);
    return name.replaced_in(text, "");
}

class WordingReader {
public:
    WordingReader(const CutLine& line, std::string_view text) : line_(line), phrases_(phrases_in(line)) {
        find_date_stamp(text);
        for (at_ = 0; at_ < phrases_.size(); ++at_) read_phrase(phrases_[at_]);
        settle_fields(wording.fields);
        find_layer();
        classify();
    }

    Wording wording;

private:
    enum class Part { nothing, stamp, count, total, replica, field };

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
        const char* const start = phrase.digits.data();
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
            read_named(phrase, last);
        }
        // A layer's name may have whole numbers in it.
        const bool is_other = part_ != Part::nothing || !phrase.is_whole() || is_never_timing(phrase.name);
        if (part_ == Part::field) layer_starts_.emplace_back(phrase.number, layer_start_);
        if (is_other) layer_start_ = phrase.number + 1;
    }

    void read_named(Phrase& phrase, Part last) {
        carry_name(phrase, last);
        loose_ += phrase.loose + " ";
        part_ = take_replica(phrase) ? Part::replica
                : take_count(phrase) ? Part::count
                : take_field(phrase) ? Part::field
                                     : Part::nothing;
        if (part_ == Part::nothing) take_other(phrase);
        if (part_ != Part::replica && !phrase.name.empty()) said_.push_back(phrase.name);
        if (part_ == Part::field) said_by_last_field_ = said_.size();
    }

    bool take_unix_time(const Phrase& phrase) {
        const double value = to_number(phrase.digits).value_or(0);
        const bool is_named_so =
            phrase.name.empty()
                ? at_ == 0
                : has_word(phrase.name, {"time", "timestamp", "ts", "t", "walltime", "created"});
        if (wording.stamp || !is_named_so || !(is_unix_time(value) || is_unix_time(value / 1000))) {
            return false;
        }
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
        if (!count.noun.empty() && phrase.name.starts_with(count.noun + " ")) {
            phrase.name.erase(0, count.noun.size() + 1);
        }
        if (!has_word(count.name, {"time", "duration", "took"}) &&
            !(passes_named(count.name) && ends_in_preposition(count.name))) {
            return;
        }
        if (is_filler) {
            phrase.name = count.name;
        } else if (lowered(phrase.name) == count.noun) {
            phrase.name = join({count.name, std::string(count.digits), phrase.name}, " ");
        }
    }

    /// The 3 of "time of layer 3: 1.2 ms" or of "time of 3x3: 1.2 ms".
    bool is_in_a_name(std::size_t at) const {
        return at + 1 < phrases_.size() && phrases_[at].suffix.empty() && phrases_[at].is_whole() &&
               is_one_of(trimmed(phrases_[at + 1].gap), {":", "=", "is", "x"});
    }

    void add_replica(std::size_t number, const std::string& name) {
        if (!std::exchange(wording.has_replicas, true)) wording.labels.clear();
        wording.labels.emplace_back(number, name);
    }

    void take_other(const Phrase& phrase) {
        const bool is_size = names_a_size(phrase.name);
        if (phrase.is_whole() && wording.counts.empty() && (wording.fields.empty() || is_size) &&
            !wording.has_replicas) {
            wording.names_a_size = wording.names_a_size || is_size;
            wording.labels.emplace_back(phrase.number, phrase.name);
        } else if (!phrase.name.empty()) {
            others_.push_back(phrase.name);
            has_metric_ = has_metric_ || !phrase.is_whole();
        }
    }

    bool take_replica(const Phrase& phrase) {
        if (!names_a_replica(phrase.name) || phrase.unit || !phrase.is_whole()) return false;
        const std::vector<std::string> parts = name_words(phrase.name);
        const std::string& word = parts.back() == "id" ? parts.end()[-2] : parts.back();
        add_replica(phrase.number, word == "default" ? "rank" : word);
        return true;
    }

    bool has_count(Axis axis) const {
        return std::ranges::count(wording.counts, axis, &Wording::Count::axis) > 0;
    }

    bool is_fraction(std::size_t at) const {
        return at + 1 < phrases_.size() && trimmed(phrases_[at + 1].gap) == "/" && phrases_[at].is_whole();
    }

    /// By its place alone: 30/500; the two of "Train: 3 [30/500]" and "[3, 30]"; what leads as in "[30]",
    /// "30:" or "train 30".
    std::optional<Axis> axis_by_place(const Phrase& phrase) const {
        const std::size_t next = at_ + (is_fraction(at_) ? 2 : 1);
        const bool leads = said_.empty() && phrase.name.empty();
        const bool is_in_pair = leads && phrase.gap.ends_with('[') && trimmed(phrase.after) == "," &&
                                next < phrases_.size() && phrases_[next].after.starts_with(']');
        const bool is_before_fraction =
            is_fraction(next) && phrases_[next].name.empty() && contains(phrases_[next].gap, "[");
        if (!has_count(Axis::epoch) && (is_in_pair || is_before_fraction)) return Axis::epoch;
        const bool is_closed =
            phrase.after.starts_with(']') && (phrase.gap.ends_with('[') || has_count(Axis::epoch));
        const bool is_step =
            is_fraction(at_) || (said_.empty() && is_one_of(phrase.name, {"train", "valid"})) ||
            (leads && (is_closed || phrase.after.starts_with(':') || phrase.after.starts_with('\t')));
        return is_step ? std::optional(Axis::step) : std::nullopt;
    }

    bool take_count(const Phrase& phrase) {
        // In "step: 12 ms" the word names a time.
        if ((phrase.unit && phrase.unit->quantity != Quantity::rate) || contains(phrase.digits, ":")) {
            return false;
        }
        const std::string name = lowered(phrase.name);
        const auto meaning = meaning_of_name(name);
        if (meaning && meaning->quantity == Quantity::duration && !phrase.is_whole() && phrase.noun.empty() &&
            !meaning->unit) {
            return false;
        }
        const bool is_batch = has_word(name + " " + phrase.noun, {"batch", "batches", "minibatch"});
        std::optional<Axis> axis = axis_named(name);
        if (!axis && !meaning && name.ends_with("batch")) axis = Axis::step;
        if (name == "update" || name == "episode") axis = Axis::step;
        const bool is_named = axis.has_value();
        if (!axis && !phrase.noun.empty()) {
            axis = phrase.noun == "batches" ? Axis::step : axis_named(phrase.noun);
        }
        if (!axis && !phrase.unit && phrase.is_whole() && !meaning && !is_never_timing(name)) {
            axis = axis_by_place(phrase);
        }
        // 1.000 may be a thousand.
        const double count = read_numeral(phrase.digits).as_count();
        if (!axis || (axis == Axis::step && is_named && count != std::floor(count))) return false;
        // Slurm puts "3: " before the lines of task 3, and mpirun "[1,3]<stdout>:".
        if (is_named && wording.counts.size() == 1 && wording.counts[0].number == 0 && said_.empty() &&
            (line_.gaps[1].starts_with(": ") || line_.gaps[1].starts_with("]<"))) {
            wording.counts.clear();
            add_replica(0, "task");
        }
        wording.kind += phrase.name + (axis == Axis::step ? " step," : " epoch,");
        wording.counts.push_back({phrase.number, *axis, is_named, is_batch});
        return true;
    }

    bool take_field(const Phrase& phrase) {
        const auto field = is_in_a_name(at_) ? std::nullopt : field_in(phrase, wording.fields, loose_);
        if (field) wording.fields.push_back(*field);
        return field.has_value();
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
        for (std::size_t gap = from; gap <= first->number; ++gap) {
            (text += line_.gaps[gap]) += gap < first->number ? "0" : "";
        }
        // The pass may stand apart from the number: "[forward] conv1: 2 ms".
        if (!first->pass && std::ranges::count_if(wording.fields, is_duration) == 1) {
            first->pass = pass_named(text);
        }
        const std::string layer =
            first->pass && first->pass != "update" && first->pass != both_passes ? layer_named(text) : "";
        if (layer.empty()) return;
        wording.layer = {from, first->number};
        if (first->pass == pass_named("backward " + layer)) first->pass = pass::bwd;  // a layer called "data"
    }

    Wording::Role role_of_line(const std::string& subject) const {
        const auto timings = std::ranges::count_if(wording.fields, &Field::is_timing);
        const auto of_evaluation = std::ranges::count_if(wording.fields, [](const Field& field) {
            return field.is_timing() && is_about_evaluation(field.name);
        });
        if (is_about_evaluation(subject_in(without_test_names(loose_)) + " " +
                                (said_.empty() ? "" : without_test_names(said_.front()))) ||
            (timings > 0 && of_evaluation == timings)) {
            return Wording::Role::evaluation;
        }
        if (timings <= 1 && has_word(subject + " " + join(said_, " "),
                                     {"checkpoint", "ckpt", "save", "saved", "saving", "downloaded"})) {
            return Wording::Role::chore;
        }
        return std::ranges::any_of(said_, is_about_evaluation) ? Wording::Role::beside_evaluation
                                                               : Wording::Role::training;
    }

    /// Metrics come and go, so a line's kind is that of its counts and fields. Other words may part it later.
    void classify() {
        const std::string ending = subject_in(std::string(line_.gaps.back()));
        if (wording.fields.empty()) {
            if (wording.counts.empty() && !wording.has_replicas) return;
            has_metric_ = has_metric_ || has_word(ending, {"nan"});
            const std::vector<std::string> parts = name_words(join(others_, " ") + " " + ending);
            wording.kind += has_metric_ && !parts.empty() ? parts.front() : join(parts, " ");
            said_.push_back(ending);
        } else {
            said_.resize(said_by_last_field_);
            std::erase_if(others_, [&](const std::string& name) { return !is_one_of(name, said_); });
        }
        const std::string subject = subject_in(loose_);
        wording.role = role_of_line(subject);
        wording.is_progress = has_metric_ || std::ranges::any_of(wording.counts, &Wording::Count::is_named);
        others_.insert(others_.begin(), subject);
        wording.subject = join(others_, ";");
        for (const Field& field : wording.fields) wording.kind += field.kind + ",";
        wording.kind +=
            "\n" + std::to_string(static_cast<int>(wording.role)) + (wording.has_replicas ? "r" : "");
        for (const Field& field : wording.fields) wording.kind += field.pass.value_or("");
    }

    const CutLine& line_;
    std::vector<Phrase> phrases_;
    std::size_t at_ = 0;
    Part part_ = Part::nothing;
    std::string_view in_stamp_;
    std::vector<std::string> said_;  // the names so far
    std::size_t said_by_last_field_ = 0;
    std::vector<std::string> others_;  // those of numbers that have no part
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
