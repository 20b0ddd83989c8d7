#pragma once

#include "readers/progress/fields.hpp"

namespace backlash::readers {

/// What the numbers of a line are. It is worked out once for all lines with the same words.
struct Wording {
    /// It may be the step or the epoch; its values will tell.
    struct Count {
        std::size_t number = 0;
        Axis axis = Axis::step;
        bool is_named = false;
        bool is_batch = false;
    };

    struct DateStamp {
        std::size_t number = 0;  // of its time
        std::size_t date_before = 0;
        std::size_t date_length = 0;
    };

    /// What a line's timings are of, from the least telling on.
    enum class Role { chore, evaluation, beside_evaluation, training };

    std::vector<Count> counts;
    std::vector<Field> fields;
    /// Whole numbers that may tell copies of a job apart, each with its name: ranks, or else all before the
    /// counts.
    std::vector<std::pair<std::size_t, std::string>> labels;
    bool has_replicas = false;  // the labels have names such as "rank"
    bool names_a_size = false;  // one of them does, such as "threads"
    std::optional<DateStamp> stamp;
    /// The gaps from the first to the second, with the numbers between them, may name a layer.
    std::optional<std::pair<std::size_t, std::size_t>> layer;
    Role role = Role::training;
    bool is_progress = false;  // it surely counts the steps of a job, and not the files of a build
    std::string
        subject;  // the words and names that have no other part, such as a phase, with semicolons between
    std::string kind;  // equal for lines of one series; empty if the line is of no use
};

Wording wording_of(const CutLine& line, std::string_view text);

}  // namespace backlash::readers
