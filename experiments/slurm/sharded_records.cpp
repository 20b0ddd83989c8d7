#include "experiments/slurm/sharded_records.hpp"

#include "base/errors.hpp"
#include "base/text.hpp"
#include "experiments/process/interruption.hpp"
#include "records/samples/shards.hpp"

namespace backlash::experiments {
namespace {

/// Nothing if the shard has yet to write it.
std::optional<Record> record_of_shard(const SlurmRun& slurm_run, std::size_t shard) {
    const std::filesystem::path file = slurm_run.file_of(shard, "jsonl");
    const std::string text = try_read(file).value_or("");
    return contains(text, "\n") ? std::optional(parse_record(text, file.string())) : std::nullopt;
}

Record merged_record(const SlurmRun& slurm_run) {
    Named<Record> records;
    for (std::size_t shard = 1; shard <= slurm_run.shards(); ++shard) {
        if (auto record = record_of_shard(slurm_run, shard)) {
            records[slurm_run.file_of(shard, "jsonl").string()] = std::move(*record);
        }
    }
    if (records.empty()) {
        throw_if_interrupted();
        throw MeasurementError(
            "no shard began to measure; check that the nodes see this folder and backlash");
    }
    try {
        return merge_shards(records);
    } catch (const InputError& error) {
        throw InputError("{}; to measure afresh, remove {}", error.what(), slurm_run.folder().string());
    }
}

}  // namespace

void record_on_slurm(const SlurmRun& slurm_run, Recorder& recorder, Progress& progress) {
    const auto flags = [&](std::size_t shard) {
        return std::vector<std::string>{"--resume", "--record=" + slurm_run.file_of(shard, "jsonl").string()};
    };
    const auto finished = [&](std::size_t shard) {
        return record_of_shard(slurm_run, shard).value_or(Record{}).all<CaseEnd>().size();
    };
    const auto has_nothing_left = [&](std::size_t shard) {
        const std::optional<Record> record = record_of_shard(slurm_run, shard);
        return record && record->first<End>() != nullptr && cases_left(*record).empty();
    };
    bool is_whole = false;
    try {
        try {
            is_whole = slurm_run.carry_out({flags, finished, has_nothing_left}, progress);
        } catch (const Interrupted&) {
            progress.note("The same command goes on from here.");
        }
        recorder.add_all(merged_record(slurm_run));
    } catch (...) {
        recorder.discard();
        throw;
    }
    if (is_whole && !recorder.failure()) slurm_run.clean_up();
}

}  // namespace backlash::experiments
