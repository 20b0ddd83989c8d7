// A soak: what was trained, where the step's time goes, and how each series and signal moved.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/figures.hpp"
#include "base/text.hpp"
#include "reports/sections/sections.hpp"

namespace backlash::reports {
namespace {

std::string job_in_words(const Job& job) {
    if (job.model.empty()) return counted(job.cases.size(), "case") + ", looped forward and backward";
    return fmt::format("{} with {} at rate {:g}, batch {}{}, on {}", job.model, name_of(job.optimizer),
                       job.rate, job.vary_shapes ? fmt::format("{} to ", (job.batch + 1) / 2) : "", job.batch,
                       job.data == synthetic_data ? "synthetic data" : job.data);
}

std::string learning_in_words(const TrainingReport& training) {
    const auto loss = [](std::optional<double> value) { return value ? figure(*value) : "NaN"; };
    std::string text = fmt::format("the loss went from {} to {} in {} epochs", loss(training.first_loss),
                                   loss(training.last_loss), figure(training.epochs.value_or(0)));
    if (training.test_accuracy) text += fmt::format("; test accuracy {:.1f}%", *training.test_accuracy * 100);
    return text;
}

Facts training_facts(const TrainingReport& training) {
    std::vector<Fact> facts{{"job", job_in_words(training.job)}, {"step", duration(training.step_ms)}};
    if (training.samples_per_second) {
        facts.back().text += fmt::format(", or {:.0f} samples a second", *training.samples_per_second);
    }
    if (training.roofline_share) {
        facts.back().text +=
            fmt::format(", at {} of this machine's roofline", percent(*training.roofline_share));
    }
    if (const auto steps = training.steps_per_epoch) {
        facts.push_back({"epoch", fmt::format("{:.0f} steps, which take {}", std::ceil(*steps),
                                              clock_time(*steps * training.step_ms / 1000))});
        facts.push_back({"learning", learning_in_words(training)});
    }
    std::vector<std::string> shares;
    for (const Phase phase : {Phase::forward, Phase::backward, Phase::update}) {
        if (const double* share = training.phase_shares.find(name_of(phase))) {
            shares.push_back(name_of(phase) + " " + percent(*share));
        }
    }
    facts.push_back({"shares", fmt::format("{}, outside kernels {}", join(shares, ", "),
                                           percent(training.outside_kernels))});
    if (training.memory) {
        facts.push_back({"memory", growth_in_words(*training.memory)});
    }
    facts.push_back({"probes", fmt::format("with the controls, they took {} of the wall time",
                                           percent(training.probe_share))});
    return {facts};
}

const SeriesReport* series_of_part(const SoakResult& soak, const PartReport& part) {
    const auto found =
        std::ranges::find(soak.series, part.name + " " + part.pass.value_or(""), &SeriesReport::name);
    return found != soak.series.end() ? &*found : nullptr;
}

Table table_of_parts(const SoakResult& soak) {
    Table table{
        "",
        {{"part"}, {"pass"}, {"ms", true}, {"share", true}, {"roof", true}, {"implementation"}, {"shape"}},
        {{}}};
    for (const PartReport& part : soak.training.parts) {
        if (part.phase == Phase::creation && part.share < 0.001) continue;
        const SeriesReport* series = series_of_part(soak, part);
        std::string course;
        if (series != nullptr && series->ratio) {
            course = name_of(series->shape) +
                     (series->shape == SeriesShape::steady ? "" : " " + change_text(*series->ratio));
        }
        table.groups.front().rows.push_back(
            {{part.name, part.pass.value_or(part.phase < Phase::creation ? name_of(part.phase) : "-"),
              figure(part.ms), percent(part.share), part.roofline_share ? percent(*part.roofline_share) : "-",
              part.impl.value_or("-"), course}});
    }
    return table;
}

Table table_of_experiments(const TrainingReport& training) {
    Table table{"", {{"in turns with the late state"}, {"speed", true}, {"rounds", true}}, {{}}};
    for (const ExperimentReport& tried : training.experiments) {
        table.groups.front().rows.push_back(row_of_experiment(tried));
    }
    return table;
}

}  // namespace

Row row_of_experiment(const ExperimentReport& tried) {
    // Its turns hold the trimmed process against a fresh one.
    const std::string action = tried.what == Intervention::trim
                                   ? "a fresh process, after trimming the old one"
                                   : action_in_words(tried.what);
    const char* without = tried.dropped ? "failed" : "too few rounds";
    return {{action, tried.speedup ? with_bounds(*tried.speedup) : without, std::to_string(tried.rounds)}};
}

/// The layers' series come last, and are in the table of parts.
std::vector<SeriesReport> series_of_whole(const SoakResult& soak) {
    std::vector<SeriesReport> whole;
    for (const SeriesReport& series : soak.series) {
        const auto is_its_part = [&](const PartReport& part) {
            return series_of_part(soak, part) == &series;
        };
        if (std::ranges::any_of(soak.training.parts, is_its_part)) break;
        whole.push_back(series);
    }
    return whole;
}

void add_training(const SoakResult& soak, Blocks& blocks) {
    if (!soak.training.experiments.empty()) {
        blocks.emplace_back(Heading{"Experiments"});
        blocks.emplace_back(table_of_experiments(soak.training));
    }
    blocks.emplace_back(Heading{"Training"});
    blocks.emplace_back(training_facts(soak.training));
    blocks.emplace_back(Heading{"The step, part by part"});
    blocks.emplace_back(table_of_parts(soak));
    add_signals(soak.training.signals, blocks);
}

}  // namespace backlash::reports
