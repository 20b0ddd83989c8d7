#pragma once

#include "experiments/isolation/kept_job.hpp"
#include "experiments/profile/collector.hpp"
#include "experiments/profile/job_output.hpp"
#include "experiments/progress.hpp"
#include "probes/preload/shared_memory.hpp"

namespace backlash::experiments {

struct ProfileSettings {
    std::vector<std::string> command;  // or else
    std::optional<pid_t> process;
    ProfileLength length;
    Isolation isolation = Isolation::whole;
    double gap = 3;
    bool must_be_kept = false;  // or else not be started
};

class Profile {
public:
    /// Starts the job, or finds it. Throws before that if anything is amiss.
    Profile(ProfileSettings settings, Progress& progress);
    Profile(const Profile&) = delete;
    Profile& operator=(const Profile&) = delete;
    ~Profile();

    /// Samples the job until there is enough, and ends it if that can do no harm. False if a signal cut it
    /// short.
    bool record(Recorder& recorder);
    double seconds() const { return clock_.seconds(); }

    /// Waits for a job that was left running.
    void wait_for_user();

private:
    void attach();
    void start();
    Command command() const;
    bool has_shown_its_steps();
    void add_discarded(ProfileEnding& ending) const;

    ProfileSettings settings_;
    Progress& progress_;
    Machine machine_;
    std::optional<Limits> limits_;
    std::optional<probes::SharedMemory<probes::Mailbox>> mailbox_;
    std::optional<PrivateView> view_;
    Stopwatch clock_;
    std::unique_ptr<WatchedJob> job_;
    std::optional<Collector> collector_;
    JobOutput output_;
    double progress_due_ms_ = 0;
};

}  // namespace backlash::experiments
