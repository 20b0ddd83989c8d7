#include "experiments/pairing/team_tally.hpp"

#include "base/figures.hpp"
#include "probes/process/process_files.hpp"

namespace backlash::experiments {

TeamTally::TeamTally(pid_t process, int threads) : process_(process), threads_(threads) {}

TeamTally::SystemWork TeamTally::system_work() const {
    SystemWork work;
    for (const pid_t thread : probes::threads_of(process_)) {
        const probes::ThreadFacts facts =
            probes::read_thread(process_, thread).value_or(probes::ThreadFacts{});
        work.seconds += facts.system_seconds;
        work.faults += facts.minor_faults + facts.major_faults;
    }
    return work;
}

void TeamTally::add(pid_t thread, const probes::StackTable::Unwound& unwound, double ms) {
    ++samples_;
    by_thread_[thread].all_ms += ms;
    if (unwound.is_idle || unwound.sites.empty()) return;
    by_thread_[thread].busy_ms += ms;
    by_site_[unwound.sites.back()] += ms;
    if (unwound.kernel) kernels_.insert(*unwound.kernel);
}

TeamProfile TeamTally::profile(probes::StackTable& table, double executions) const {
    const SystemWork after = system_work();
    TeamProfile profile{.system_ms = rounded(1000 * std::max(after.seconds - before_.seconds, 0.0)),
                        .page_faults = rounded(std::max(after.faults - before_.faults, 0.0) / executions),
                        .samples = samples_};
    for (const auto& [thread, times] : by_thread_) {
        profile.busy_ms.push_back(rounded(times.busy_ms));
        profile.ms = std::max(profile.ms, rounded(times.all_ms));
    }
    // A thread that sleeps throughout has no sample.
    profile.busy_ms.resize(std::max(profile.busy_ms.size(), threads_));
    std::map<Frame, double> by_function;
    for (const auto& [site, ms] : by_site_) {
        Frame function = *table.frames_in({site}).front();
        function.line.reset();
        by_function[function] += ms;
    }
    for (const auto& [frame, ms] : by_function) profile.functions.push_back({frame, rounded(ms)});
    for (const auto& [start, end] : kernels_) profile.generated_bytes += static_cast<double>(end - start);
    return profile;
}

}  // namespace backlash::experiments
