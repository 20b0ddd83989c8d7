#pragma once

// What the name of a column, or the words around a number, say about it.

#include "records/samples/logged.hpp"

namespace backlash::readers {

/// How likely a duration is to be a clock that runs on, before its values are seen.
enum class Cumulative { never, unlikely, maybe, likely, surely };

struct Meaning {
    Quantity quantity = Quantity::duration;
    /// The milliseconds in the unit of time, also of a rate; the bytes in a unit of memory.
    std::optional<double> unit;
    Cumulative cumulative = Cumulative::maybe;
};

enum class Axis { step, epoch };

/// In lower case, also out of camelCase. A slash is the word "per".
std::vector<std::string> name_words(std::string_view name);

/// For "forward_ms", "Speed (img/s)" or "elapsed"; nothing for "loss" or "ETA".
std::optional<Meaning> meaning_of_name(std::string_view name);

/// For the text that follows a number: " ms", "s/it", " connections processed per second".
std::optional<Meaning> meaning_of_unit(std::string_view text);

/// For "global batch size", "seq_len" or "tokens". Only the last may be a tally of all steps so far.
std::optional<Meaning> work_named(std::string_view name);

/// For memory that has no unit, which its name or its size may tell.
std::optional<Meaning> memory_named(std::string_view name, double value);

std::optional<double> milliseconds_in(const std::string& unit);

/// The same of the text's first word, where a time is expected, so that it may be just m, h or d.
std::optional<double> unit_of_time(std::string_view text);

/// For "batch_size" and "threads".
bool names_a_size(std::string_view name);

bool names_a_mean(std::string_view name);

/// For "step_time" and "ms/iter", but not "optimizer step".
bool names_a_step_time(std::string_view name);

/// For "survival time", which names nothing that a job spends its time on.
bool may_be_a_metric(std::string_view name);

/// For names such as "loss" and "ETA", whose number is no timing whatever follows it.
bool is_never_timing(std::string_view name);

std::optional<Axis> axis_named(std::string_view name);

/// For names such as "rank" and "seed", whose number tells one copy of a job from another.
bool names_a_replica(std::string_view name);

/// For a word in lower case, such as "steps".
bool is_counted_thing(std::string_view word);

/// The same, or its singular.
bool is_countable(const std::string& word);

/// For "Time taken for", whose number is part of a phrase.
bool ends_in_preposition(std::string_view name);

/// fwd, bwd_data, bwd_weights, bwd or update.
std::optional<std::string> pass_named(std::string_view name);

inline constexpr const char* both_passes = "fwd+bwd";

/// The same, or `both_passes`.
std::optional<std::string> passes_named(std::string_view name);

/// What is left of "INFO conv1 forward time (ms):" without the logger, the pass and the unit.
std::string layer_named(std::string_view text);

/// Whether the text speaks of validation or testing, and not of training.
bool is_about_evaluation(std::string_view text);

}  // namespace backlash::readers
