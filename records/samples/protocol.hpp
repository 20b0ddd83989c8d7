#pragma once

// What a launcher and a worker say to each other: one JSON object to a line. docs/worker-protocol.md is the
// reference.

#include <string>
#include <string_view>
#include <variant>

#include "records/samples/machine.hpp"
#include "records/samples/soak.hpp"

namespace backlash::inline records {

inline constexpr int protocol_version = 1;
/// The number of the descriptor to talk on. Standard output will not do, since oneDNN prints there.
inline constexpr const char* channel_variable = "BACKLASH_FD";
/// The CPU for each thread, separated by commas; unset where threads are not to be pinned.
inline constexpr const char* pinning_variable = "BACKLASH_CPUS";

/// Under ONEDNN_VERBOSE, the built-in worker prints this and a pass's name before it creates the pass, since
/// most of oneDNN's dispatch lines do not say which pass they are about.
inline constexpr const char* pass_marker = "backlash_verbose,pass,";

/// Beside the passes, a worker times these.
namespace timed {
/// Every pass in order, with its reorders.
inline constexpr const char* step = "step";
/// The reorders around one pass.
inline std::string reorders_of(const std::string& pass) {
    return pass + ":reorders";
}
}  // namespace timed

/// The worker's first line.
struct Hello {
    int protocol = 0;
    Library library;
    std::optional<bool> optimised;  // the worker itself
    std::optional<int> threads;
    std::vector<std::string> openmp;  // the runtimes that are mapped
    std::optional<std::string> allocator;
    std::optional<bool> signals;  // it answers that request
    BACKLASH_FIELDS(protocol, library, optimised, threads, openmp, allocator, signals)
};

/// What cannot be seen of a worker from outside.
struct WorkerSignals {
    std::optional<double> in_use_bytes;
    std::optional<double> held_bytes;
    std::optional<bool> met_denormals;  // on any thread, since it was last asked
    BACKLASH_FIELDS(in_use_bytes, held_bytes, met_denormals)
};

/// Some numbers for each result; two workers agree if these do.
using Outputs = Named<std::vector<double>>;

/// Any request can be answered with `error` instead.
struct Reply {
    std::optional<std::string> error;
    std::optional<std::string> skipped;
    std::optional<Named<PassPlan>> passes;
    std::optional<Named<double>> first_ms;
    std::optional<std::vector<double>> ms;
    std::optional<Outputs> outputs;
    std::optional<ProbeReading> probe;
    std::optional<Named<std::vector<std::string>>> implementations;
    std::optional<Named<std::vector<std::string>>> cases;
    std::optional<JobPlan> job;
    std::optional<TrainingSample> stretch;
    std::optional<TurnSample> turn;
    std::optional<AllocatorState> allocator;
    std::optional<double> accuracy;
    std::optional<std::size_t> state_bytes;
    std::optional<WorkerSignals> signals;
    BACKLASH_FIELDS(error, skipped, passes, first_ms, ms, outputs, probe, implementations, cases, job,
                    stretch, turn, allocator, accuracy, signals, state_bytes)
};

// A request's `answer` is the member of the reply that it must get, and that member's key.
namespace request {

/// May be answered with `skipped`.
struct Prepare {
    static constexpr const char* tag = "prepare";
    static constexpr std::pair answer{&Reply::passes, "passes"};
    std::string id;
    BACKLASH_FIELDS(id)
};

/// Runs the step for the first time.
struct FirstRun {
    static constexpr const char* tag = "first_run";
    static constexpr std::pair answer{&Reply::first_ms, "first_ms"};
};

/// Gives a time for each repeat.
struct Time {
    static constexpr const char* tag = "time";
    static constexpr std::pair answer{&Reply::ms, "ms"};
    std::string pass;
    int repeats = 1;
    BACKLASH_FIELDS(pass, repeats)
};

/// Of a model, the scores, the loss and the gradients of the last step.
struct Digest {
    static constexpr const char* tag = "digest";
    static constexpr std::pair answer{&Reply::outputs, "outputs"};
};

/// Without a pass, it reads the probes around nothing.
struct Probe {
    static constexpr const char* tag = "probe";
    static constexpr std::pair answer{&Reply::probe, "probe"};
    std::optional<std::string> pass;
    int repeats = 1;
    BACKLASH_FIELDS(pass, repeats)
};

/// For each pass, those that the library lists after the one in use.
struct Implementations {
    static constexpr const char* tag = "implementations";
    static constexpr std::pair answer{&Reply::implementations, "implementations"};
};

/// The passes of each case that the worker has. Empty if it takes any descriptor.
struct Cases {
    static constexpr const char* tag = "cases";
    static constexpr std::pair answer{&Reply::cases, "cases"};
};

struct Signals {
    static constexpr const char* tag = "signals";
    static constexpr std::pair answer{&Reply::signals, "signals"};
};

// The rest is for training, and only the built-in worker gets it.

struct Train {
    static constexpr const char* tag = "train";
    static constexpr std::pair answer{&Reply::job, "job"};
    Job job;
    BACKLASH_FIELDS(job)
};

/// Trains until either limit is reached.
struct Steps {
    static constexpr const char* tag = "steps";
    static constexpr std::pair answer{&Reply::stretch, "stretch"};
    double ms = 0;
    std::int64_t most = 1;
    BACKLASH_FIELDS(ms, most)
};

/// Trains on for one turn.
struct Advance {
    static constexpr const char* tag = "advance";
    static constexpr std::pair answer{&Reply::turn, "turn"};
    std::int64_t steps = 1;
    bool is_sampled = false;  // it is part of a stretch
    BACKLASH_FIELDS(steps, is_sampled)
};

/// Of the turns since the last one.
struct Stretch {
    static constexpr const char* tag = "stretch";
    static constexpr std::pair answer{&Reply::stretch, "stretch"};
};

struct StateSize {
    static constexpr const char* tag = "state_size";
    static constexpr std::pair answer{&Reply::state_bytes, "state_bytes"};
};

/// Writes a snapshot into a `Segment`: the weights, the optimiser's state and the place in the data.
struct Save {
    static constexpr const char* tag = "save";
    int snapshot = -1;
    BACKLASH_FIELDS(snapshot)
};

/// Loads a snapshot and times some steps from it.
struct Resume {
    static constexpr const char* tag = "resume";
    static constexpr std::pair answer{&Reply::turn, "turn"};
    int snapshot = -1;
    std::int64_t warmup_steps = 0;
    std::int64_t steps = 1;
    std::int64_t shape_seed = 0;
    bool flush = false;
    bool pin = false;
    bool fixed_shapes = false;
    BACKLASH_FIELDS(snapshot, warmup_steps, steps, shape_seed, flush, pin, fixed_shapes)
};

/// Gives the allocator as it is afterwards.
struct Release {
    static constexpr const char* tag = "release";
    static constexpr std::pair answer{&Reply::allocator, "allocator"};
    bool primitives = false;
    bool free_memory = false;
    BACKLASH_FIELDS(primitives, free_memory)
};

/// Tests a snapshot. Answered with `accuracy`, if there are test data.
struct Evaluate {
    static constexpr const char* tag = "evaluate";
    int snapshot = -1;
    BACKLASH_FIELDS(snapshot)
};

struct Plant {
    static constexpr const char* tag = "plant";
    Fault fault = Fault::leak;
    double bytes_per_step = 0;
    BACKLASH_FIELDS(fault, bytes_per_step)
};

}  // namespace request

using Request =
    std::variant<request::Prepare, request::FirstRun, request::Time, request::Digest, request::Probe,
                 request::Implementations, request::Cases, request::Signals, request::Train, request::Steps,
                 request::Advance, request::Stretch, request::StateSize, request::Save, request::Resume,
                 request::Release, request::Evaluate, request::Plant>;

std::string to_line(const Hello& hello);
std::string to_line(const Request& request);
std::string to_line(const Reply& reply);

// These throw MeasurementError for a line that breaks the protocol.
Hello parse_hello(std::string_view line);
Request parse_request(std::string_view line);
Reply parse_reply(std::string_view line);

}  // namespace backlash::inline records
