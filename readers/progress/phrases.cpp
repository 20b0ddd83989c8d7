#include "readers/progress/phrases.hpp"

#include <algorithm>
#include <span>
#include <tuple>
#include <utility>

#include "base/text.hpp"
#include "readers/progress/value_column.hpp"

namespace backlash::readers {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;

/// After the last sign that parts two fields. Brackets that close, as around a unit, stay within a name.
std::size_t start_of_name(std::string_view text) {
    for (std::size_t end = text.size(); end > 0; --end) {
        const char last = text[end - 1];
        if (last == ')' || last == ']') {
            const std::size_t open = text.rfind(last == ')' ? '(' : '[', end - 1);
            const std::size_t word =
                open == nowhere || open == 0 ? nowhere : text.find_last_not_of(' ', open - 1);
            if (word == nowhere || !is_letter(text[word]) || (last == ']' && end != text.size())) return end;
            end = open + 1;
        } else if (last == '=') {
            return std::min(text.find(' ', end), text.size());  // the word after it is a value
        } else if (std::string_view(",;:|{}([\t\"'").find(last) != nowhere ||
                   text.substr(0, end).ends_with(" - ") || text.substr(0, end).ends_with("  ")) {
            return end;
        }
    }
    return 0;
}

void name(Phrase& phrase) {
    // Only in a box does a bar tie a name to its number.
    std::string_view text = phrase.gap;
    text = text.substr(0, text.find_last_not_of(text.starts_with('|') ? " \t:=[(#'\"|" : " \t:=[(#'\"") + 1);
    if (text.ends_with('-') || text.ends_with('~')) {
        text = text.substr(0, text.find_last_not_of(" \t:=(-~") + 1);
    }
    const std::size_t start = start_of_name(text);
    std::vector<std::string> parts = words(text.substr(start));
    // These are the value of another name.
    const auto is_value = [](const std::string& word) {
        return is_one_of(lowered(word), {"nan", "-nan", "inf", "-inf", "none"});
    };
    parts.erase(parts.begin(), std::find_if(parts.rbegin(), parts.rend(), is_value).base());
    constexpr std::ptrdiff_t most_words = 6;
    if (std::ssize(parts) > most_words) parts.erase(parts.begin(), parts.end() - most_words);
    phrase.name = join(parts, " ");
    phrase.name.erase(0, std::ranges::find_if(phrase.name, is_letter) - phrase.name.begin());
    phrase.loose = text.substr(0, start);
}

/// The fewest words that make a unit, with a "per step" or an "elapsed" after them.
std::string_view unit_at_start(std::string_view text) {
    const auto end_of_word = [&](std::size_t from) {
        return std::min(text.find_first_of(" '\"", text.find_first_not_of(' ', from)), text.size());
    };
    constexpr int most_words = 5;
    std::size_t end = 0;
    for (int count = 0; !meaning_of_unit(text.substr(0, end)); ++count) {
        if (count == most_words || end_of_word(end) == end) return {};
        end = end_of_word(end);
    }
    const std::string next = lowered(trimmed(text.substr(end, end_of_word(end) - end)));
    if (next == "per" || next == "/") end = end_of_word(end_of_word(end));
    if (next == "elapsed" && end_of_word(end) == text.size()) end = text.size();
    return text.substr(0, end);
}

/// Of a hash at the start of the text, whose first `numeral` characters look like a number; else 0.
std::size_t hash_length(std::string_view text, std::size_t numeral) {
    constexpr std::size_t shortest = 7;
    if (numeral == text.size() || text[numeral] < 'a' || text[numeral] > 'f') return 0;
    const std::size_t length = std::min(text.find_first_not_of("0123456789abcdef"), text.size());
    return length >= shortest && length > numeral && (length == text.size() || !is_letter(text[length]))
               ? length
               : 0;
}

class PhraseReader {
public:
    explicit PhraseReader(const CutLine& line) : line_(line), afters_(line.numbers.size() + 1) {
        for (std::size_t number = line.numbers.size(); number-- > 0;) look_after(number);
    }

