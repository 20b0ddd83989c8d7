#include "readers/progress/fields.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "cases/case.hpp"

namespace backlash::readers {
namespace {

std::optional<double> unit_in_heading(const std::string& heading) {
    const auto meaning = contains(heading, ")") ? meaning_of_name(heading) : std::nullopt;
    return meaning && meaning->quantity == Quantity::duration ? meaning->unit : std::nullopt;
}

std::optional<Meaning> meaning_of_phrase(const Phrase& phrase, bool is_first, bool has_heading) {
    const std::string& name = phrase.name;
    const std::optional<Meaning>& unit = phrase.unit;
    if (unit && unit->quantity == Quantity::memory) {
        return meaning_of_name(name + " " + std::string(phrase.suffix));
    }
    if (!phrase.noun.empty()) return work_named(phrase.noun);
    if (const auto named = meaning_of_name(name)) return named;
    // A word such as "total" names no time by itself, but says which kind it is.
    if (unit) {
        return unit->quantity == Quantity::duration ? meaning_of_name(name + " time").value_or(*unit) : unit;
    }
    if (const auto work = work_named(name)) return work;
    if (const auto memory = memory_named(name, to_number(phrase.digits).value_or(0))) return memory;

    const std::vector<std::string> parts = name_words(name);
    if (phrase.is_whole() || parts.empty()) return std::nullopt;
    // PyTorch's meters print the wait for data after the time.
    const bool is_wait = !is_first && lowered(name) == "data";
    const bool is_pass = is_one_of(pass_named(parts.back()).value_or(""), {pass::fwd, pass::bwd}) &&
                         meaning_of_name(parts.back());
    if (!is_wait && !is_pass && !has_heading) return std::nullopt;
    return Meaning{Quantity::duration, std::nullopt, Cumulative::unlikely};
}

void name_by_unit(Field& field, const Phrase& phrase) {
    std::string_view unit = phrase.suffix;
    take_multiplier(unit);
    field.name = field.meaning.quantity == Quantity::rate ? trimmed(unit)
                 : phrase.noun.empty()                    ? "time"
                                                          : phrase.noun;
    if (field.name.starts_with('/')) field.name = "rate";
    std::vector<std::string> parts = name_words(unit);
    std::ranges::sort(parts);
    field.kind = is_one_of("per", parts) ? join(parts, " ") : field.name;
}

/// Whether it is such as "avg time" beside "batch time".
bool is_mean_of(const Field& field, const Field& other) {
    const std::vector<std::string> own = name_words(field.name);
    const std::vector<std::string> theirs = name_words(other.name);
    return field.meaning.quantity == other.meaning.quantity &&
           other.meaning.cumulative < Cumulative::likely && names_a_mean(field.name) &&
           !names_a_mean(other.name) && std::ranges::all_of(own, [&](const std::string& word) {
               return names_a_mean(word) || is_one_of(word, theirs);
           });
}

}  // namespace

std::optional<Field> field_in(const Phrase& phrase, const std::vector<Field>& earlier,
                              const std::string& heading) {
    if (is_never_timing(phrase.name) || phrase.is_forecast || phrase.after.starts_with('%')) {
        return std::nullopt;
    }
    const std::optional<double> heading_unit = unit_in_heading(heading);
    std::optional<Meaning> meaning = meaning_of_phrase(phrase, earlier.empty(), heading_unit.has_value());
    if (!meaning) return std::nullopt;
    if (meaning->quantity == Quantity::duration && !meaning->unit && !phrase.unit) {
        meaning->unit = heading_unit;
    }

    Field field{phrase.number,     phrase.name,          *meaning,           passes_named(phrase.name),
                phrase.suffix_gap, phrase.suffix.size(), phrase.larger_units};
    const std::string_view gap = phrase.gap;
    field.is_negative =
        gap.size() > 1 && gap.ends_with('-') && contains(" (=:", gap.substr(gap.size() - 2, 1));
    field.kind = field.name;
    if (field.name.empty()) {
        // A second figure is a running mean, and Caffe's "40s/100 iters" says its rate again.
        const auto is_alike = [&](const Field& other) {
            return other.meaning.quantity == meaning->quantity || phrase.after.ends_with('/');
        };
        if (std::ranges::any_of(earlier, is_alike)) return std::nullopt;
        name_by_unit(field, phrase);
    }
    return std::ranges::count(earlier, field.name, &Field::name) == 0 ? std::optional(field) : std::nullopt;
}

void settle_fields(std::vector<Field>& fields) {
    const std::vector<Field> all = fields;
    const bool has_forward = std::ranges::count(all, pass::fwd, &Field::pass) > 0;
    std::erase_if(fields, [&](const Field& field) {
        // Alone, "update" is more often a count than the optimiser's time.
        return (!has_forward && lowered(field.name) == "update" && field.suffix_length == 0) ||
               std::ranges::any_of(all, [&](const Field& other) { return is_mean_of(field, other); });
    });
    // PyTorch's meters of time and data give the seconds of one step.
    const auto is_wait = [](const Field& field) {
        return is_one_of(lowered(field.name), {"data", "data_time"});
    };
    if (std::ranges::none_of(all, is_wait)) return;
    for (Field& field : fields) {
        if (field.meaning.quantity != Quantity::duration || field.meaning.cumulative > Cumulative::maybe) {
            continue;
        }
        field.meaning.cumulative = Cumulative::never;
        if (!field.meaning.unit && field.suffix_length == 0) field.meaning.unit = 1000;
    }
}

}  // namespace backlash::readers
