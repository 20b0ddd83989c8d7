#include "records/samples/shards.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/errors.hpp"
#include "base/figures.hpp"
#include "records/samples/joined_series.hpp"

namespace backlash::inline records {
namespace {

std::optional<std::size_t> case_of(const Entry& entry) {
    return std::visit(
        [](const auto& line) -> std::optional<std::size_t> {
            if constexpr (requires { line.index; }) return line.index;
            return std::nullopt;
        },
        entry);
}

const std::vector<PlannedCase>& planned_cases(const Record& record) {
    static const std::vector<PlannedCase> none;
    if (const auto* plan = record.first<RunPlan>()) return plan->cases;
    if (const auto* plan = record.first<ComparePlan>()) return plan->cases;
    return none;
}

/// Without what may differ between nodes: paths, threads, and the bytes of their own builds.
SideInfo as_on_any_node(const SideInfo& side) {
    SideInfo same{.kind = side.kind,
                  .commit = side.commit,
                  .environment = side.environment,
                  .draft = side.draft,
                  .build_variables = side.build_variables};
    if (!side.commit) {
        same.build = side.build.value_or("") + side.worker.value_or(Hello{}).library.build_id.value_or("");
    }
    return same;
}

/// Empty if it ended before its plan.
std::string work_of(const RecordPart& part) {
    if (part.shard->settings) return *part.shard->settings;
    for (const Entry& entry : part.entries) {
        if (std::holds_alternative<RunPlan>(entry) && part.context != nullptr) {
            return to_line(entry) + part.context->worker.library.version;
        }
        if (const auto* theirs = std::get_if<ComparePlan>(&entry)) {
            ComparePlan plan = *theirs;
            plan.base = as_on_any_node(plan.base);
            plan.new_ = as_on_any_node(plan.new_);
            return to_line(plan);
        }
    }
    return "";
}

/// Remembers the first part that it is shown.
class SameWork {
public:
    bool admits(const RecordPart& part) {
        if (part.shard == nullptr) return true;
        const std::string work = work_of(part);
        if (count_ == 0) count_ = part.shard->count;
        if (work_.empty()) work_ = work;
        return part.shard->count == count_ && (work.empty() || work == work_);
    }

private:
    std::size_t count_ = 0;
    std::string work_;
};

void copy_cases(const RecordPart& part, const std::set<std::size_t>& cases, std::vector<Entry>& entries) {
    for (const Entry& entry : part.entries) {
        const std::optional<std::size_t> index = case_of(entry);
        if (index ? cases.contains(*index) : !std::holds_alternative<End>(entry)) entries.push_back(entry);
    }
}

void check_kinship(const Named<Record>& by_name) {
    const auto& [first_name, first] = *by_name.begin();
    SameWork same;
    for (const auto& [name, record] : by_name) {
        // One that was killed at its start has only its header.
        if (record.entries.size() > 1 && !std::holds_alternative<Shard>(record.entries[1])) {
            throw InputError("{} was not made with --shard, so it merges with no other record", name);
        }
        if (record.first<Header>()->command != first.first<Header>()->command ||
            !std::ranges::all_of(record_parts(record),
                                 [&](const RecordPart& one) { return same.admits(one); })) {
            throw InputError(
                "{} and {} are not shards of one command: their cases, settings, sides or "
                "numbers of shards differ",
                first_name, name);
        }
    }
}

/// A case comes from the first part that finished it, or else from the first in which it failed.
std::map<std::size_t, const RecordPart*> sources_of_cases(const std::vector<RecordPart>& parts) {
    std::map<std::size_t, const RecordPart*> sources;
    for (const RecordPart& part : parts) {
        for (const std::size_t index : part.finished) sources.emplace(index, &part);
    }
    for (const RecordPart& part : parts) {
        for (const Entry& entry : part.entries) {
            if (const auto* omission = std::get_if<Omission>(&entry)) {
                sources.emplace(omission->index, &part);
            }
        }
    }
    return sources;
}

void merge_cases(const std::vector<RecordPart>& parts, Record& merged) {
    const auto sources = sources_of_cases(parts);
    std::map<const RecordPart*, std::set<std::size_t>> taken;
    for (const auto& [index, part] : sources) taken[part].insert(index);
    for (const RecordPart& part : parts) {
        if (taken.contains(&part) || (planned_cases(merged).empty() && !work_of(part).empty())) {
            copy_cases(part, taken[&part], merged.entries);
        }
    }

    const std::size_t count = parts.front().shard->count;
    const std::vector<PlannedCase> cases = planned_cases(merged);
    if (cases.empty()) throw MeasurementError("no shard got as far as its first case");
    std::set<std::size_t> lacking;
    std::vector<Omission> omissions;
    for (std::size_t index = 0; index < cases.size(); ++index) {
        if (sources.contains(index) || cases[index].skipped) continue;
        const std::size_t number = Shard::number_for(index, count);
        lacking.insert(number);
        omissions.push_back(
            {.index = index,
             .error = fmt::format("shard {}/{} is missing or did not finish", number, count)});
    }
    // After this line, so that they belong to no part, and a late shard can still fill them in.
    merged.entries.emplace_back(Merger{count, {lacking.begin(), lacking.end()}});
    merged.entries.insert(merged.entries.end(), omissions.begin(), omissions.end());
}

void merge_histories(const Named<Record>& by_name, std::size_t count, Record& merged) {
    std::set<std::size_t> lacking;
    for (std::size_t number = 1; number <= count; ++number) lacking.insert(number);
    std::vector<const Record*> whole;
    for (const auto& [name, record] : by_name) {
        if (record.first<HistoryPlan>() == nullptr || record.first<End>() == nullptr) continue;
        lacking.erase(record.first<Shard>()->number);
        whole.push_back(&record);
    }
    for (Entry& entry : join_histories(whole)) merged.entries.push_back(std::move(entry));
    merged.entries.emplace_back(Merger{count, {lacking.begin(), lacking.end()}});
}

}  // namespace

std::vector<RecordPart> record_parts(const Record& record) {
    std::vector<RecordPart> parts;
    for (const Entry& entry : std::span(record.entries).subspan(1)) {
        if (std::holds_alternative<Merger>(entry)) break;
        const auto* shard = std::get_if<Shard>(&entry);
        if (shard != nullptr &&
            (shard->number < 1 || shard->number > shard->count || shard->count > Shard::most)) {
            throw InputError("the record is damaged: there is no shard {}/{}", shard->number, shard->count);
        }
        if (parts.empty() || shard != nullptr) {
            parts.push_back({.shard = shard, .entries = {&entry, 0}});
        }
        RecordPart& part = parts.back();
        part.entries = {part.entries.data(), part.entries.size() + 1};
        if (const auto* context = std::get_if<Context>(&entry)) part.context = context;
        if (const auto* limits = std::get_if<Limits>(&entry)) part.limits = limits;
        if (const auto* end = std::get_if<CaseEnd>(&entry)) part.finished.insert(end->index);
    }
    return parts;
}

std::vector<std::size_t> cases_left(const Record& record) {
    const std::vector<RecordPart> parts = record_parts(record);
    const Shard own = parts.back().shard != nullptr ? *parts.back().shard : Shard{};
    SameWork same;
    std::set<std::size_t> finished;
    for (const RecordPart& part : parts) {
        if (!same.admits(part) || (part.shard != nullptr && part.shard->number != own.number)) {
            throw InputError(
                "the earlier record is of another shard, or of other cases, settings or sides; "
                "leave out --resume");
        }
        finished.insert(part.finished.begin(), part.finished.end());
    }
    std::vector<std::size_t> left;
    const std::vector<PlannedCase>& cases = planned_cases(record);
    for (std::size_t index = 0; index < cases.size(); ++index) {
        if (own.holds(index) && !cases[index].skipped && !finished.contains(index)) left.push_back(index);
    }
    return left;
}

std::vector<Entry> finished_work(const Record& record) {
    std::vector<Entry> entries;
    for (const RecordPart& part : record_parts(record)) {
        if (part.shard != nullptr && !part.finished.empty()) {
            copy_cases(part, part.finished, entries);
        }
    }
    return entries;
}

Record merge_shards(const Named<Record>& by_name) {
    check_kinship(by_name);
    std::vector<RecordPart> parts;
    Header header = *by_name.begin()->second.first<Header>();
    End end;
    for (const auto& [name, record] : by_name) {
        std::ranges::move(record_parts(record), std::back_inserter(parts));
        header.started = std::min(header.started, record.first<Header>()->started);
        if (const auto* own = record.first<End>()) end.seconds += own->seconds;
    }
    if (parts.empty()) throw MeasurementError("no shard got as far as its first case");

    Record merged{{header}};
    if (header.command == "history") {
        merge_histories(by_name, parts.front().shard->count, merged);
    } else {
        merge_cases(parts, merged);
    }
    end.interrupted = !merged.first<Merger>()->missing.empty();
    merged.entries.emplace_back(end);
    return merged;
}

bool has_several_machines(const Record& record) {
    std::set<std::string> names;
    for (const Context* context : record.all<Context>()) names.insert(machine_name(*context));
    return names.size() > 1;
}

void check_one_machine(const Record& record, const std::string& source) {
    if (!has_several_machines(record)) return;
    throw InputError(source +
                     " has shards from different machines, which cannot be pooled; use their own records");
}

std::string machine_name(const Context& context) {
    // A Google Benchmark program chooses its own threads among the CPUs.
    const std::size_t threads =
        context.threads > 0 ? static_cast<std::size_t>(context.threads) : context.machine.cpus.size();
    return fmt::format("{}, {}", context.machine.processor, counted(threads, "thread"));
}

}  // namespace backlash::inline records
