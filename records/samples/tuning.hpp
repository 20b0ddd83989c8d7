#pragma once

// The lines that `tune` adds to the record of a profile.

#include <optional>

#include "base/fields.hpp"
#include "base/names.hpp"

namespace backlash::inline records {

struct TunePlan {
    static constexpr const char* tag = "tune";
    double budget_ms = 0;
    double threshold = 0.02;
    BACKLASH_FIELDS(budget_ms, threshold)
};

/// Something that a user can paste.
struct JobRemedy {
    static constexpr const char* tag = "job_remedy";
    std::string name;
    std::string summary;
    std::string instead;  // of the remedies that have the same here, one at most is kept
    Named<std::string> environment;
    std::vector<std::string> code;  // paragraphs, which remedies may share
    std::string model_code;         // lines that work on `model`
    bool changes_arithmetic = false;
    bool compiles = false;
    bool needs_our_flush = false;  // its code is C, for which the probe stands in
    BACKLASH_FIELDS(name, summary, instead, environment, code, model_code, changes_arithmetic, compiles,
                    needs_our_flush)
};

/// How far the first steps of two sides are apart, relative to their size.
struct StepDifference {
    double loss = 0;
    std::optional<double> gradients;
    std::optional<double> update;
    BACKLASH_FIELDS(loss, gradients, update)
};

/// Two fresh jobs with these remedies. In a check with none, the new side has its weights nudged as rounding
/// would.
struct RemedyPair {
    static constexpr const char* tag = "remedy_pair";
    enum class Purpose { screen, check, confirm };  // a check has no dropout, and only its first step counts

    Purpose purpose = Purpose::screen;
    std::optional<std::string> remedy;  // that is on trial; none for the whole choice
    std::vector<std::string> base;
    std::vector<std::string> new_;
    std::vector<double> base_ms;  // of a step, in each round
    std::vector<double> new_ms;
    std::optional<double> later_start_ms;
    std::optional<StepDifference> difference;
    std::optional<std::string> error;
    bool base_failed = false;
    double seconds = 0;
    BACKLASH_FIELDS(purpose, remedy, base, new_, base_ms, new_ms, later_start_ms, difference, error,
                    base_failed, seconds)
};
constexpr auto spellings(RemedyPair::Purpose) {
    return std::array{"screen", "check", "confirm"};
}

/// What the search ended with.
struct RemedyChoice {
    static constexpr const char* tag = "remedy_choice";
    std::vector<std::string> names;
    BACKLASH_FIELDS(names)
};

}  // namespace backlash::inline records