    std::vector<Phrase> read() {
        std::vector<Phrase> phrases;
        std::size_t taken = 0;
        for (std::size_t number = 0; number < line_.numbers.size(); ++number) {
            Phrase& phrase = phrases.emplace_back(Phrase{.gap = line_.gaps[number].substr(taken)});
            name(phrase);
            for (; const auto ms = larger_unit(number); ++number) {
                phrase.larger_units.emplace_back(number, *ms);
            }
            phrase.number = number;
            phrase.digits = line_.numbers[number];
            phrase.after = line_.gaps[number + 1];
            phrase.suffix_gap = number + 1;
            take_suffix(phrase);
            take_name_behind(phrase);
            taken = phrase.suffix.size();
        }
        for (std::size_t at = 0; at < phrases.size(); ++at) share_words(std::span(phrases).subspan(at));
        return phrases;
    }

private:
    /// What follows a number.
    struct After {
        std::size_t multiplier = 0;  // its length
        std::string_view words;      // up to the next field
        std::string_view unit;
        bool is_next_name = false;  // the unit is all that the next number has: "7.9 tok/s 4117"
    };

    void look_after(std::size_t number) {
        After& after = afters_[number];
        std::string_view gap = line_.gaps[number + 1];
        take_multiplier(gap);
        after.multiplier = line_.gaps[number + 1].size() - gap.size();
        after.words = unit_text_in(gap);
        after.unit = unit_at_start(after.words);
        const After& next = afters_[number + 1];
        after.is_next_name = number + 1 < line_.numbers.size() && gap.starts_with(' ') &&
                             !after.unit.empty() &&
                             gap.find_first_not_of(' ', after.unit.size()) == nowhere &&
                             (next.unit.empty() || next.is_next_name);
    }

    /// The unit of the 1 in "1m 20s", "1 minute and 20 seconds" or "1 day, 2:03:04".
    std::optional<double> larger_unit(std::size_t number) const {
        if (number + 1 >= line_.numbers.size()) return std::nullopt;
        std::vector<std::string> gap = words(line_.gaps[number + 1], " ,");
        std::erase(gap, "and");
        const auto own = gap.size() == 1 ? unit_of_time(gap.front()) : std::nullopt;
        if (own < 60e3) return std::nullopt;
        const auto next =
            contains(line_.numbers[number + 1], ":") ? 1000 : unit_of_time(line_.gaps[number + 2]);
        return next && next < own ? own : std::nullopt;
    }

    void take_suffix(Phrase& phrase) const {
        const After& after = afters_[phrase.number];
        const std::string_view gap = phrase.after;
        phrase.unit = meaning_of_unit(after.unit);
        // A number keeps a word that the next could use if it has no other, or if its name asks for such a
        // unit.
        if (after.is_next_name && !phrase.name.empty()) {
            const auto named = meaning_of_name(phrase.name);
            if (!named || named->unit || named->quantity != phrase.unit->quantity) phrase.unit.reset();
        }
        phrase.suffix = gap.substr(0, after.multiplier + (phrase.unit ? after.unit.size() : 0));
        // The m of 1.5m is minutes only under the name of a time.
        if (const auto ms = unit_of_time(after.words); ms && after.unit.empty() && after.multiplier == 0) {
            const auto named = gap.starts_with(' ') ? std::nullopt : meaning_of_name(phrase.name);
            if (!phrase.larger_units.empty() || (named && named->quantity == Quantity::duration)) {
                phrase.unit = {Quantity::duration, ms};
                phrase.suffix = after.words.substr(0, after.words.find(' ', 1));
                return;
            }
        }

        const std::string_view rest = gap.substr(phrase.suffix.size());
        const std::vector<std::string> parts = words(lowered(rest), " .,;:|)]");
        if (parts.empty() || !rest.starts_with(' ') || !is_letter(rest[rest.find_first_not_of(' ')])) return;
        const bool is_own_word = !words(after.words.substr(phrase.unit ? after.unit.size() : 0)).empty() &&
                                 (after.multiplier + after.words.size() < gap.size() ||
                                  phrase.number + 1 == line_.numbers.size() || parts.size() > 1);
        phrase.is_forecast = is_own_word && is_one_of(parts.front(), {"remaining", "left"});
        // In "loss 0.3 step 5" the word is a name, and in "for 1 epoch: 80 s" it is not.
        const bool is_plural = is_own_word && parts.front().ends_with('s');
        if (!phrase.unit && is_countable(parts.front()) && (is_plural || ends_in_preposition(phrase.name))) {
            phrase.noun = parts.front();
        }
    }

