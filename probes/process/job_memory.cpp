#include "probes/process/job_memory.hpp"

#include <algorithm>
#include <cstring>

#include "probes/process/process_files.hpp"

namespace backlash::probes {
namespace {

double anonymous_bytes(pid_t process) {
    return resident_memory(process, FilePages::left_out).value_or(0);
}

}  // namespace

void JobMemory::add(pid_t process, bool is_fork, const BoardSlot* slot, AllocatorState& sum) {
    const double resident = slot != nullptr && slot->resident_bytes > 0
                                ? static_cast<double>(slot->resident_bytes)
                                : anonymous_bytes(process);
    if (!is_fork) forks_.erase(process);
    Inherited nothing{0, 0, 0};
    Inherited& inherited = is_fork ? forks_.try_emplace(process, Inherited{resident}).first->second : nothing;
    inherited.all_bytes = resident;
    sum.resident_bytes = sum.resident_bytes.value_or(0) + std::max(resident - inherited.resident_bytes, 0.0);
    if (slot == nullptr || slot->held_bytes == 0) return;

    const auto add_own = [](std::uint64_t now, std::optional<double>& at_first,
                            std::optional<double>& total) {
        at_first = at_first.value_or(static_cast<double>(now));
        total = total.value_or(0) + std::max(static_cast<double>(now) - *at_first, 0.0);
    };
    sum.name.assign(slot->allocator.data(), strnlen(slot->allocator.data(), slot->allocator.size()));
    add_own(slot->in_use_bytes, inherited.in_use_bytes, sum.in_use_bytes);
    add_own(slot->held_bytes, inherited.held_bytes, sum.held_bytes);
}

void JobMemory::keep_only(const std::vector<pid_t>& processes) {
    std::erase_if(forks_, [&](const auto& fork) { return std::ranges::count(processes, fork.first) == 0; });
}

void JobMemory::recount_forks(double seconds) {
    constexpr double seconds_to_count_a_byte = 3e-11;  // 30 ms for a gigabyte of small pages
    constexpr double share_of_time = 0.0005;
    double bytes = 0;
    for (const auto& [process, inherited] : forks_) bytes += inherited.all_bytes;
    // All at once: one after another, their corrections would look like steady growth.
    if (forks_.empty() || bytes * seconds_to_count_a_byte > share_of_time * (seconds - counted_at_seconds_)) {
        return;
    }
    counted_at_seconds_ = seconds;
    for (auto& [process, inherited] : forks_) {
        if (const auto own = private_memory(process)) {
            inherited.resident_bytes = std::max(anonymous_bytes(process) - *own, 0.0);
        }
    }
}

}  // namespace backlash::probes
