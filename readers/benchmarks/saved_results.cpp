#include "readers/benchmarks/saved_results.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "readers/input.hpp"
#include "records/samples/record.hpp"
#include "records/samples/shards.hpp"
#include "stats/descriptive.hpp"

namespace backlash::readers {
namespace {

void fail_cases_not_reached(const RunPlan& plan, SavedResults& results) {
    for (const PlannedCase& entry : plan.cases) {
        const auto is_it = [&](const auto& skip) { return skip.first == entry.id; };
        const bool was_skipped = entry.skipped || std::ranges::any_of(results.skipped, is_it);
        if (was_skipped || results.find(entry.id) != nullptr) continue;
        results[entry.id].failure = "its record was cut short";
    }
}

SavedResults from_run(const Record& record, const std::string& source) {
    const auto* plan = record.first<RunPlan>();
    check_one_machine(record, source);
    SavedResults results;
    if (const auto* context = record.first<Context>()) results.worker = context->worker;
    const auto planned = [&](std::size_t index) -> const PlannedCase& {
        if (index >= plan->cases.size()) throw InputError(source + " is damaged: it has samples of no case");
        return plan->cases[index];
    };
    for (const Measurement* measurement : record.all<Measurement>()) {
        const PlannedCase& entry = planned(measurement->index);
        results[entry.id].repeats = entry.repeats;
        for (const auto& [pass, details] : measurement->own.plan) {
            const Turns* turns = measurement->own.turns.find(pass);
            for (const double ms : turns != nullptr ? turns->ms : std::vector<double>{}) {
                results.add_sample(entry.id, pass, ms, details.impl);
            }
        }
    }
    for (const Omission* omission : record.all<Omission>()) {
        if (omission->error) results[planned(omission->index).id].failure = omission->error;
        if (omission->skipped) results.skipped.emplace_back(planned(omission->index).id, "");
    }
    if (const auto* end = record.first<End>(); end == nullptr || end->interrupted) {
        fail_cases_not_reached(*plan, results);
    }
    return results;
}

/// By its longest column; 0 if none has a unit.
double seconds_in(const LoggedSeries& series) {
    double step_ms = 0;
    for (const LoggedColumn& column : series.columns) {
        Series ms = column.values;
        std::erase_if(ms, std::not_fn(stats::is_a_time));
        if (column.is_timing() && column.is_in_ms && !ms.empty()) {
            step_ms = std::max(step_ms, stats::median(ms));
        }
    }
    return series.labels.empty() ? 0 : step_ms * (series.labels.back() - series.labels.front()) / 1000;
}

/// The id says what a figure is the time of, so that only like meets like.
void add_series(const LoggedSeries& series, SavedResults& results) {
    const double seconds = seconds_in(series);
    for (const LoggedColumn& column : series.columns) {
        if (!column.is_timing()) continue;
        const bool is_rate = column.quantity == Quantity::rate;
        const std::string name = fmt::format("{}{}{}{}", is_rate ? "1 / " : "", column.name,
                                             series.axis == "epoch" && !is_rate ? " by epoch" : "",
                                             series.is_evaluation ? " in evaluation" : "");
        std::string id = name;
        for (int run = 2; results.find(id) != nullptr; ++run) id = fmt::format("{}, run {}", name, run);
        for (const double ms : column.values) results.add_sample(id, timed::step, ms, "");
        results[id].seconds = seconds;
        results[id].rounding = column.rounding;
        if (!is_rate && !column.is_in_ms) {
            results.readings.push_back(
                fmt::format("'{}' has no unit, and is taken to be in ms", column.name));
        }
    }
}

SavedResults from_logged(const Reading& reading) {
    SavedResults results;
    results.is_of_one_run = true;
    if (!reading.series.empty()) results.readings = reading.source.readings;
    if (const auto& trace = reading.trace) {
        results.worker = {
            .library = {.name = "oneDNN", .version = trace->version.value_or(""), .isa = trace->isa},
            .threads = trace->threads};
    }
    for (const LoggedSeries& series : reading.series) add_series(series, results);
    for (const LoggedCase& layer : reading.cases) {
        for (const auto& [name, pass] : layer.passes) {
            // Beside a series, a case without executions only sums its columns up.
            if (pass.ms.empty() || (pass.executions == 0 && !reading.series.empty())) continue;
            const std::string id = layer.id_without_layout();
            for (const double ms : pass.ms) results.add_sample(id, name, ms, pass.impl);
            results[id].side.plan[name].layout = pass.layout;
            if (pass.executions > 0 && pass.executions <= 2) results[id].lone_ms[name] = pass.ms.front();
        }
    }
    return results;
}

/// What `watch` or `explain` read, or the steps of a soak.
Reading logs_in(const Record& record) {
    Reading reading;
    if (const auto* source = record.first<Source>()) reading.source = *source;
    if (const auto* trace = record.first<Trace>()) reading.trace = *trace;
    for (const LoggedCase* layer : record.all<LoggedCase>()) reading.cases.push_back(*layer);
    for (const LoggedSeries* series : record.all<LoggedSeries>()) reading.series.push_back(*series);
    LoggedColumn steps{.name = timed::step, .is_in_ms = true};
    for (const TrainingSample* sample : record.all<TrainingSample>()) {
        steps.values.push_back(sample->pace.step_ms);
    }
    if (!steps.values.empty()) reading.series.push_back({.columns = {steps}});
    return reading;
}

SavedResults from_record(const Record& record, const std::string& source) {
    const std::string& command = record.first<Header>()->command;
    if (command == "run" && record.first<RunPlan>() != nullptr) return from_run(record, source);
    SavedResults results = from_logged(logs_in(record));
    if (!results.ids().empty()) return results;
    throw InputError("{} is a record of `{}`{}", source, command,
                     is_one_of(command, {"run", "soak", "watch", "explain"})
                         ? " that holds no timing"
                         : "; only one of `run`, `soak`, `watch` or `explain` can be a side");
}

}  // namespace

SavedCase& SavedResults::operator[](const std::string& id) {
    const auto [place, is_new] = cases_.try_emplace(id);
    if (is_new) ids_.push_back(id);
    return place->second;
}

const SavedCase* SavedResults::find(const std::string& id) const {
    const auto place = cases_.find(id);
    return place != cases_.end() ? &place->second : nullptr;
}

void SavedResults::rename(const std::map<std::string, std::string>& new_ids) {
    for (std::string& id : ids_) {
        if (!new_ids.contains(id)) continue;
        auto node = cases_.extract(id);
        node.key() = id = new_ids.at(id);
        cases_.insert(std::move(node));
    }
}

void SavedResults::add_sample(const std::string& id, const std::string& pass, double ms,
                              const std::string& impl) {
    Samples& side = (*this)[id].side;
    // Tools write 0 or NaN for a run that did not happen.
    if (!(ms > 0) || !std::isfinite(ms)) return void(++untimed);
    side.plan[pass].impl = impl;
    side.turns[pass].add({{ms}});
}

SavedResults read_saved_results(const std::filesystem::path& file, const ReadOptions& options) {
    Reading reading = read_input(file, options);
    if (reading.lack) throw InputError("{} {}", reading.source.name, *reading.lack);
    if (reading.saved) return std::move(*reading.saved);
    if (reading.record && reading.cases.empty()) return from_record(*reading.record, file.string());
    return from_logged(reading);
}

CaseAndPass split_benchmark_name(const std::string& name) {
    std::vector<std::string> parts = split(name, '/');
    const auto pass = std::find_if(parts.begin() + 1, parts.end(), [](const std::string& part) {
        return is_one_of(part, {"fwd", "bwd_data", "bwd_weights", "bwd", "update"});
    });
    if (pass == parts.end()) return {name, "time"};
    const std::string found = std::move(*pass);
    parts.erase(pass);
    std::erase(parts, "manual_time");
    return {join(parts, "/"), found};
}

}  // namespace backlash::readers
