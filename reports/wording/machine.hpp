#pragma once

#include "reports/wording/words.hpp"

namespace backlash::reports {

struct MachineWording {
    Words operator()(seen::SettingRemark remark) const {
        using enum seen::SettingRemark;
        switch (remark) {
            case unpaired:
                return {"saved results are not paired, so drift of the machine cannot be told from a change",
                        "compare the two programs or libraries themselves, which then take turns"};
            case several_machines:
                return {
                    "the shards ran on different machines, so times of different cases are not comparable, "
                    "and are not added up",
                    "keep to one kind of node, as with --sbatch=--constraint=NAME"};
            case mixed_cores:
                return {
                    "the threads run on faster and slower cores, and a kernel waits for its slowest thread",
                    "set --threads to the number of fast cores, which are used first"};
        }
        return {};
    }

    Words operator()(const seen::DebugBuild& it) const {
        const std::string subject = fmt::format(
            fmt::runtime(pick(it.of, {"{}", "the worker", "the base side, {},", "the new side, {},"})),
            it.name);
        return {"this is a debug build: " + subject + " was compiled without optimisation",
                "build it with -DCMAKE_BUILD_TYPE=Release before you trust any time"};
    }

    Words operator()(const seen::TooManyThreads& it) const {
        return {fmt::format("{} threads share {}", it.threads, counted(it.cpus, "CPU")),
                fmt::format("use --threads {} or fewer", it.cpus)};
    }

    Words operator()(const seen::OverQuota& it) const {
        return {fmt::format("the cgroup allows {} CPUs' worth of time for {}, which it will throttle",
                            figure(it.cpus), counted(it.threads, "thread")),
                "use fewer threads, or raise the container's CPU limit"};
    }

    Words operator()(const seen::SeveralRuntimes& it) const {
        const std::string runtimes =
            "more than one OpenMP runtime, each with its own threads: " + listed(it.openmp);
        if (!it.process) {
            return {"the worker has " + runtimes,
                    "build oneDNN and backlash with the same compiler, and preload no other runtime"};
        }
        return {fmt::format("process {} has {}", *it.process, runtimes),
                "install the packages that bring them from one source, or preload one runtime for all"};
    }

    Words operator()(const seen::KeptWaiting& it) const {
        return {fmt::format("threads waited for a CPU {} of the time {}, so times are too high",
                            percent(it.share),
                            it.cases > 0 ? "in " + counted(it.cases, "case") : "during the check"),
                "stop the other work, or keep clear of it with taskset"};
    }

    Words operator()(const seen::Contended& it) const {
        return {"the machine was contended: threads waited for a CPU " + percent(it.share) +
                    " of the time. Both sides bore that alike, but it widens the intervals",
                "stop the other work, or keep clear of it with taskset"};
    }

    Words operator()(const seen::EmulatedBf16& it) const {
        return {it.isa + " has no arithmetic in bf16, so oneDNN emulates it, and that is slower than f32",
                "time bf16 on a processor with AVX512_BF16 or AMX, since other kernels run there"};
    }

    Words operator()(const seen::Noise& it) const {
        return {"the same work varies by " + percent(it.spread) + " from one sample to the next",
                "trust ratios from one backlash run, which are paired, and not times from two runs"};
    }

    Words operator()(const seen::DenormalCost& it) const {
        return {"denormals make an Adam update " + times_in_words(it.ratio, "slower") + " on this CPU",
                "set flush-to-zero and denormals-are-zero on every thread of a training job, before it "
                "starts others"};
    }

    Words operator()(const seen::NoCounters& it) const {
        if (it.of == seen::NoCounters::Of::any_kind) {
            return {"no counter can be read: " + it.reason,
                    "times and verdicts do not need counters; papi_component_avail tells more"};
        }
        return {
            "cycles, instructions and misses cannot be counted: " + it.reason,
            "times and verdicts do not need them; for IPC, use bare metal or expose the PMU to this machine"};
    }

    Words operator()(const seen::SharedCores& it) const {
        return {fmt::format("{} threads ran on {}", it.threads, counted(it.cores, "core")),
                "use one thread to a core: leave out --threads and --no-pin, and unset OMP_NUM_THREADS and "
                "OMP_PLACES"};
    }

    Words operator()(const seen::NumaNodes& it) const {
        return {fmt::format("the threads span {} NUMA nodes, so some memory is far from them", it.count),
                "for steadier figures, stay on one node with numactl --cpunodebind=0 --membind=0"};
    }

    Words operator()(const seen::FarMemory& it) const {
        return {percent(it.share) + " of the job's memory is on other NUMA nodes than its threads",
                "keep both on one node from the start, with numactl --cpunodebind=0 --membind=0"};
    }

    Words operator()(const seen::Governor& it) const {
        return {"the CPU's frequency follows the '" + it.name + "' governor",
                "for steadier figures, run cpupower frequency-set -g performance"};
    }

    Words operator()(const seen::ChangedSettings& it) const {
        std::vector<std::string> keys = it.keys;
        const bool builds_differ = std::erase(keys, "build") > 0;
        if (keys.empty()) {
            return {"the change edits build in backlash.toml, so each side was built in its own way"};
        }
        return {fmt::format("the change's backlash.toml or suite differs in {}, and was not obeyed: the "
                            "base's settings held{}",
                            listed(keys), builds_differ ? ", but each side was built in its own way" : ""),
                "they hold once the change is merged; until then, give them as flags"};
    }
};

}  // namespace backlash::reports
