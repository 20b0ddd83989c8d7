#include "probes/process/census.hpp"

#include <fmt/core.h>
#include <sys/syscall.h>

#include <cstdint>

#include "base/files.hpp"
#include "base/text.hpp"
#include "probes/process/process_files.hpp"

namespace backlash::probes {
namespace {

enum class Activity { running, inner_wait, timed_wait, sleep };

constexpr std::size_t fields_with_arguments = 7;

/// From the number of a system call, and its arguments.
Activity wait_in(const std::vector<std::string>& call) {
    if (call.size() < fields_with_arguments) {
        return call == words("running") ? Activity::running : Activity::timed_wait;
    }
    const auto argument = [&](std::size_t place) {
        return std::strtoull(call[place + 1].c_str(), nullptr, 0);
    };
    const auto timed_if = [](bool has_timeout) {
        return has_timeout ? Activity::timed_wait : Activity::inner_wait;
    };
    switch (to_integer(call.front()).value_or(-1)) {
        case SYS_nanosleep:
        case SYS_clock_nanosleep:
        case SYS_connect:
        case SYS_recvfrom: return Activity::sleep;
#if defined(__x86_64__)
        case SYS_poll: return timed_if(static_cast<std::int32_t>(argument(2)) >= 0);
        case SYS_select:
#endif
        case SYS_pselect6: return argument(0) == 0 ? Activity::sleep : timed_if(argument(4) != 0);
#if defined(__x86_64__)
        case SYS_epoll_wait:
#endif
        case SYS_epoll_pwait: return timed_if(static_cast<std::int32_t>(argument(3)) >= 0);
        case SYS_ppoll:
        case SYS_rt_sigtimedwait: return timed_if(argument(2) != 0);
        case SYS_futex: return timed_if(argument(3) != 0);
        default: return Activity::inner_wait;
    }
}

Activity activity_of(const std::string& folder) {
    const std::string status = try_read(folder + "stat").value_or("");
    const std::size_t state = status.rfind(')') + 2;
    switch (state < status.size() ? status[state] : 'X') {
        case 'R': return Activity::running;
        case 'D': return Activity::sleep;
        case 'S': return wait_in(words(try_read(folder + "syscall").value_or("")));
        case 'T': {
            // The call that it was stopped in, if any.
            const std::vector<std::string> call = words(try_read(folder + "syscall").value_or(""));
            return call.size() < fields_with_arguments ? Activity::inner_wait : wait_in(call);
        }
        default: return Activity::inner_wait;
    }
}

}  // namespace

Census take_census(const std::vector<pid_t>& processes) {
    Census census;
    for (const pid_t process : processes) {
        for (const pid_t thread : threads_of(process)) {
            const Activity activity = activity_of(fmt::format("/proc/{}/task/{}/", process, thread));
            census.running += activity == Activity::running ? 1 : 0;
            census.with_timeouts += activity == Activity::timed_wait ? 1 : 0;
            if (activity == Activity::sleep) census.sleepers.push_back({process, thread});
        }
    }
    return census;
}

}  // namespace backlash::probes
