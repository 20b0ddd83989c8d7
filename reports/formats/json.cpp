#include "base/errors.hpp"
#include "base/json_codec.hpp"
#include "reports/formats/formats.hpp"
#include "reports/wording/wording.hpp"

namespace backlash::inline base::json {

template <>
struct Encoder<Evidence> {
    static Value encode(const Evidence& evidence) { return reports::in_words(evidence); }
};

template <>
struct Encoder<Observation> {
    static Value encode(const Observation& observation) { return reports::in_words({observation}); }
};

template <>
struct Encoder<seen::Unmatched> {
    static Value encode(const seen::Unmatched& difference) { return reports::in_words(difference); }
};

template <>
struct Encoder<Unjudged> {
    static Value encode(const Unjudged& unjudged) {
        Value object = encode_fields(unjudged);
        object["summary"] = reports::in_words(unjudged);
        return object;
    }
};

template <>
struct Encoder<Finding> {
    static Value encode(Finding finding) {
        for (Cause& cause : finding.causes) {
            if (cause.evidence.empty()) cause.evidence = finding.summary;
        }
        Value object = encode_fields(finding);
        if (const auto advice = reports::advice_for(finding)) object["advice"] = *advice;
        return object;
    }
};

template <>
struct Encoder<CompareResult> {
    static Value encode(const CompareResult& compared) {
        Value object = encode_fields(compared);
        for (const auto* rows : {&compared.drifts, &compared.parts}) {
            for (const PassChange& row : *rows) object["changes"].push_back(json::encode(row));
        }
        return object;
    }
};

template <>
struct Encoder<SeriesHistory> {
    static Value encode(const SeriesHistory& series) {
        Value object = encode_fields(series);
        object[series.metric == Metric::time ? "ms" : "value"] = series.value;
        return object;
    }
};

}  // namespace backlash::inline base

namespace backlash::reports {

std::string render_json(const Document& document, const RenderOptions& /*options*/) {
    const Report& report = document.report;
    json::Value object{
        {"format", report.format}, {"command", report.command}, {"summary", headline_of(report)}};
    const json::Value common = json::encode(report);
    for (const char* key : {"complete", "findings", "unresolved", "unjudged"}) object[key] = common[key];
    // Every command's report has these.
    for (const char* key : {"cases", "changes", "series", "replayed"}) object[key] = json::Value::array();
    if (report.command == "bisect") object["culprit"] = nullptr;
    if (const auto* bisected = report.as<BisectResult>()) object.update(json::encode(bisected->ends));
    if (const auto* watched = report.as<WatchResult>()) object.update(json::encode(watched->output));
    object.update(std::visit([](const auto& result) { return json::encode(result); }, report.result));
    object.update(common);
    return json::print(object, 2) + '\n';
}

std::string render_gbench(const Document& document, const RenderOptions& /*options*/) {
    const Report& report = document.report;
    if (report.shards && !report.shards->runs.empty() && !report.context.machine) {
        throw MeasurementError("this format names one machine, and the shards ran on several; use json");
    }
    json::Value context{{"date", report.context.started}, {"executable", "backlash " + report.command}};
    if (const auto& machine = report.context.machine) context["num_cpus"] = machine->cpus.size();
    json::Value rows = json::Value::array();
    const auto add = [&](const std::string& name, double ms, const std::string& label) -> json::Value& {
        // Wall time stands in for CPU time too, which readers expect and which spinning threads would
        // inflate.
        return rows.emplace_back(json::Value{{"name", name},
                                             {"run_name", name},
                                             {"run_type", "iteration"},
                                             {"repetitions", 1},
                                             {"repetition_index", 0},
                                             {"threads", 1},
                                             {"iterations", 1},
                                             {"real_time", ms},
                                             {"cpu_time", ms},
                                             {"time_unit", "ms"},
                                             {"label", label}});
    };
    for (const TimedPass& timed : timed_passes(report)) {
        add(timed.pass == "time" ? timed.id : timed.id + "/" + timed.pass, timed.ms, timed.impl);
    }
    for (const CaseReport& entry : cases_in(report)) {
        if (entry.error) {
            add(entry.id, 0, "").update({{"error_occurred", true}, {"error_message", *entry.error}});
        }
    }
    return json::print({{"context", context}, {"benchmarks", rows}}, 2) + '\n';
}

std::string render_case_list(const std::vector<PlannedCase>& cases) {
    return json::print({{"format", format_version}, {"command", "run"}, {"cases", json::encode(cases)}}, 2) +
           '\n';
}

}  // namespace backlash::reports
