#pragma once

#include "records/results/evidence.hpp"
#include "records/samples/profile.hpp"

namespace backlash::inline records {

struct LayerProfile {
    std::string name;
    std::string type;
    double forward_ms = 0;  // these two are without the modules that it calls
    std::optional<double> backward_ms;
    double share = 0;
    std::optional<std::string> impl;  // of the dearer pass
    std::optional<std::string> case_;
    Named<std::string> impls;  // of each pass
    TensorShapes inputs;
    TensorShapes outputs;
    BACKLASH_FIELDS(name, type, forward_ms, backward_ms, share, impl, case_, impls, inputs, outputs)
};

/// Its shares are of the busy samples of all threads.
struct FunctionProfile {
    std::string function;
    std::optional<std::string> file;
    std::optional<int> line;  // its dearest
    std::optional<std::string> library;
    double self_share = 0;
    double total_share = 0;
    BACKLASH_FIELDS(function, file, line, library, self_share, total_share)
};

struct RankProfile {
    int rank = 0;
    std::int64_t steps = 0;
    double step_ms = 0;
    Named<double> phase_shares;
    BACKLASH_FIELDS(rank, steps, step_ms, phase_shares)
};

struct ProfileReport {
    std::vector<std::string> command;
    Isolation isolation = Isolation::whole;
    std::optional<int> status;
    std::optional<std::string> error;
    double seconds = 0;
    Sampler sampler = Sampler::probe;
    std::int64_t samples = 0;
    std::optional<double> named_share;
    std::optional<double> idle_share;  // of the threads' CPU time
    double cpus_in_use = 0;
    double gc_share = 0;        // these two are of the main thread's time
    double creation_share = 0;  // of oneDNN's primitives

    std::optional<StepSource> step_source;
    std::optional<std::int64_t> steps;
    std::optional<double> step_ms;
    std::optional<Named<double>> phase_shares;
    std::optional<double> evaluation_share;  // of the time, in steps that are left out
    std::optional<double> gflops;
    std::optional<double> peak_share;
    std::optional<double> epoch_seconds;
    std::vector<RankProfile> ranks;

    bool judges_gaps = false;  // the layers were timed in enough steps
    std::vector<LayerProfile> layers;
    std::vector<FunctionProfile> functions;
    std::vector<Place> lines;  // of the user's own, by their share of the main thread's time
    std::vector<Place> costs;  // the largest phases, types of layer and hotspots
    std::vector<Observation> missing;
    std::int64_t discarded_files = 0;
    std::vector<std::string> discarded;
    std::vector<FoldedStack> stacks;
    BACKLASH_FIELDS(command, isolation, status, error, seconds, sampler, samples, named_share, idle_share,
                    step_source, steps, step_ms, phase_shares, evaluation_share, gflops, peak_share,
                    epoch_seconds, ranks, layers, functions, lines, costs, missing, discarded_files,
                    discarded)
};

struct ProfileResult {
    ProfileReport profile;
    BACKLASH_FIELDS(profile)
};

}  // namespace backlash::inline records
