#pragma once

// The lines of a record that hold what was read from a user's file, or from a job's output.

#include <cstdint>
#include <optional>

#include "base/fields.hpp"
#include "base/names.hpp"
#include "base/text.hpp"
#include "cases/case.hpp"

namespace backlash::inline records {

struct ExplainPlan {
    static constexpr const char* tag = "explain";
    double gap = 3;
    double threshold = 0.05;
    BACKLASH_FIELDS(gap, threshold)
};

struct SkippedLine {
    std::int64_t number = 0;
    std::string text;
    BACKLASH_FIELDS(number, text)
};

struct Source {
    static constexpr const char* tag = "source";
    std::string name;
    std::int64_t lines = 0;  // that are not blank
    std::int64_t skipped = 0;
    std::optional<SkippedLine> first_skipped;
    std::vector<std::string> readings;  // how each part was understood
    BACKLASH_FIELDS(name, lines, skipped, first_skipped, readings)
};

/// What a verbose log says beside its problems.
struct Trace {
    static constexpr const char* tag = "trace";
    std::optional<std::string> version;
    std::optional<std::string> isa;
    std::optional<int> threads;
    std::optional<double> wall_ms;        // from the first timestamp to the end of the last line
    std::int64_t creations = 0;           // that missed the cache
    std::int64_t repeated_creations = 0;  // of a primitive that had been created before
    std::int64_t cache_hits = 0;
    std::int64_t graph_lines = 0;  // their time is that of primitives, which have lines of their own
    BACKLASH_FIELDS(version, isa, threads, wall_ms, creations, repeated_creations, cache_hits, graph_lines)
};

struct LoggedPass {
    std::string impl;
    std::optional<std::string> layout;
    /// Of a verbose log, executions at an even stride, without the first unless that is all.
    std::vector<double> ms;
    std::vector<double> seconds;  // when each began, where there are timestamps
    bool is_first_run = false;    // the only sample is known to be the primitive's first execution
    std::int64_t executions = 0;
    double total_ms = 0;
    double create_ms = 0;
    BACKLASH_FIELDS(impl, layout, ms, seconds, is_first_run, executions, total_ms, create_ms)
};

/// The id is a case that `run` takes, where there is such a case.
struct LoggedCase {
    static constexpr const char* tag = "logged_case";
    std::string id;
    Named<LoggedPass> passes;
    std::vector<std::string> extras;  // what the id cannot say
    std::optional<std::string> error;
    BACKLASH_FIELDS(id, passes, extras, error)

    LazyCase parsed;
    /// Null for a problem that `run` cannot take.
    const Case* try_layer() const { return parsed.try_get(id); }

    /// A log has more primitives than backlash has kinds, and a problem of a known kind need not be a case.
    std::string primitive() const { return id.substr(0, id.find(':')); }
    std::optional<LayerKind> kind() const { return from_name<LayerKind>(primitive()); }

    /// What stays the same where another version of oneDNN chooses another layout.
    std::string id_without_layout() const {
        std::vector<std::string> parts = split(id, ',');
        std::erase_if(parts, [&](const std::string& part) {
            return part.starts_with("layout=") || (contains(part, "tag=") && kind() != LayerKind::reorder);
        });
        return join(parts, ",");
    }
};

/// `work` is what a step is given to do: the size of its batch, its tokens, the length of its sequences.
enum class Quantity { duration, rate, clock, denormals, memory, work };

constexpr auto spellings(Quantity) {
    return std::array{"duration", "rate", "clock", "denormals", "memory", "work"};
}

struct LoggedColumn {
    std::string name;
    Quantity quantity = Quantity::duration;  // as it was written
    std::optional<std::string> pass;
    /// A rate or a clock has been turned into times. NaN where a row has no value.
    std::vector<double> values;
    bool is_in_ms = false;
    double rounding = 0;                       // the last printed digit, as a share of a low value
    std::optional<double> growth_if_duration;  // for a clock that may be none
    /// Where the values are medians of many rows. They keep the stalls.
    std::vector<double> means;
    std::vector<double> peaks;
    BACKLASH_FIELDS(name, quantity, pass, values, is_in_ms, rounding, growth_if_duration, means, peaks)

    bool is_timing() const { return quantity <= Quantity::clock; }
};

struct LoggedSeries {
    static constexpr const char* tag = "series";
    std::string axis;            // step, epoch or row
    std::vector<double> labels;  // rising
    std::vector<double> epoch_starts;
    std::vector<double> seconds;  // under `watch`, when each row arrived
    std::vector<LoggedColumn> columns;
    bool is_evaluation = false;  // it times validation or testing, and says nothing of training
    BACKLASH_FIELDS(axis, labels, epoch_starts, seconds, columns, is_evaluation)
};

}  // namespace backlash::inline records
