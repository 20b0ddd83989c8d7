#include "readers/benchmarks/saved_results.hpp"

#include <algorithm>
#include <cmath>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "readers/input.hpp"
#include "records/samples/record.hpp"
#include "records/samples/shards.hpp"

namespace backlash::readers {
namespace {

SavedResults from_record(const Record& record, const std::string& source) {
    const auto* plan = record.first<RunPlan>();
    if (plan == nullptr) {
        throw InputError("{} is a record of `{}`; only one of `run` can be a side", source,
                         record.first<Header>()->command);
    }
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
    }
    return results;
}

SavedResults from_logged(const Reading& reading) {
    SavedResults results;
    results.is_of_one_run = true;
    if (const auto& trace = reading.trace) {
        results.worker = {
            .library = {.name = "oneDNN", .version = trace->version.value_or(""), .isa = trace->isa},
            .threads = trace->threads};
    }
    for (const LoggedCase& layer : reading.cases) {
        for (const auto& [name, pass] : layer.passes) {
            for (const double ms : pass.ms) {
                results.add_sample(layer.id_without_layout(), name, ms, pass.impl);
            }
            if (!pass.ms.empty()) results[layer.id_without_layout()].side.plan[name].layout = pass.layout;
        }
    }
    return results;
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

void SavedResults::add_sample(const std::string& id, const std::string& pass, double ms,
                              const std::string& impl) {
    Samples& side = (*this)[id].side;
    // Tools write 0 or NaN for a run that did not happen.
    if (!(ms > 0) || !std::isfinite(ms)) return;
    side.plan[pass].impl = impl;
    side.turns[pass].add({{ms}});
}

SavedResults read_saved_results(const std::filesystem::path& file) {
    Reading reading = read_input(file);
    if (reading.record) return from_record(*reading.record, file.string());
    if (reading.saved) return std::move(*reading.saved);
    if (!reading.cases.empty()) return from_logged(reading);
    throw InputError(
        "{} is not a backlash record, Google Benchmark JSON, benchdnn output, a verbose log or a "
        "table of passes, and is not executable; for a worker, run chmod +x on it",
        file.string());
}

CaseAndPass split_benchmark_name(const std::string& name) {
    std::vector<std::string> parts = split(name, '/');
    const auto pass = std::find_if(parts.begin() + 1, parts.end(), [](const std::string& part) {
        return is_one_of(part, {"fwd", "bwd_data", "bwd_weights", "bwd", "update"});
    });
    if (pass == parts.end()) return {name, "time"};
    const std::string found = *pass;
    parts.erase(pass);
    std::erase(parts, "manual_time");
    return {join(parts, "/"), found};
}

}  // namespace backlash::readers
