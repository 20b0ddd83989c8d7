#pragma once

// What probes/python says from within a job.

#include <variant>

#include "records/samples/paired_jobs.hpp"

namespace backlash::inline records {

namespace message {

struct Torch {
    static constexpr const char* tag = "torch";
    std::string version;
    int rank = 0;
    bool times_layers = false;
    BACKLASH_FIELDS(version, rank, times_layers)
};

/// Whether steps are to be expected.
struct Prospect {
    static constexpr const char* tag = "prospect";
    bool trains = false;
    BACKLASH_FIELDS(trains)
};

struct Steps {
    static constexpr const char* tag = "steps";
    StepSource source = StepSource::backward;
    int thread = 0;
    /// For each step: its end on the monotonic clock, whether it evaluated, its batches, and its phases. The
    /// times are in nanoseconds.
    std::vector<std::vector<std::int64_t>> rows;
    BACKLASH_FIELDS(source, thread, rows)

    static constexpr std::size_t first_phase = 3;
};

struct Layer : JobLayer {
    static constexpr const char* tag = "layer";
    std::string kernels;  // oneDNN's verbose lines
    BACKLASH_FIELDS(number, model, path, class_, inputs, outputs, flops, bytes, kernels)
};

struct LayerTimes {
    static constexpr const char* tag = "layer_times";
    bool evaluates = false;
    std::vector<double> ns;
    BACKLASH_FIELDS(evaluates, ns)
};

struct Loss {
    static constexpr const char* tag = "loss";
    double value = 0;
    BACKLASH_FIELDS(value)
};

struct FirstStep : StepSketch {
    static constexpr const char* tag = "first_step";
};

struct Epoch {
    static constexpr const char* tag = "epoch";
    std::int64_t batches = 0;
    BACKLASH_FIELDS(batches)
};

struct Compiled {
    static constexpr const char* tag = "compiled";
};

struct Fault {
    static constexpr const char* tag = "fault";
    std::string error;
    BACKLASH_FIELDS(error)
};

}  // namespace message

using JobMessage =
    std::variant<message::Fault, message::Torch, message::Prospect, message::Steps, message::Layer,
                 message::LayerTimes, message::Loss, message::FirstStep, message::Epoch, message::Compiled>;

/// Text that is no message is a fault.
JobMessage parse_job_message(std::string_view text);

}  // namespace backlash::inline records
