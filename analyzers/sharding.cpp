#include "analyzers/sharding.hpp"

#include "records/samples/shards.hpp"

namespace backlash::analyzers {

void describe_shards(const Record& record, Report& report) {
    const auto* first = record.first<Shard>();
    const auto* merger = record.first<Merger>();
    if (first == nullptr && merger == nullptr) return;
    ShardsReport& shards = report.shards.emplace();
    if (merger != nullptr) {
        shards = {.count = merger->count, .missing = merger->missing};
    } else {
        shards = {.count = first->count, .only = first->number};
    }
    for (const RecordPart& part : record_parts(record)) {
        if (part.shard == nullptr || part.context == nullptr) continue;
        shards.runs.push_back(
            {part.shard->number, part.shard->host, machine_name(*part.context), part.finished.size()});
    }
    if (!has_several_machines(record)) return;
    report.context = {report.context.version, report.context.started, report.context.seconds};
    report.findings.push_back({.summary = {seen::SettingRemark::several_machines}});
}

void assign_cases(const Record& record, const Report& report, std::vector<CaseReport>& cases) {
    if (!report.shards) return;
    for (const RecordPart& part : record_parts(record)) {
        if (part.context == nullptr) continue;
        for (const std::size_t index : part.finished) {
            cases.at(index).machine = machine_name(*part.context);
        }
    }
    if (!report.shards->only) return;
    std::vector<CaseReport> own;
    for (std::size_t index = 0; index < cases.size(); ++index) {
        if (record.first<Shard>()->holds(index)) own.push_back(std::move(cases[index]));
    }
    cases = std::move(own);
}

bool is_of_one_piece(const Record& record) {
    return (record.first<Shard>() == nullptr || record.first<Merger>() != nullptr) &&
           !has_several_machines(record);
}

}  // namespace backlash::analyzers
