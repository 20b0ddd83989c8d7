#include "analyzers/analysis.hpp"
#include "analyzers/drift/memory_finding.hpp"
#include "analyzers/drift/soak/soaked_job.hpp"

namespace backlash::analyzers {

void analyse_soak(const Record& record, Report& report) {
    const auto* failure = record.first<Omission>();
    const auto error = failure != nullptr ? failure->error : std::nullopt;
    if (record.first<SoakPlan>() == nullptr || record.first<TrainingSample>() == nullptr) {
        report.result = NoResult{error};
        return;
    }
    const SoakedJob job(record);
    SoakResult& result = report.result.emplace<SoakResult>(describe_soak(job, record));
    result.training.error = error;

    const std::vector<Finding> of_setting = std::exchange(report.findings, {});
    judge_slowdown(job, result.series, report);
    std::optional<double> bytes_left = report.context.machine.value_or(Machine{}).available_bytes;
    if (bytes_left) *bytes_left -= job.stretches.back()->allocator.resident_bytes.value_or(0);
    if (auto finding = memory_finding(job.symptoms, record.first<MemoryTrial>(), bytes_left)) {
        report.findings.push_back(std::move(*finding));
    }
    add_training_notes(job, report);
    report.findings.insert(report.findings.end(), of_setting.begin(), of_setting.end());
}

}  // namespace backlash::analyzers
