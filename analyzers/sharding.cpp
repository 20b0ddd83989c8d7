#include "analyzers/sharding.hpp"

#include <fmt/core.h>

#include "base/figures.hpp"
#include "base/text.hpp"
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
    report.findings.push_back(
        {.summary = "the shards ran on different machines, so times of different cases are not comparable, "
                    "and are not added up",
         .advice = "keep to one kind of node, as with --sbatch=--constraint=NAME"});
}

void assign_cases(const Record& record, Report& report) {
    if (!report.shards) return;
    for (const RecordPart& part : record_parts(record)) {
        if (part.context == nullptr) continue;
        for (const std::size_t index : part.finished) {
            report.cases.at(index).machine = machine_name(*part.context);
        }
    }
    if (!report.shards->only) return;
    std::vector<CaseReport> own;
    for (std::size_t index = 0; index < report.cases.size(); ++index) {
        if (record.first<Shard>()->holds(index)) own.push_back(std::move(report.cases[index]));
    }
    report.cases = std::move(own);
}

bool is_of_one_piece(const Record& record) {
    return (record.first<Shard>() == nullptr || record.first<Merger>() != nullptr) &&
           !has_several_machines(record);
}

std::string shards_in_words(const Report& report) {
    if (!report.shards) return "";
    const ShardsReport& shards = *report.shards;
    if (shards.only) return fmt::format("; this is shard {}/{} alone", *shards.only, shards.count);
    if (shards.missing.empty()) return "";
    constexpr std::size_t most_named = 5;
    if (shards.missing.size() > most_named) {
        return fmt::format("; {} of {} shards are missing", shards.missing.size(), shards.count);
    }
    std::vector<std::string> names;
    for (const std::size_t number : shards.missing) {
        names.push_back(fmt::format("{}/{}", number, shards.count));
    }
    return fmt::format("; {} {} {} missing", names.size() == 1 ? "shard" : "shards", listed(names),
                       names.size() == 1 ? "is" : "are");
}

}  // namespace backlash::analyzers
