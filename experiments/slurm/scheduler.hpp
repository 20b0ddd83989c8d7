#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace backlash::experiments {

/// Slurm's name for this machine, or else its host name.
std::string this_node();

/// The user's jobs of one name. Slurm itself keeps that list, so a launcher that dies loses none of them.
class Scheduler {
public:
    /// Throws InputError for an option of sbatch that would hide the jobs from us.
    Scheduler(std::string job_name, std::vector<std::string> sbatch_options);

    /// A job array with these tasks, each alone on a node, which log to TASK.log beside the script. Gives its
    /// id. Throws MeasurementError with sbatch's words.
    std::string submit(const std::filesystem::path& script, const std::set<std::size_t>& tasks) const;

    /// The tasks that wait or run, each with its state. Throws MeasurementError if Slurm does not answer.
    std::map<std::size_t, std::string> queue() const;

    /// Also after Ctrl-C. Returns when the tasks have gone, or false if they have not within a minute.
    bool cancel() const;

    const std::string& job_name() const { return job_name_; }

private:
    std::string job_name_;
    std::vector<std::string> sbatch_options_;
};

}  // namespace backlash::experiments
