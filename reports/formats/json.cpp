#include "base/errors.hpp"
#include "base/json_codec.hpp"
#include "reports/formats/formats.hpp"

namespace backlash::reports {

std::string render_json(const Document& document, const RenderOptions& /*options*/) {
    json::Value report = json::encode(document.report);
    if (document.report.command == "bisect" && !document.report.culprit) report["culprit"] = nullptr;
    return json::print(report, 2) + '\n';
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
    for (const CaseReport& entry : report.cases) {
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
