#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "base/files.hpp"
#include "probes/profiler/stack_sample.hpp"

namespace backlash::probes {

/// Samples a process, all that descend from it and all that they start, on the kernel's CPU clock, which
/// needs no PMU. Only the thread that is sampled is interrupted.
class PerfSampler {
public:
    /// Without a `root`, it samples the programs that this thread starts from now on, from their first
    /// instruction. Throws Unsupported, with the kernel's reason.
    PerfSampler(std::optional<pid_t> root, std::int64_t period_ns);
    PerfSampler(const PerfSampler&) = delete;
    PerfSampler& operator=(const PerfSampler&) = delete;
    ~PerfSampler();

    void drain(const std::function<void(const StackSample&)>& take);
    std::uint64_t lost() const { return lost_; }

private:
    class Ring;

    std::vector<FileHandle> events_;
    std::vector<std::unique_ptr<Ring>> rings_;  // one for each CPU
    std::unique_ptr<StackSample> sample_ = std::make_unique<StackSample>();
    std::uint64_t lost_ = 0;
};

}  // namespace backlash::probes
