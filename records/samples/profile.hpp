#pragma once

// The lines of a record of `profile`.

#include <algorithm>
#include <compare>

#include "cases/training/job.hpp"
#include "records/samples/logged.hpp"
#include "records/samples/machine.hpp"

namespace backlash::inline records {

/// How far a job was kept from the user's files and from the network.
enum class Isolation {
    whole,
    files,     // it kept the network
    in_place,  // as the user asked
    refused,   // by the kernel, so it ran as without us, and was not ended
    attached
};
constexpr auto spellings(Isolation) {
    return std::array{"whole", "files", "in_place", "refused", "attached"};
}

struct ProfilePlan {
    static constexpr const char* tag = "profile";
    std::vector<std::string> command;
    Isolation isolation = Isolation::whole;
    Machine machine;
    double gap = 3;
    BACKLASH_FIELDS(command, isolation, machine, gap)
};

enum class FrameKind { python, native, inlined, generated, unnamed };
constexpr auto spellings(FrameKind) {
    return std::array{"python", "native", "inlined", "generated", "unnamed"};
}

struct Frame {
    FrameKind kind = FrameKind::unnamed;
    std::string function;
    std::optional<std::string> library;
    std::optional<std::string> file;
    std::optional<int> line;
    std::optional<bool> is_own;  // of native code that is in no installed package
    BACKLASH_FIELDS(kind, function, library, file, line, is_own)

    auto operator<=>(const Frame&) const = default;

    /// In a library whose name begins with one of those.
    bool lies_in(std::initializer_list<const char*> names) const {
        return library &&
               std::ranges::any_of(names, [&](const char* name) { return library->starts_with(name); });
    }
};

inline constexpr int no_node = -1;

/// A stack, and what its thread was doing.
struct SampleKind {
    enum class State { busy, idle, waiting };  // an idle thread is at one of OpenMP's barriers

    int node = no_node;
    State state = State::busy;
    std::optional<int> rank;  // of a process that takes steps
    bool is_main = false;     // the thread that takes them, or else its process's first
    std::optional<Phase> phase;
    std::optional<int> layer_pass;      // twice the layer's number, and one more for backward
    std::optional<bool> is_collecting;  // in Python's garbage collector
    BACKLASH_FIELDS(node, state, rank, is_main, phase, layer_pass, is_collecting)

    auto operator<=>(const SampleKind&) const = default;
};
constexpr auto spellings(SampleKind::State) {
    return std::array{"busy", "idle", "waiting"};
}

/// What later stretches refer to. Each list goes on from where that of the last such line ended.
struct ProfileNames {
    static constexpr const char* tag = "profile_names";
    std::vector<Frame> frames;
    std::vector<int> parents;  // these two are the nodes of a tree of stacks
    std::vector<int> node_frames;
    std::vector<SampleKind> kinds;
    BACKLASH_FIELDS(frames, parents, node_frames, kinds)
};

/// What ends a step. A later one takes over from an earlier one.
enum class StepSource { progress, mark, backward, optimizer };
constexpr auto spellings(StepSource) {
    return std::array{"progress", "mark", "backward", "optimizer"};
}

inline constexpr std::array job_phases{Phase::data, Phase::forward, Phase::backward, Phase::update,
                                       Phase::other};

/// From the number with which our Python module tags a sample.
inline std::optional<Phase> tagged_phase(int tag) {
    return tag >= 0 && tag < std::ssize(job_phases) ? std::optional(job_phases[tag]) : std::nullopt;
}

/// The steps of one process within a stretch.
struct RankSteps {
    int rank = 0;
    std::int64_t steps = 0;
    std::int64_t batches = 0;  // from its loaders
    double ms = 0;
    std::vector<double> phase_ms;               // as `job_phases`, or empty
    std::vector<std::vector<double>> layer_ms;  // for a few of the steps, by the layer's pass
    BACKLASH_FIELDS(rank, steps, batches, ms, phase_ms, layer_ms)

    void add(const RankSteps& more) {
        rank = more.rank;
        steps += more.steps;
        batches += more.batches;
        ms += more.ms;
        phase_ms.resize(std::max(phase_ms.size(), more.phase_ms.size()));
        for (std::size_t i = 0; i < more.phase_ms.size(); ++i) phase_ms[i] += more.phase_ms[i];
        layer_ms.insert(layer_ms.end(), more.layer_ms.begin(), more.layer_ms.end());
    }
};

enum class ProfileStage { start, warmup, measured };
constexpr auto spellings(ProfileStage) {
    return std::array{"start", "warmup", "measured"};
}

enum class Sampler { probe, perf };
constexpr auto spellings(Sampler) {
    return std::array{"probe", "perf"};
}

/// Some whole steps, where there are any, and their samples.
struct ProfileStretch {
    static constexpr const char* tag = "profile_stretch";
    double seconds = 0;  // at its end
    double ms = 0;
    ProfileStage stage = ProfileStage::start;
    Sampler sampler = Sampler::probe;
    std::optional<StepSource> source;
    bool evaluates = false;  // each of its steps ran a model without gradients
    std::vector<RankSteps> ranks;
    std::int64_t samples = 0;  // that were busy
    std::vector<int> kinds;
    std::vector<double> kind_ms;
    BACKLASH_FIELDS(seconds, ms, stage, sampler, source, evaluates, ranks, samples, kinds, kind_ms)
};

using TensorShapes = std::vector<std::vector<std::int64_t>>;

/// One module of a user's model, in one step.
struct JobLayer {
    static constexpr const char* tag = "job_layer";
    int rank = 0;
    int number = 0;
    std::string model;  // the class of the outermost module
    std::string path;
    std::string class_;
    TensorShapes inputs;
    TensorShapes outputs;
    double flops = 0;  // of both passes
    double bytes = 0;  // of its inputs, outputs and weights
    std::vector<LoggedCase> primitives;
    BACKLASH_FIELDS(rank, number, model, path, class_, inputs, outputs, flops, bytes, primitives)

    std::string name_among(std::size_t models) const {
        if (path.empty()) return model;
        return models > 1 ? model + "." + path : path;
    }

    /// The one that took longest, reorders aside. Null if it has none.
    const LoggedCase* main_primitive() const {
        const auto weight_of = [](const LoggedCase& primitive) {
            double ms = 0;
            for (const auto& [name, pass] : primitive.passes) ms += pass.total_ms;
            return primitive.kind() == LayerKind::reorder ? -1 : ms;
        };
        const auto found = std::ranges::max_element(primitives, {}, weight_of);
        return found != primitives.end() && weight_of(*found) >= 0 ? &*found : nullptr;
    }
};

/// What else became known of the job.
struct ProfileEnding {
    static constexpr const char* tag = "profile_ending";
    std::optional<int> status;  // as a shell gives it, if it ended by itself
    std::string last_words;
    bool has_python = false;
    std::optional<std::string> torch;  // its version
    bool times_layers = false;
    bool is_compiled = false;
    std::optional<std::string> fault;  // of our module
    std::optional<std::string> no_perf;
    std::optional<std::int64_t> batches_in_epoch;
    std::int64_t lost_samples = 0;
    std::int64_t discarded_files = 0;
    std::vector<std::string> discarded;  // the first of them
    BACKLASH_FIELDS(status, last_words, has_python, torch, times_layers, is_compiled, fault, no_perf,
                    batches_in_epoch, lost_samples, discarded_files, discarded)
};

}  // namespace backlash::inline records
