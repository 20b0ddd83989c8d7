#include "records/shards.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "records/errors.hpp"
#include "records/figures.hpp"
#include "records/history/joined_series.hpp"

namespace backlash {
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
Contender as_on_any_node(const Contender& side) {
    Contender same{
        .kind = side.kind, .commit = side.commit, .environment = side.environment, .draft = side.draft};
    if (!side.commit) {
        same.build = side.build.value_or("") + side.worker.value_or(Hello{}).library.build_id.value_or("");
    }
    return same;
}

/// Empty if it ended before its plan.
std::string work_of(const Sitting& sitting) {
    if (sitting.shard->settings) return *sitting.shard->settings;
    for (const Entry& entry : sitting.entries) {
        if (std::holds_alternative<RunPlan>(entry) && sitting.context != nullptr) {
            return to_line(entry) + sitting.context->worker.library.version;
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

/// Remembers the first sitting that it is shown.
class SameWork {
public:
    bool admits(const Sitting& sitting) {
        if (sitting.shard == nullptr) return true;
        const std::string work = work_of(sitting);
        if (count_ == 0) count_ = sitting.shard->count;
        if (work_.empty()) work_ = work;
        return sitting.shard->count == count_ && (work.empty() || work == work_);
    }

private:
    std::size_t count_ = 0;
    std::string work_;
};

void copy_cases(const Sitting& sitting, const std::set<std::size_t>& cases, std::vector<Entry>& entries) {
    for (const Entry& entry : sitting.entries) {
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
            throw InputError(
                fmt::format("{} was not made with --shard, so it merges with no other record", name));
        }
        if (record.first<Header>()->command != first.first<Header>()->command ||
            !std::ranges::all_of(sittings_in(record), [&](const Sitting& one) { return same.admits(one); })) {
            throw InputError(
                fmt::format("{} and {} are not shards of one command: their cases, settings, sides or "
                            "numbers of shards differ",
                            first_name, name));
        }
    }
}

/// A case comes from the first sitting that finished it, or else from the first in which it failed.
std::map<std::size_t, const Sitting*> sources_of_cases(const std::vector<Sitting>& sittings) {
    std::map<std::size_t, const Sitting*> sources;
    for (const Sitting& sitting : sittings) {
        for (const std::size_t index : sitting.finished) sources.emplace(index, &sitting);
    }
    for (const Sitting& sitting : sittings) {
        for (const Entry& entry : sitting.entries) {
            if (const auto* omission = std::get_if<Omission>(&entry)) {
                sources.emplace(omission->index, &sitting);
            }
        }
    }
    return sources;
}

void merge_cases(const std::vector<Sitting>& sittings, Record& merged) {
    const auto sources = sources_of_cases(sittings);
    std::map<const Sitting*, std::set<std::size_t>> taken;
    for (const auto& [index, sitting] : sources) taken[sitting].insert(index);
    for (const Sitting& sitting : sittings) {
        if (taken.contains(&sitting) || (planned_cases(merged).empty() && !work_of(sitting).empty())) {
            copy_cases(sitting, taken[&sitting], merged.entries);
        }
    }

    const std::size_t count = sittings.front().shard->count;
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
    // After this line, so that they belong to no sitting, and a late shard can still fill them in.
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

std::vector<Sitting> sittings_in(const Record& record) {
    std::vector<Sitting> sittings;
    for (const Entry& entry : std::span(record.entries).subspan(1)) {
        if (std::holds_alternative<Merger>(entry)) break;
        const auto* shard = std::get_if<Shard>(&entry);
        if (shard != nullptr &&
            (shard->number < 1 || shard->number > shard->count || shard->count > Shard::most)) {
            throw InputError(
                fmt::format("the record is damaged: there is no shard {}/{}", shard->number, shard->count));
        }
        if (sittings.empty() || shard != nullptr) {
            sittings.push_back({.shard = shard, .entries = {&entry, 0}});
        }
        Sitting& sitting = sittings.back();
        sitting.entries = {sitting.entries.data(), sitting.entries.size() + 1};
        if (const auto* context = std::get_if<Context>(&entry)) sitting.context = context;
        if (const auto* limits = std::get_if<Limits>(&entry)) sitting.limits = limits;
        if (const auto* end = std::get_if<CaseEnd>(&entry)) sitting.finished.insert(end->index);
    }
    return sittings;
}

std::vector<std::size_t> cases_left(const Record& record) {
    const std::vector<Sitting> sittings = sittings_in(record);
    const Shard own = sittings.back().shard != nullptr ? *sittings.back().shard : Shard{};
    SameWork same;
    std::set<std::size_t> finished;
    for (const Sitting& sitting : sittings) {
        if (!same.admits(sitting) || (sitting.shard != nullptr && sitting.shard->number != own.number)) {
            throw InputError(
                "the earlier record is of another shard, or of other cases, settings or sides; "
                "leave out --resume");
        }
        finished.insert(sitting.finished.begin(), sitting.finished.end());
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
    for (const Sitting& sitting : sittings_in(record)) {
        if (sitting.shard != nullptr && !sitting.finished.empty()) {
            copy_cases(sitting, sitting.finished, entries);
        }
    }
    return entries;
}

Record merge_shards(const Named<Record>& by_name) {
    check_kinship(by_name);
    std::vector<Sitting> sittings;
    Header header = *by_name.begin()->second.first<Header>();
    End end;
    for (const auto& [name, record] : by_name) {
        std::ranges::move(sittings_in(record), std::back_inserter(sittings));
        header.started = std::min(header.started, record.first<Header>()->started);
        if (const auto* own = record.first<End>()) end.seconds += own->seconds;
    }
    if (sittings.empty()) throw MeasurementError("no shard got as far as its first case");

    Record merged{{header}};
    if (header.command == "history") {
        merge_histories(by_name, sittings.front().shard->count, merged);
    } else {
        merge_cases(sittings, merged);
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

}  // namespace backlash
