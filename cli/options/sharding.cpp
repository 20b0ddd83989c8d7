#include "cli/options/sharding.hpp"

#include <boost/program_options/parsers.hpp>
#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <cstdlib>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "cli/measuring.hpp"
#include "cli/terminal.hpp"
#include "experiments/process/interruption.hpp"
#include "records/samples/shards.hpp"

namespace backlash::cli {
namespace {

constexpr std::size_t usual_shards = 8;

std::string this_host() {
    if (const char* node = std::getenv("SLURMD_NODENAME")) return node;
    std::array<char, 256> name{};
    gethostname(name.data(), name.size() - 1);
    return name.data();
}

/// Those that say what is measured, and not where, or what becomes of it.
std::vector<std::string> measuring_flags(const Arguments& arguments) {
    return arguments.typed_flags_but(
        {"executor", "shards", "sbatch", "record", "db", "format", "output", "charts", "fail-on"});
}

std::vector<std::string> read_sbatch_options(const Arguments& arguments) {
    std::vector<std::string> options;
    for (const std::string& given : arguments.all("sbatch")) {
        // No character escapes, since a backslash means something else to sbatch.
        for (const std::string& word : boost::program_options::split_unix(given, " \t", "'\"", "")) {
            options.push_back(word);
        }
    }
    if (!options.empty() && !options.front().starts_with('-')) {
        throw InputError(
            fmt::format("--sbatch takes options such as --partition=cpu, not '{}'", options.front()));
    }
    return options;
}

/// Nothing if the shard has yet to write it.
std::optional<Record> record_of_shard(const experiments::SlurmRun& slurm_run, std::size_t shard) {
    const std::filesystem::path file = slurm_run.file_of(shard, "jsonl");
    const std::string text = try_read(file).value_or("");
    return contains(text, "\n") ? std::optional(parse_record(text, file.string())) : std::nullopt;
}

std::size_t cases_finished(const experiments::SlurmRun& slurm_run, std::size_t shard) {
    const std::optional<Record> record = record_of_shard(slurm_run, shard);
    return record ? record->all<CaseEnd>().size() : 0;
}

Record merge_slurm_run(const experiments::SlurmRun& slurm_run) {
    Named<Record> records;
    for (std::size_t shard = 1; shard <= slurm_run.shards(); ++shard) {
        if (auto record = record_of_shard(slurm_run, shard)) {
            records[slurm_run.file_of(shard, "jsonl").string()] = std::move(*record);
        }
    }
    if (records.empty()) {
        experiments::throw_if_interrupted();
        throw MeasurementError(
            "no shard began to measure; check that the nodes see this folder and backlash");
    }
    try {
        return merge_shards(records);
    } catch (const InputError& error) {
        throw InputError(fmt::format("{}; to measure afresh, remove {}", error.what(),
                                     slurm_run.file_of(1, "jsonl").parent_path().string()));
    }
}

}  // namespace

std::vector<Option> with_sharding_options(std::vector<Option> own) {
    own.insert(own.end(),
               {{"shard", "K/N", "do the Kth of N parts; backlash report merges their records"},
                {"resume", "", "with --shard and --record, keep what that record has finished"},
                {"executor", "local|slurm", "with slurm, run the parts as a job array and merge them", false,
                 "local"},
                {"shards", "N", fmt::format("how many parts Slurm gets (default: up to {})", usual_shards)},
                {"sbatch", "OPTIONS", "passed on to sbatch; can be given several times", true}});
    return own;
}

std::optional<Shard> read_shard(const Arguments& arguments) {
    if (arguments.has("resume") && !(arguments.has("shard") && arguments.has("record"))) {
        throw InputError("--resume needs --shard, and --record with the record to go on from");
    }
    if (!arguments.has("shard")) return std::nullopt;
    const std::vector<std::string> parts = split(arguments.text("shard"), '/');
    const std::int64_t number = to_integer(parts.front()).value_or(0);
    const std::int64_t count = to_integer(parts.back()).value_or(0);
    if (parts.size() != 2 || number < 1 || number > count || std::cmp_greater(count, Shard::most)) {
        throw InputError(
            fmt::format("--shard takes K/N, with K from 1 to N and N up to {}, such as 2/8, not '{}'",
                        Shard::most, arguments.text("shard")));
    }
    return Shard{static_cast<std::size_t>(number), static_cast<std::size_t>(count), this_host()};
}

bool wants_slurm(const Arguments& arguments) {
    const bool is_slurm = arguments.choice("executor", {"local", "slurm"}) == "slurm";
    if (read_shard(arguments) && is_slurm) {
        throw InputError(
            "--executor slurm runs all the shards; leave out --shard, or give their number with --shards");
    }
    for (const std::string flag : {"shards", "sbatch"}) {
        if (!is_slurm && arguments.has(flag)) {
            throw InputError(fmt::format("--{} needs --executor slurm", flag));
        }
    }
    return is_slurm;
}

experiments::SlurmRun open_slurm_run(const SharedCommand& command, const Arguments& arguments,
                                     experiments::Progress& progress) {
    const auto wanted = static_cast<std::size_t>(arguments.count("shards").value_or(usual_shards));
    if (wanted > Shard::most) throw InputError(fmt::format("--shards can be {} at most", Shard::most));
    const std::string typed =
        command.name + shell_line(arguments.positional()) + shell_line(measuring_flags(arguments));
    const std::size_t shards = std::min(wanted, command.pieces.value_or(wanted));
    const std::string inputs =
        fmt::format("{} {} {} {}", BACKLASH_VERSION, shards, shell_line(command.positional), command.inputs);
    return {typed, inputs, shards, read_sbatch_options(arguments), progress};
}

std::vector<std::string> arguments_of_shard(const SharedCommand& command, const Arguments& arguments,
                                            Shard shard, const std::vector<std::string>& flags) {
    const std::vector<std::string> own{fmt::format("--shard={}/{}", shard.number, shard.count),
                                       "--fail-on=none", "--"};
    std::vector<std::string> all = words(command.name);
    for (const auto& part : {measuring_flags(arguments), flags, own, command.positional}) {
        all.insert(all.end(), part.begin(), part.end());
    }
    return all;
}

int measure_on_slurm(const SharedCommand& command, const Arguments& arguments, const Output& output) {
    std::optional<ProgressLine> progress(std::in_place);
    const experiments::SlurmRun slurm_run = open_slurm_run(command, arguments, *progress);
    const experiments::SlurmRun::Work work{
        .arguments =
            [&](std::size_t shard) {
                return arguments_of_shard(
                    command, arguments, {shard, slurm_run.shards()},
                    {"--resume", "--record=" + slurm_run.file_of(shard, "jsonl").string()});
            },
        .finished = [&](std::size_t shard) { return cases_finished(slurm_run, shard); }};

    output.protect(arguments.text("record"));
    experiments::catch_interruptions();
    Recorder recorder(arguments.text("record"), command.name);
    bool is_whole = false;
    try {
        try {
            is_whole = slurm_run.carry_out(work, *progress);
        } catch (const experiments::Interrupted&) {
            progress->note("The same command goes on from here.");
        }
        progress.reset();
        recorder.add_all(merge_slurm_run(slurm_run));
    } catch (...) {
        recorder.discard();
        throw;
    }
    if (is_whole && !recorder.failure()) slurm_run.dissolve();
    const int status = report_from(recorder, output);
    experiments::throw_if_interrupted();
    return status;
}

}  // namespace backlash::cli
