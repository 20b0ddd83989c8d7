#pragma once

// What can be seen of the machine and the setting.

#include "records/results/ratio.hpp"
#include "records/results/seen/kinds.hpp"

namespace backlash::inline records::seen {

enum class SettingRemark { unpaired, several_machines, mixed_cores };

struct DebugBuild {
    enum class Of { library, worker, base_side, new_side } of;
    std::string name;
};

struct TooManyThreads {
    int threads;
    std::size_t cpus;
};

struct OverQuota {
    int threads;
    double cpus;
};

struct SeveralRuntimes {
    std::vector<std::string> openmp;
    std::optional<int> process;  // of a user's job
};

struct KeptWaiting {
    double share;
    std::size_t cases;  // none in a check of the machine
};

struct Contended {
    double share;
};

struct EmulatedBf16 {
    std::string isa;
};

struct Noise {
    double spread;
};

struct DenormalCost {
    Ratio ratio;
};

struct NoCounters {
    enum class Of { any_kind, hardware } of;
    std::string reason;
};

struct SharedCores {
    std::size_t threads;
    std::size_t cores;
};

struct NumaNodes {
    std::size_t count;
};

struct FarMemory {
    double share;
};

struct Governor {
    std::string name;
};

/// The change has edited backlash.toml.
struct ChangedSettings {
    std::vector<std::string> keys;
};

using MachineKinds = Kinds<seen::SettingRemark, seen::DebugBuild, seen::TooManyThreads, seen::OverQuota,
                           seen::SeveralRuntimes, seen::KeptWaiting, seen::Contended, seen::EmulatedBf16,
                           seen::Noise, seen::DenormalCost, seen::NoCounters, seen::SharedCores,
                           seen::NumaNodes, seen::FarMemory, seen::Governor, seen::ChangedSettings>;

}  // namespace backlash::inline records::seen
