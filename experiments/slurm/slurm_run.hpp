#pragma once

#include <functional>

#include "base/files.hpp"
#include "experiments/progress.hpp"
#include "experiments/slurm/scheduler.hpp"

namespace backlash::experiments {

/// A command as its shards get it.
struct ShardedCommand {
    std::string name;
    std::vector<std::string> positional;  // with commits for names, which could move while a shard waits
    std::optional<std::size_t> pieces;    // its cases or commits, where that is known
    std::string inputs;                   // what its files hold
};

/// What the user typed.
struct SlurmOptions {
    std::vector<std::string> positional;
    std::vector<std::string> flags;  // those that say what is measured
    std::size_t most_shards = 1;
    std::vector<std::string> sbatch;
};

/// The shards of one command as Slurm jobs. All that is known of them is in Slurm's queue and in a folder
/// that the nodes share, so the same command can take over at any time.
class SlurmRun {
public:
    /// It takes over what the same command left, unless its inputs have changed since. Throws InputError
    /// if that command is under way.
    SlurmRun(ShardedCommand command, const SlurmOptions& options, Progress& progress);

    const std::filesystem::path& folder() const { return folder_; }
    std::filesystem::path file_of(std::size_t shard, const std::string& extension) const;
    std::size_t shards() const { return shards_; }

    struct Work {
        /// Beside those of the command. A shard that is run again must go on from what it left.
        std::function<std::vector<std::string>(std::size_t shard)> flags;
        /// How many cases or commits a shard has finished.
        std::function<std::size_t(std::size_t shard)> finished;
        /// Whether it left nothing undone. Its status may still say that it could not judge.
        std::function<bool(std::size_t shard)> is_whole = [](std::size_t) { return false; };
    };

    /// Returns when each shard has succeeded, or has failed three times in a row without finishing anything;
    /// true if all succeeded. Throws InputError if a shard refuses its input. Whatever it throws, it cancels
    /// the jobs first, unless the terminal hung up or Slurm does not answer.
    bool carry_out(const Work& work, Progress& progress) const;

    enum class Logs { go, stay };

    /// Once its results are safe elsewhere, so that the same command measures afresh.
    void clean_up(Logs logs = Logs::go) const;

private:
    struct ShardState {
        std::size_t finished = 0;
        int idle_tries = 0;
        bool was_submitted = false;
    };

    void remove_files(const std::vector<std::string>& extensions_kept) const;
    void write_script(const Work& work) const;
    std::optional<int> status_of(std::size_t shard) const;
    bool has_succeeded(std::size_t shard, const Work& work) const;
    bool deserves_a_try(std::size_t shard, ShardState& state, const Work& work, Progress& progress) const;
    std::map<std::size_t, std::string> patient_queue(bool has_answered, Progress& progress) const;
    void submit(const std::set<std::size_t>& shards, bool may_fail, Progress& progress) const;
    void follow(const Work& work, Progress& progress) const;
    void call_off(Progress& progress) const;

    ShardedCommand command_;
    std::vector<std::string> flags_;
    std::size_t shards_;
    Scheduler scheduler_;
    std::filesystem::path folder_;
    FileHandle lock_;
};

}  // namespace backlash::experiments