    /// "0.1 seconds for forward", or "0.1 s forward, 2 s backward".
    void take_name_behind(Phrase& phrase) const {
        const After& after = afters_[phrase.number];
        if (!phrase.unit || phrase.unit->quantity != Quantity::duration || after.multiplier > 0 ||
            pass_named(phrase.name)) {
            return;
        }
        const std::string_view own = after.words.substr(0, after.words.find(" and "));
        std::vector<std::string> parts = words(own.substr(std::min(phrase.suffix.size(), own.size())), " -*");
        const bool is_tied = !parts.empty() && is_one_of(parts.front(), {"for", "in", "on"});
        const bool is_last = own.size() < phrase.after.size() || phrase.number + 1 == line_.numbers.size();
        if (is_tied) parts.erase(parts.begin());
        std::erase(parts, "the");
        if ((is_tied || (is_last && phrase.name.empty())) && passes_named(join(parts, " "))) {
            phrase.name = join(parts, " ");
            phrase.suffix = own;
        }
    }

    /// Numbers may share one unit, as in "0.9 +/- 0.1 s" and "RAM 2/32 GB", and one name, as in "fwd/bwd: 3/9
    /// ms".
    static void share_words(std::span<Phrase> phrases) {
        Phrase& first = phrases.front();
        std::size_t count = 1;
        while (count < phrases.size() && trimmed(phrases[count - 1].after).ends_with('/')) ++count;
        const bool has_spread = phrases.size() > 1 && is_one_of(trimmed(first.after), {"+/-", "\u00b1"});
        if (count == 1 && !has_spread) return;
        const Phrase& last = phrases[has_spread ? 1 : count - 1];
        const auto share_unit = [&](Phrase& phrase) {
            if (!phrase.unit) {
                std::tie(phrase.unit, phrase.suffix, phrase.suffix_gap) =
                    std::tie(last.unit, last.suffix, last.suffix_gap);
            }
        };
        if (has_spread || (last.unit && last.unit->quantity == Quantity::memory)) return share_unit(first);

        const std::string name = first.name;
        const std::size_t slash = name.find('/');
        const std::size_t from = name.rfind(' ', slash) + 1;
        const std::size_t to = std::min(name.find(' ', slash), name.size());
        const std::vector<std::string> parts = words(name.substr(from, to - from), "/");
        if (parts.size() != count || !passes_named(name)) return;
        for (std::size_t i = 0; i < count; ++i) {
            phrases[i].name = name.substr(0, from) + parts[i] + name.substr(to);
            if (i > 0) phrases[i].gap = {};
            share_unit(phrases[i]);
        }
    }

    const CutLine& line_;
    std::vector<After> afters_;
};

}  // namespace

void CutLine::cut(std::string_view text) {
    constexpr std::size_t most_numbers = 96;
    numbers.clear();
    gaps.clear();
    std::size_t gap_start = 0;
    for (std::size_t i = 0; i < text.size(); ++i) {
        if (!is_digit(text[i])) continue;
        if (numbers.size() == most_numbers) break;
        const std::size_t length = numeral_length(text.substr(i));
        if (const std::size_t hash = hash_length(text.substr(i), length); hash > 0) {
            i += hash - 1;
            continue;
        }
        // The digits of conv1 and fp32 are part of a word, but not those of 1m20s, rank0 or [default0].
        const std::string_view before(text.data(), i);
        if (i == 0 || (!is_letter(before.back()) && before.back() != '_') ||
            (!numbers.empty() && i == gap_start + 1) || before.ends_with("rank") ||
            before.ends_with("[default")) {
            gaps.push_back(before.substr(gap_start));
            numbers.push_back(text.substr(i, length));
            gap_start = i + length;
        }
        i += length - 1;
    }
    gaps.push_back(text.substr(gap_start));
}

std::vector<Phrase> phrases_in(const CutLine& line) {
    return PhraseReader(line).read();
}

}  // namespace backlash::readers
