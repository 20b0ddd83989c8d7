#pragma once

#include "records/results/ratio.hpp"
#include "records/samples/tuning.hpp"

namespace backlash::inline records {

enum class RemedyOutcome {
    kept,
    replaced,
    no_gain,
    unsure,
    unconfirmed,
    other_results,
    unchecked,
    failed,
    no_time
};
constexpr auto spellings(RemedyOutcome) {
    return std::array{"kept",          "replaced",  "no_gain", "unsure", "unconfirmed",
                      "other_results", "unchecked", "failed",  "no_time"};
}

struct TriedRemedy {
    std::string name;
    std::string summary;
    std::optional<double> speedup;  // over the remedies that had been kept by then
    std::optional<double> low;
    std::optional<double> high;
    bool kept = false;
    RemedyOutcome outcome = RemedyOutcome::no_time;
    std::size_t pairs = 0;
    bool changes_arithmetic = false;
    std::optional<double> steps_to_pay_off;  // of one that compiles
    std::optional<std::string> error;
    BACKLASH_FIELDS(name, summary, speedup, low, high, kept, outcome, pairs, changes_arithmetic,
                    steps_to_pay_off, error)
};

struct TuningReport {
    std::vector<std::string> command;
    double speedup = 1;  // all three are 1 where nothing is to be pasted
    double low = 1;
    double high = 1;
    Named<std::string> environment;
    std::string code;
    std::size_t pairs = 0;               // that tried the whole choice afresh
    std::optional<Ratio> unconfirmed;    // what they gave, if it was too little
    std::optional<std::string> failure;  // of one of them
    std::optional<double> before_ms;
    std::optional<double> after_ms;
    bool has_steps = false;
    std::optional<StepDifference> difference;
    std::vector<TriedRemedy> tried;
    std::optional<std::string> error;
    BACKLASH_FIELDS(command, speedup, low, high, environment, code, pairs, unconfirmed, failure, before_ms,
                    after_ms, difference, tried, error)

    bool helps() const { return speedup > 1; }
};

struct TuningResult {
    TuningReport tuning;
    BACKLASH_FIELDS(tuning)
};

}  // namespace backlash::inline records
