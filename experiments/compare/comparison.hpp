#pragma once

#include <functional>

#include "experiments/pairing/pair_source.hpp"
#include "readers/options.hpp"
#include "records/samples/recorder.hpp"

namespace backlash::experiments {

struct CompareSettings {
    readers::CaseSelection selection;
    TestbedSettings testbed;
    readers::ReadOptions reading;  // for saved sides
    double threshold = 0.02;
    double budget_ms = 30'000;  // for one case
    /// While stalls are suspected. Rare ones take long to be sure of, and a doubt fails the gate too.
    double budget_for_stalls_ms = 2 * budget_ms;
    std::optional<double> duration_ms;  // of each case's paired soak
    /// Its soaks stop once a regression is sure, and run experiments. A history wants them all alike.
    bool seeks_a_verdict = true;
    bool seeks_places = true;  // it goes on until the functions behind a change are known
    double search_ms = 0;  // for which a lone case that has not changed is sampled, to see one function grow
    Named<double> case_thresholds;
    /// The base named no cases, so sides that have their own are compared in all of them.
    bool keeps_usual_cases = false;
    std::vector<std::string> changed_settings;  // of backlash.toml
    /// Beside those of the testbed, that it takes to compare the same sides again.
    std::vector<std::string> flags;
};

/// The same for equal settings, on any machine.
std::string fingerprint_of(const BuildRecipe& recipe, const CompareSettings& settings);

/// The same where results can be pooled: for equal settings and `commits`, on one kind of machine.
std::string fingerprint_of(const BuildRecipe& recipe, const CompareSettings& settings,
                           const std::string& commits);

using Comparison = std::function<void(Recorder&, Progress&)>;

/// Finds the cases that the sides share, and gives what measures them. Throws InputError if the sides are of
/// kinds that cannot meet, or share no case.
Comparison prepare_comparison(const ResolvedSide& base, const ResolvedSide& changed,
                              const CompareSettings& settings, Progress& progress);

// The parts that a bisection and saved sides use too.

ComparePlan plan_in(const PairSource& source, CompareSettings settings, Progress& progress);

std::vector<std::string> passes_of_both(const PassesByCase& base, const PassesByCase& changed,
                                        const std::string& id);

/// Fills in the plan's cases, their thresholds and number of passes, and the cases of one side only.
void choose_cases(ComparePlan& plan, const PassesByCase& base, const PassesByCase& changed,
                  const CompareSettings& settings);

Comparison prepare_saved_comparison(const ResolvedSide& base, const ResolvedSide& changed,
                                    const CompareSettings& settings);

}  // namespace backlash::experiments
