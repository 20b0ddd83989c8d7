#include "experiments/slurm/scheduler.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cstdlib>

#include "base/errors.hpp"
#include "base/stopwatch.hpp"
#include "base/text.hpp"
#include "experiments/process/interruption.hpp"
#include "experiments/process/process.hpp"

namespace backlash::experiments {
namespace {

/// Without the user's defaults, such as SQUEUE_PARTITION, which would hide some of the jobs.
Command about_jobs_named(const std::string& name, std::vector<std::string> arguments) {
    arguments.insert(arguments.end(), {"--name=" + name, fmt::format("--user={}", getuid())});
    Command command{arguments};
    for (char** entry = environ; *entry != nullptr; ++entry) {
        const std::string variable = split(*entry, '=').front();
        if (variable.starts_with("SQUEUE_") || variable.starts_with("SCANCEL_")) {
            command.environment[variable] = std::nullopt;
        }
    }
    return command;
}

bool sets_what_we_need(const std::string& option) {
    // sbatch takes any abbreviation.
    const std::string name = split(option, '=').front();
    for (const std::string_view ours : {"--array", "--job-name", "--output", "--error", "--chdir", "--wrap",
                                        "--wait", "--clusters", "--test-only", "--quiet"}) {
        if (name.size() > 2 && ours.starts_with(name)) return true;
    }
    return is_one_of(option.substr(0, 2), {"-a", "-J", "-o", "-e", "-D", "-W", "-M", "-Q"});
}

/// Slurm expands the patterns in a whole path, also where it has put the current folder in front.
std::string log_pattern_in(const std::filesystem::path& folder) {
    return join(split(std::filesystem::absolute(folder).string(), '%'), "%%") + "/%a.log";
}

}  // namespace

std::string this_node() {
    if (const char* node = std::getenv("SLURMD_NODENAME")) return node;
    std::array<char, 256> name{};
    gethostname(name.data(), name.size() - 1);
    return name.data();
}

Scheduler::Scheduler(std::string job_name, std::vector<std::string> sbatch_options)
    : job_name_(std::move(job_name)), sbatch_options_(std::move(sbatch_options)) {
    for (const std::string& option : sbatch_options_) {
        if (!sets_what_we_need(option)) continue;
        throw InputError("--sbatch cannot pass {}: backlash needs it to follow its jobs", option);
    }
}

std::string Scheduler::submit(const std::filesystem::path& script, const std::set<std::size_t>& tasks) const {
    std::vector<std::string> arguments{"sbatch", "--parsable", "--exclusive", "--nodes=1",
                                       "--open-mode=append"};
    arguments.insert(arguments.end(),
                     {"--job-name=" + job_name_, fmt::format("--array={}", fmt::join(tasks, ",")),
                      "--output=" + log_pattern_in(script.parent_path())});
    arguments.insert(arguments.end(), sbatch_options_.begin(), sbatch_options_.end());
    arguments.push_back(script);
    // A submission that was killed halfway could still arrive after the cancellation.
    const Undisturbed undisturbed;
    const std::vector<std::string> lines = words(run_to_end({arguments}, "submitting to Slurm"), "\n");
    return lines.empty() ? "" : split(lines.back(), ';').front();
}

std::map<std::size_t, std::string> Scheduler::queue() const {
    const Command command =
        about_jobs_named(job_name_, {"squeue", "--all", "--array", "--noheader", "--format=%K|%T|%r"});
    std::map<std::size_t, std::string> states;
    for (const std::string& line : words(run_to_end(command, "asking Slurm for its queue"), "\n")) {
        const std::vector<std::string> fields = split(line, '|');
        const std::optional<std::int64_t> task = to_integer(fields.front());
        if (!task || fields.size() < 3) continue;  // a warning
        const bool has_reason = fields[1] == "PENDING" && fields[2] != "None";
        states[static_cast<std::size_t>(*task)] =
            lowered(fields[1]) + (has_reason ? " (" + fields[2] + ")" : "");
    }
    return states;
}

bool Scheduler::cancel() const {
    const Undisturbed undisturbed;
    try {
        run_to_end(about_jobs_named(job_name_, {"scancel"}), "cancelling the jobs");
        for (const Stopwatch watch; watch.seconds() < 60; sleep_ms(500)) {
            if (queue().empty()) return true;
        }
    } catch (const MeasurementError&) {
        return false;
    }
    return false;
}

}  // namespace backlash::experiments
