#include "cli/options/sharding.hpp"

#include <boost/program_options/parsers.hpp>
#include <fmt/core.h>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "cli/measuring.hpp"
#include "cli/terminal.hpp"
#include "experiments/process/interruption.hpp"
#include "experiments/slurm/sharded_records.hpp"

namespace backlash::cli {
namespace {

constexpr std::size_t usual_shards = 8;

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
        throw InputError("--sbatch takes options such as --partition=cpu, not '{}'", options.front());
    }
    return options;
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
        throw InputError("--shard takes K/N, with K from 1 to N and N up to {}, such as 2/8, not '{}'",
                         Shard::most, arguments.text("shard"));
    }
    return Shard{static_cast<std::size_t>(number), static_cast<std::size_t>(count), experiments::this_node()};
}

bool wants_slurm(const Arguments& arguments) {
    const bool is_slurm = arguments.choice("executor", {"local", "slurm"}) == "slurm";
    if (read_shard(arguments) && is_slurm) {
        throw InputError(
            "--executor slurm runs all the shards; leave out --shard, or give their number with --shards");
    }
    for (const std::string flag : {"shards", "sbatch"}) {
        if (!is_slurm && arguments.has(flag)) throw InputError("--{} needs --executor slurm", flag);
    }
    return is_slurm;
}

experiments::SlurmRun open_slurm_run(const experiments::ShardedCommand& command, const Arguments& arguments,
                                     experiments::Progress& progress) {
    const auto shards = static_cast<std::size_t>(arguments.count("shards").value_or(usual_shards));
    if (shards > Shard::most) throw InputError("--shards can be {} at most", Shard::most);
    return {command,
            {arguments.positional(), measuring_flags(arguments), shards, read_sbatch_options(arguments)},
            progress};
}

int measure_on_slurm(const experiments::ShardedCommand& command, const Arguments& arguments,
                     const Output& output) {
    std::optional<ProgressLine> progress(std::in_place);
    const experiments::SlurmRun slurm_run = open_slurm_run(command, arguments, *progress);
    experiments::catch_interruptions();
    Recorder recorder(arguments.text("record"), command.name);
    experiments::record_on_slurm(slurm_run, recorder, *progress);
    progress.reset();
    const int status = report_from(recorder, output);
    experiments::throw_if_interrupted();
    return status;
}

}  // namespace backlash::cli
