#include "experiments/slurm/slurm_run.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>

#include <algorithm>
#include <csignal>

#include "base/errors.hpp"
#include "base/figures.hpp"
#include "base/fingerprint.hpp"
#include "base/stopwatch.hpp"
#include "base/text.hpp"
#include "experiments/process/interruption.hpp"
#include "experiments/process/process.hpp"
#include "probes/process/installation.hpp"

namespace backlash::experiments {
namespace {

constexpr int most_idle_tries = 3;
constexpr int refusal_status = 2;

std::string queue_in_words(const std::map<std::size_t, std::string>& queue) {
    Named<std::size_t> counts;
    for (const auto& [shard, state] : queue) ++counts[state];
    std::vector<std::string> parts;
    for (const auto& [state, count] : counts) parts.push_back(fmt::format("{} {}", count, state));
    return "shards: " + join(parts, ", ");
}

}  // namespace

SlurmRun::SlurmRun(ShardedCommand command, const SlurmOptions& options, Progress& progress)
    : command_(std::move(command)),
      flags_(options.flags),
      shards_(std::min(options.most_shards, command_.pieces.value_or(options.most_shards))),
      scheduler_(
          "backlash-" + fingerprint_text(std::filesystem::current_path().string() + '\n' + command_.name +
                                         shell_line(options.positional) + shell_line(flags_)),
          options.sbatch),
      folder_(std::filesystem::path(".backlash/slurm") / scheduler_.job_name()) {
    std::error_code ignored;
    make_folder(folder_, ignored);
    lock_ = FileHandle(open((folder_ / "launcher.lock").c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666));
    if (!lock_) {
        throw InputError("cannot write to {}: {}; start in a folder that the nodes can write to",
                         folder_.string(), system_error_text());
    }
    if (flock(lock_.number(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        throw InputError("another backlash is following these very jobs; wait for its report");
    }
    const std::string inputs = fingerprint_text(fmt::format(
        "{} {} {} {}", BACKLASH_VERSION, shards_, shell_line(command_.positional), command_.inputs));
    const std::optional<std::string> earlier = try_read(folder_ / "inputs");
    if (earlier && earlier != inputs) {
        progress.note(
            "The sides, cases or shards have changed since this command last ran, so it starts afresh.");
        if (!scheduler_.cancel()) {
            throw MeasurementError("its earlier jobs have not ended; end them with scancel --name " +
                                   scheduler_.job_name());
        }
        remove_files({".lock"});
    }
    replace_file(folder_ / "inputs", inputs);
}

std::filesystem::path SlurmRun::file_of(std::size_t shard, const std::string& extension) const {
    return folder_ / fmt::format("{}.{}", shard, extension);
}

void SlurmRun::write_script(const Work& work) const {
    // Each node has its own builds: they may be tuned to its processor, and one cache builds one at a time.
    std::string script = fmt::format(
        "#!/bin/sh\nexport BACKLASH_CACHE={}/\"$SLURMD_NODENAME\"\ncase $SLURM_ARRAY_TASK_ID in\n",
        shell_word((probes::installation::cache() / "nodes").string()));
    for (std::size_t shard = 1; shard <= shards_; ++shard) {
        const std::vector<std::string> own{fmt::format("--shard={}/{}", shard, shards_), "--fail-on=none"};
        std::vector<std::string> arguments = words(command_.name);
        for (const auto& part : {command_.positional, flags_, work.flags(shard), own}) {
            arguments.insert(arguments.end(), part.begin(), part.end());
        }
        script += fmt::format("{}) {} {} ;;\n", shard, shell_word(probes::installation::program().string()),
                              shell_line(arguments));
    }
    script += fmt::format("esac\nstatus=$?\necho $status >{}/\"$SLURM_ARRAY_TASK_ID\".status\nexit $status\n",
                          folder_.string());
    replace_file(folder_ / "job.sh", script, Readers::owner);
}

/// Nothing if it has not run, or was killed.
std::optional<int> SlurmRun::status_of(std::size_t shard) const {
    const auto status = to_integer(trimmed(try_read(file_of(shard, "status")).value_or("")));
    return status ? std::optional(static_cast<int>(*status)) : std::nullopt;
}

bool SlurmRun::has_succeeded(std::size_t shard, const Work& work) const {
    constexpr int could_not_judge = 3;
    const std::optional<int> status = status_of(shard);
    return status == 0 || (status == could_not_judge && work.is_whole(shard));
}

/// For a shard that is not in the queue, and has not succeeded.
bool SlurmRun::deserves_a_try(std::size_t shard, ShardState& state, const Work& work,
                              Progress& progress) const {
    const std::size_t before = std::exchange(state.finished, work.finished(shard));
    if (!std::exchange(state.was_submitted, true)) return true;
    const std::optional<int> status = status_of(shard);
    const std::string log = file_of(shard, "log");
    const std::string words = last_lines(try_read(log).value_or(""), 5);
    if (status == refusal_status) {
        throw InputError("shard {}/{} refused its input; {} ends with:{}", shard, shards_, log, words);
    }
    state.idle_tries = state.finished > before ? 0 : state.idle_tries + 1;
    const bool goes_on = state.idle_tries < most_idle_tries;
    const std::string ending = status && *status < 128 ? "failed" : "was cut short";
    progress.note(goes_on ? fmt::format("Shard {}/{} {}, and is run again", shard, shards_, ending)
                          : fmt::format("Shard {}/{} {} once more, and is given up; see {}{}", shard, shards_,
                                        ending, log, words));
    return goes_on;
}

/// A controller that restarts is silent for a while, and its jobs run on.
std::map<std::size_t, std::string> SlurmRun::patient_queue(bool has_answered, Progress& progress) const {
    constexpr double most_seconds = 3600;
    for (const Stopwatch watch;; sleep_ms(10'000)) {
        try {
            return scheduler_.queue();
        } catch (const MeasurementError&) {
            if (!has_answered) throw;
            if (watch.seconds() > most_seconds) {
                progress.note("The jobs may still run; the same command takes them over.");
                throw;
            }
            progress.activity("Slurm does not answer");
        }
    }
}

/// Once other shards are under way, a refusal costs only these one of their tries.
void SlurmRun::submit(const std::set<std::size_t>& shards, bool may_fail, Progress& progress) const {
    try {
        progress.note(fmt::format("Slurm job {} has {}; the logs are in {}",
                                  scheduler_.submit(folder_ / "job.sh", shards),
                                  counted(shards.size(), "shard"), folder_.string()));
    } catch (const MeasurementError& error) {
        if (!may_fail) throw;
        progress.note(std::string("warning: ") + error.what());
    }
}

void SlurmRun::follow(const Work& work, Progress& progress) const {
    std::map<std::size_t, ShardState> open;
    for (std::size_t shard = 1; shard <= shards_; ++shard) open[shard] = {};
    const Stopwatch watch;
    for (bool is_first = true;; is_first = false) {
        std::map<std::size_t, std::string> queue = patient_queue(!is_first, progress);
        std::set<std::size_t> due;
        std::vector<std::size_t> over;
        for (auto& [shard, state] : open) {
            if (queue.contains(shard)) {
                state.was_submitted = true;
            } else if (!has_succeeded(shard, work) && deserves_a_try(shard, state, work, progress)) {
                due.insert(shard);
                std::filesystem::remove(file_of(shard, "status"));
            } else {
                over.push_back(shard);
            }
        }
        if (is_first && due.size() < shards_) {
            progress.note(fmt::format("Taking over: of {}, {} had ended and {} in the queue",
                                      counted(shards_, "shard"), over.size(),
                                      queue.size() == 1 ? "1 is" : fmt::format("{} are", queue.size())));
        }
        for (const std::size_t shard : over) open.erase(shard);
        if (open.empty()) return;
        if (!due.empty()) submit(due, !is_first || !queue.empty(), progress);
        for (const std::size_t shard : due) queue[shard] = "pending";
        progress.advance(shards_ - open.size(), shards_, std::nullopt);
        progress.activity(queue_in_words(queue));
        // A controller serves the whole cluster, so the longer this takes, the less often it is asked.
        sleep_ms(std::clamp(watch.ms() / 20, 1000.0, 30'000.0));
    }
}

void SlurmRun::call_off(Progress& progress) const {
    progress.note(scheduler_.cancel() ? "The jobs are cancelled."
                                      : "warning: the jobs may still run; end them with scancel --name " +
                                            scheduler_.job_name());
}

bool SlurmRun::carry_out(const Work& work, Progress& progress) const {
    write_script(work);
    try {
        follow(work, progress);
    } catch (const Interrupted&) {
        if (interrupting_signal() != SIGHUP) call_off(progress);
        throw;
    } catch (const InputError&) {
        call_off(progress);
        throw;
    }
    for (std::size_t shard = 1; shard <= shards_; ++shard) {
        if (!has_succeeded(shard, work)) return false;
    }
    return true;
}

void SlurmRun::remove_files(const std::vector<std::string>& extensions_kept) const {
    std::error_code ignored;
    for (const auto& file : std::filesystem::directory_iterator(folder_, ignored)) {
        if (!is_one_of(file.path().extension().string(), extensions_kept)) {
            std::filesystem::remove(file, ignored);
        }
    }
}

void SlurmRun::clean_up(Logs logs) const {
    remove_files(logs == Logs::stay ? std::vector<std::string>{".log"} : std::vector<std::string>{});
    std::error_code not_empty;
    std::filesystem::remove(folder_, not_empty);
}

}  // namespace backlash::experiments
