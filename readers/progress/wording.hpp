#pragma once

#include "readers/progress/phrases.hpp"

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

    struct Field {
        std::size_t number = 0;
        std::string name;
        Meaning meaning;
        std::optional<std::string> pass;
        std::size_t suffix_length = 0;
        bool is_negative = false;
        std::vector<std::pair<std::size_t, double>> larger_units;

        bool is_timing() const { return meaning.quantity <= Quantity::clock; }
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
    std::vector<std::pair<std::size_t, std::string>> replicas;  // each number, and a word such as "rank"
    std::optional<DateStamp> stamp;
    /// The gaps from the first to the second, with the numbers between them, may name a layer.
    std::optional<std::pair<std::size_t, std::size_t>> layer;
    Role role = Role::training;
    bool is_progress = false;  // it surely counts the steps of a job, and not the files of a build
    std::string subject;       // the words that name no number, such as a phase
    std::string kind;          // equal for lines of one series; empty if it has no count and no field
};

Wording wording_of(const CutLine& line, std::string_view text);

}  // namespace backlash::readers
